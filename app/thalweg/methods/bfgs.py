from collections.abc import Iterator
from functools import cached_property, partial
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Matrix, Vector, dot
from thalweg.methods.base import groups
from thalweg.methods.base.quasi_newton import (
    Estimate,
    QuasiNewton,
    curves_upwards,
    explain_step,
    scale_of,
    search_unless_spoilt,
)
from thalweg.numerics.line import Constants, Line
from thalweg.numerics.line_search import SearchName


def bfgs(f: Objective, p: Vector, estimate: Estimate, line_search: SearchName, constants: Constants) -> Iterator[Step]:
    g = f.gradient(p)
    while True:
        line = Line(f, p, -estimate.solve(g))
        if (found := search_unless_spoilt(line_search, constants, line, estimate)) is None:
            estimate = estimate.restarted()
            continue
        new_g = f.gradient(found.point)
        s, y = found.point - p, new_g - g
        curvature = dot(s, y)
        learnt = estimate.updated(s, y, curvature) if curves_upwards(curvature) else estimate
        explain = partial(explain_step, line_search, line, found, new_g, estimate, learnt)
        yield Step(found.point, explain, columns={"alpha": found.t})
        p, g, estimate = found.point, new_g, learnt


class BFGS(QuasiNewton):
    """Learn the curvature on the way: after each step, correct an estimate B of H so that Bs = y.

        d = −B⁻¹g
        p ← p + αd, with α from a line search
        B ← B − BssᵀB / sᵀBs + yyᵀ / sᵀy, with s the step and y the change in g

    Broyden, Fletcher, Goldfarb and Shanno (1970); Nocedal and Wright, algorithm 6.1. B starts as the identity,
    and is kept as its inverse W, so that no step needs a solve. An update with sᵀy ≤ 0 is skipped.
    """

    title = "BFGS"
    group = groups.QUASI_NEWTON
    rank = 130
    needs_matrix = True

    method: Literal["bfgs"] = "bfgs"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        return bfgs(f, p, FullEstimate(np.eye(len(p)), 1.0, fresh=True), self.line_search, self.constants)


class FullEstimate(Estimate):
    def __init__(self, W: Matrix, scale: float, fresh: bool = False) -> None:
        self.W, self.scale, self.fresh = W, scale, fresh

    def restarted(self) -> Estimate:
        return FullEstimate(self.scale * np.eye(len(self.W)), self.scale, fresh=True)

    @cached_property
    def B(self) -> Matrix:
        try:
            return np.linalg.inv(self.W)
        except np.linalg.LinAlgError:
            return np.full_like(self.W, np.nan)

    def solve(self, g: Vector) -> Vector:
        Wg: Vector = self.W.dot(g)
        return Wg

    def multiply(self, d: Vector) -> Vector:
        return self.B @ d

    def updated(self, s: Vector, y: Vector, curvature: float) -> Estimate:
        """(I − ρsyᵀ)W(I − ρysᵀ) + ρssᵀ with ρ = 1/sᵀy, multiplied out as W + suᵀ + usᵀ to take n² work."""
        rho = 1 / curvature
        w = rho * self.W.dot(y)
        u = rho * (1 + dot(y, w)) / 2 * s - w
        half = s[:, None].dot(u[None])
        # Adding a transposed view takes twice as long as copying it first.
        return FullEstimate(self.W + (half + half.T.copy()), scale_of(y, curvature))

    def worked_direction(self, g: Term) -> list[Equation]:
        return [Equation.given("B", self.B), Equation("d", -(Term.of("B^{-1}", self.W) * g))]

    def worked_update(self, s: Term, y: Term) -> list[Equation]:
        B = Term.of("B", self.B)
        expected = Equation("b", B * s)
        b = expected.result
        return [expected, Equation("B_+", B - b.outer(b) / s.dot(b) + y.outer(y) / s.dot(y))]
