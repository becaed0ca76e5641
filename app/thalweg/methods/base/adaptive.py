"""What the methods that give each axis its own rate share."""

from abc import abstractmethod

import numpy as np

from thalweg.core.marks import Arrow, Mark, Quadratic, Readout
from thalweg.core.objective import Objective
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.base.fixed_rate import FixedRateMethod, bowl_holds

# Beyond this, arrows along single axes would be a thicket.
MOST_DRAWN_AXES = 3


class Adaptive(FixedRateMethod):
    """These divide g by its own size, so α is a length and f's scale does not matter."""

    # No later step is much longer than the first few, so a short trial run shows the worst.
    trial_run_steps = 50

    @abstractmethod
    def rate_per_length(self) -> float:
        """A rate that crosses a distance of 1 in some tens of steps."""

    def guess_rates(self, f: Objective, p: Vector) -> list[float]:
        """The length to cross is p's size, unless the bottom of the bowl along g lies well beyond that."""
        g = f.gradient(p)
        lengths, d = [1 + float(np.abs(p).max())], g / (norm(g) or 1.0)
        curvature, steepest = dot(d, f.product(p, d)), float(np.abs(g).max())
        if steepest > 2 * lengths[0] * curvature and bowl_holds(f, p, g, curvature):
            lengths.insert(0, steepest / curvature)
        return [self.rate_per_length() * length for length in lengths]


def worked_scaling(
    start: Term, g: Vector, pull: Term, squares: Term, rate: float, epsilon: float
) -> tuple[list[Mark], list[Equation]]:
    """The move from `start` against `pull`, with each axis's rate a set by its `squares`."""
    rates = Equation("a", Term.of(r"\alpha", rate) / (squares.sqrt() + Term.of(r"\varepsilon", epsilon)))
    move = Equation("p_+", start - rates.result.entrywise(pull))
    p, point = start.value, move.term.value
    marks: list[Mark] = [Readout(rates.result, Text("each axis's own rate"))]
    if np.all(rates.term.value > 0):
        # The step goes to the bottom of this bowl, whose axes can only be the coordinates'.
        marks.append(Quadratic(p, pull.value, lambda d: d / rates.term.value, Text("per-axis scaling")))
    if 1 < len(p) <= MOST_DRAWN_AXES:
        marks += [Arrow(p, p + along, "", "aside") for along in np.diag(point - p)]
    # Only its direction can be compared with the step, so it is drawn as long.
    marks.append(Arrow(p, p - g / (norm(g) or 1.0) * norm(point - p), "−g", "gradient"))
    return [*marks, Arrow(p, point, Text("rescaled"))], [rates, move]
