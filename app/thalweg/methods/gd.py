from collections.abc import Iterator
from functools import partial
from typing import Literal

from thalweg.core.marks import Arrow
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base.fixed_rate import FixedRateMethod
from thalweg.methods.base.theory import LinearRate


class GradientDescent(FixedRateMethod):
    """Step against the gradient, by a fixed multiple of it.

        p ← p − αg

    Cauchy (1847). On a quadratic it converges only for α below 2 over H's largest eigenvalue.
    """

    title = "Gradient descent"
    rank = 10
    monotone = True

    method: Literal["gd"] = "gd"

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        for rate, f in stages:
            g = f.gradient(p)
            point = p - rate * g
            yield Step(point, partial(_explain, p, g, rate, len(p) == 2 and not f.fits_data))
            p = point

    def rate_in_theory(self, low: float, high: float) -> LinearRate | None:
        """Each step multiplies the error by I − αH."""
        if (alpha := self.steady_rate()) is None:
            return None
        return LinearRate(max(abs(1 - alpha * low), abs(1 - alpha * high)), "max|1 − αλ|", bound=1, any_norm=True)


def _explain(p: Vector, g: Vector, rate: float, to_scale: bool) -> Explanation:
    """Only a map that is `to_scale` shows the right angle."""
    move = Equation("p_+", Term.of("p", p) - Term.of(r"\alpha", rate) * Term.of("g", g))
    return Explanation(
        Text("Step straight downhill, at right angles to the contour.")
        if to_scale
        else Text("Step downhill, by α times the gradient."),
        [Arrow(p, move.term.value, "−αg")],
        [move],
    )
