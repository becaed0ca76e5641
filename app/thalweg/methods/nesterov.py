from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.marks import Arrow, Dot, Mark
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base.momentum import MomentumMethod
from thalweg.methods.base.theory import LinearRate, largest_root


class Nesterov(MomentumMethod):
    """Momentum that looks ahead: take the gradient where the momentum leads, so that it can brake in time.

        v ← μv + g
        p ← p − α(g + μv)

    Nesterov (1983), in the form of PyTorch's SGD. There p is the look-ahead point itself, and the classical
    iterate x is the plain gradient step p − αg.
    """

    title = "Nesterov"
    rank = 90

    method: Literal["nesterov"] = "nesterov"

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        v, x = np.zeros_like(p), p
        for rate, f in stages:
            g = f.gradient(p)
            new_v = self.momentum * v + g
            new_x = p - rate * g
            point = new_x - rate * self.momentum * new_v
            yield Step(point, partial(self._explain, p, g, v, x, rate))
            p, v, x = point, new_v, new_x

    def rate_in_theory(self, low: float, high: float) -> LinearRate | None:
        """Along each eigenvector, e₊ = (1 − αλ)((1 + μ)e − μe₋)."""
        if (alpha := self.steady_rate()) is None:
            return None
        mu, kept = self.momentum, (1 - alpha * low, 1 - alpha * high)
        rho = largest_root(*(((1 + mu) * each, mu * each) for each in kept))
        return LinearRate(rho, "max{|z|: z² = (1 − αλ)(z + μz − μ)}")

    def _explain(self, p: Vector, g: Vector, v: Vector, x: Vector, rate: float) -> Explanation:
        alpha, velocity = Term.of(r"\alpha", rate), self.worked_velocity(v, g)
        corrected = Equation("x_+", Term.of("p", p) - alpha * Term.of("g", g))
        move = Equation("p_+", corrected.result - alpha * Term.of(r"\mu", self.momentum) * velocity.result)
        new_x, point = corrected.term.value, move.term.value
        marks: list[Mark] = [] if x is p else [Dot(x, "x"), Arrow(x, p, "", "aside")]
        marks += [Arrow(p, new_x, "−αg", "gradient"), Dot(new_x, "x₊")]
        marks += [Arrow(new_x, point, Text("look-ahead"), "memory"), Arrow(p, point)]
        return Explanation(
            Text("Step downhill, then look ahead along the momentum, and take the next gradient there."),
            marks,
            [velocity, corrected, move],
        )
