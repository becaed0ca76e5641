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
from thalweg.methods.base.momentum import MomentumMethod
from thalweg.methods.base.theory import LinearRate, largest_root


class Momentum(MomentumMethod):
    """Heavy ball: keep part of the last step, so that zigzags cancel.

        v ← μv + g
        p ← p − αv

    Polyak (1964), "Some methods of speeding up the convergence of iteration methods". As in PyTorch's SGD,
    v starts at 0 and α stays outside it.
    """

    title = "Momentum"
    rank = 80

    method: Literal["momentum"] = "momentum"

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        v = np.zeros_like(p)
        for rate, f in stages:
            g = f.gradient(p)
            new_v = self.momentum * v + g
            point = p - rate * new_v
            yield Step(point, partial(self._explain, p, g, v, rate))
            p, v = point, new_v

    def rate_in_theory(self, low: float, high: float) -> LinearRate | None:
        """Along each eigenvector, e₊ = (1 + μ − αλ)e − μe₋. Where both roots are complex, their size is √μ."""
        if (alpha := self.steady_rate()) is None:
            return None
        mu = self.momentum
        sums = [1 + mu - alpha * curvature for curvature in (low, high)]
        if all(b * b <= 4 * mu for b in sums):
            return LinearRate(mu**0.5, "√μ")
        return LinearRate(largest_root(*((b, mu) for b in sums)), "max{|z|: z² = (1 + μ − αλ)z − μ}")

    def _explain(self, p: Vector, g: Vector, v: Vector, rate: float) -> Explanation:
        velocity = self.worked_velocity(v, g)
        move = Equation("p_+", Term.of("p", p) - Term.of(r"\alpha", rate) * velocity.result)
        carried, point = p - rate * self.momentum * v, move.term.value
        return Explanation(
            Text("Keep part of the last step, and add a push downhill."),
            [Arrow(p, carried, Text("momentum"), "memory"), Arrow(carried, point, "−αg", "gradient"), Arrow(p, point)],
            [velocity, move],
        )
