from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Vector, dot
from thalweg.methods.base import groups
from thalweg.methods.base.quasi_newton import Estimate, QuasiNewton, scale_of
from thalweg.methods.bfgs import bfgs

MOST_MEMORY = 100


class LBFGS(QuasiNewton):
    """BFGS without the matrix: keep only the last few steps s and changes of gradient y.

        d = −Wg, with W what BFGS would make of γI and those pairs
        p ← p + αd, with α from a line search

    Nocedal (1980); Nocedal and Wright, algorithms 7.4 and 7.5. γ is sᵀy / yᵀy for the newest pair. Two loops
    over the pairs give Wg, so work and memory are linear in n.
    """

    title = "L-BFGS"
    group = groups.QUASI_NEWTON
    rank = 140

    method: Literal["lbfgs"] = "lbfgs"
    memory: int = Field(
        10, ge=1, le=MOST_MEMORY, description="How many past steps are remembered.", json_schema_extra=slider(1, 20)
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        return bfgs(f, p, LimitedEstimate((), 1.0, self.memory), self.line_search, self.constants)


class Pair(NamedTuple):
    s: Vector
    y: Vector
    curvature: float  # sᵀy


class LimitedEstimate(Estimate):
    def __init__(self, pairs: tuple[Pair, ...], scale: float, memory: int) -> None:
        self.pairs, self.scale, self.memory, self.fresh = pairs, scale, memory, not pairs

    def restarted(self) -> Estimate:
        return LimitedEstimate((), self.scale, self.memory)

    def solve(self, g: Vector) -> Vector:
        q, shares = g, []
        for s, y, curvature in reversed(self.pairs):
            shares.append(share := float(s.dot(q)) / curvature)
            q = q - share * y
        r = self.scale * q
        for s, y, curvature in self.pairs:
            r += (shares.pop() - float(y.dot(r)) / curvature) * s
        return r

    def updated(self, s: Vector, y: Vector, curvature: float) -> Estimate:
        pairs = (*self.pairs, Pair(s, y, curvature))[-self.memory :]
        return LimitedEstimate(pairs, scale_of(y, curvature), self.memory)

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
        return sum((dot(b, d) * b - dot(a, d) * a for a, b in corrections), d / self.scale)

    def worked_direction(self, g: Term) -> list[Equation]:
        gamma = Equation.given(r"\gamma", self.scale)
        if not self.pairs:
            return [gamma, Equation("d", -(gamma.result * g))]
        product = Equation.given(r"W \, g", self.solve(g.value), r"\text{two-loop recursion}")
        pairs = Equation.given("m", len(self.pairs), r"\text{pairs remembered}")
        return [pairs, gamma, product, Equation("d", -product.result)]

    def worked_update(self, s: Term, y: Term) -> list[Equation]:
        return [Equation(r"\gamma_+", s.dot(y) / y.dot(y))]
