from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.marks import Arrow
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base import groups
from thalweg.methods.base.fixed_rate import FixedRateMethod


class Subgradient(FixedRateMethod):
    """Step against a subgradient: the gradient or, on a kink, the slope of any plane that touches f from below.

        p ← p − αg, with g in ∂f(p)

    g does not shrink near a kink, so f need not fall, and with a constant α the run hops across the kink for ever.
    On a convex f it closes in if α tends to 0 while its sum grows without bound, as with the inverse schedule.
    On a kink of the regulariser it takes the shortest subgradient.
    """

    title = "Subgradient"
    group = groups.KINKS
    rank = 300
    # So short a trial asks only that f stays below its start. No constant rate would stop the hopping.
    trial_run_steps = 150

    method: Literal["subgradient"] = "subgradient"

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        for rate, f in stages:
            g = f.gradient(p)
            point = p - rate * g
            yield Step(point, partial(_explain, f, p, g, rate))
            p = point

    def guess_rates(self, f: Objective, p: Vector) -> list[float]:
        """A constant α is a tenth of gradient descent's, since it sets the length of the hops across a kink."""
        return [rate / (10 if self.schedule in (None, "constant") else 1) for rate in super().guess_rates(f, p)]


def _explain(f: Objective, p: Vector, g: Vector, rate: float) -> Explanation:
    slope = Equation.given("g", g, r"\text{a subgradient}")
    move = Equation("p_+", Term.of("p", p) - Term.of(r"\alpha", rate) * slope.result)
    if f.regulariser and f.regulariser.norm == "l1" and (np.sign(p) * move.term.value < 0).any():
        summary = Text("Step against a subgradient. Nothing stops the step at the kink, so it hops across.")
    else:
        summary = Text("Step against a subgradient, which away from a kink is just the gradient.")
    return Explanation(summary, [Arrow(p, move.term.value, "−αg")], [slope, move])
