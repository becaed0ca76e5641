from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from thalweg.core.options import slider
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.base.quasi_newton import Estimate, QuasiNewton

MOST_MEMORY = 100


class LBFGS(QuasiNewton):
    """BFGS without the matrix: keep only the last few steps s and changes of gradient y.

        d = −Wg, with W what BFGS would make of γI and those pairs
        p ← p + αd, with α from a line search

    Nocedal (1980); Nocedal and Wright, algorithms 7.4 and 7.5. γ is sᵀy / yᵀy for the newest pair. Two loops
    over the pairs give Wg, so work and memory are linear in n.
    """

    title = "L-BFGS"
    rank = 140

    method: Literal["lbfgs"] = "lbfgs"
    memory: int = Field(
        10, ge=1, le=MOST_MEMORY, description="How many past steps are remembered.", json_schema_extra=slider(1, 20)
    )

    def round_estimate(self, dimension: int, scale: float) -> Estimate:
        return LimitedEstimate((), scale, self.memory)


class Pair(NamedTuple):
    s: Vector
    y: Vector
    curvature: float  # sᵀy


class LimitedEstimate(Estimate):
    def __init__(self, pairs: tuple[Pair, ...], gamma: float, memory: int) -> None:
        self.pairs, self.gamma, self.memory = pairs, gamma, memory

    def solve(self, g: Vector) -> Vector:
        q, shares = g, []
        for s, y, curvature in reversed(self.pairs):
            shares.append(share := float(s.dot(q)) / curvature)
            q = q - share * y
        r = self.gamma * q
        for s, y, curvature in self.pairs:
            r += (shares.pop() - float(y.dot(r)) / curvature) * s
        return r

    def updated(self, s: Vector, y: Vector, curvature: float) -> Estimate:
        pair, size = Pair(s, y, curvature), norm(y)
        return LimitedEstimate((*self.pairs, pair)[-self.memory :], pair.curvature / size / size, self.memory)

    def multiply(self, d: Vector) -> Vector:
        return self._multiply(self._corrections, d)

    @cached_property
    def _corrections(self) -> list[tuple[Vector, Vector]]:
        """The a and b with B = I/γ + Σ(bbᵀ − aaᵀ). Nocedal and Wright, procedure 7.6."""
        corrections: list[tuple[Vector, Vector]] = []
        for s, y, curvature in self.pairs:
            Bs = self._multiply(corrections, s)
            corrections.append((Bs / np.sqrt(dot(s, Bs)), y / np.sqrt(curvature)))
        return corrections

    def _multiply(self, corrections: list[tuple[Vector, Vector]], d: Vector) -> Vector:
        return sum((dot(b, d) * b - dot(a, d) * a for a, b in corrections), d / self.gamma)

    def worked_direction(self, g: Term) -> list[Equation]:
        gamma = Equation.given(r"\gamma", self.gamma)
        if not self.pairs:
            return [gamma, Equation("d", -(gamma.result * g))]
        product = Equation.given(r"W \, g", self.solve(g.value), r"\text{two-loop recursion}")
        pairs = Equation.given("m", len(self.pairs), r"\text{pairs remembered}")
        return [pairs, gamma, product, Equation("d", -product.result)]

    def worked_update(self, s: Term, y: Term) -> list[Equation]:
        return [Equation(r"\gamma_+", s.dot(y) / y.dot(y))]
