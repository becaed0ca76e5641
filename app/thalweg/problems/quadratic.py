"""½pᵀAp − bᵀp, given as a matrix or by the shape of its contours."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from thalweg.core.errors import InputError
from thalweg.core.objective import Objective
from thalweg.core.term import latex_value
from thalweg.core.text import Text, rounded
from thalweg.core.vector import Array, Matrix, Vector, dot
from thalweg.problems.formula.constraints.compiled import compiled_for
from thalweg.problems.problem import ConstraintTexts, Problem


class QuadraticObjective(Objective):
    def __init__(self, A: Matrix, b: Vector) -> None:
        # Only the symmetric part of A shows in pᵀAp.
        self.A, self.b = A / 2 + A.T / 2, b
        self.variables = ("x", "y")[: len(b)] if len(b) <= 2 else [f"x{i + 1}" for i in range(len(b))]

    def value(self, p: Vector) -> float:
        return dot(p, self.A.dot(p) / 2 - self.b)

    def gradient(self, p: Vector) -> Vector:
        return self.A @ p - self.b

    def hessian(self, p: Vector) -> Matrix:
        return self.A.copy()

    def values(self, points: Matrix) -> Array:
        return np.asarray(np.einsum("ij,ij->i", points, points @ self.A / 2 - self.b))


class QuadraticProblem(Problem):
    """½pᵀAp − bᵀp. Give either `A`, or `condition` and `angle`."""

    kind: Literal["quadratic"] = "quadratic"
    A: tuple[tuple[float, float], tuple[float, float]] | None = Field(None, description="The matrix, by rows.")
    b: tuple[float, float] = Field((0, 0), description="The vector.")
    condition: float | None = Field(None, ge=1, description="A's larger eigenvalue. The smaller one is 1.")
    angle: float | None = Field(None, description="Degrees from the x axis to the valley floor, anticlockwise.")
    constraints: ConstraintTexts = ()

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if (self.A is None) == (self.condition is None) or (self.A is not None and self.angle is not None):
            raise InputError(Text("Give a quadratic either as A, or by its condition and angle."))
        return self

    def objective(self, seed: int = 0) -> QuadraticObjective:
        f = QuadraticObjective(self._matrix(), np.array(self.b, dtype=float))
        f.constraints = compiled_for(self.constraints, tuple(f.variables)).given({})
        return f

    def _matrix(self) -> Matrix:
        if self.A is not None:
            return np.array(self.A, dtype=float)
        turn = math.radians(self.angle or 0)
        across = np.array([-math.sin(turn), math.cos(turn)])
        return np.eye(2) + ((self.condition or 1) - 1) * np.outer(across, across)

    def in_other_form(self) -> "QuadraticProblem":
        """The same contours. A shape has 1 as its smaller eigenvalue, so f is divided by that of A."""
        A, kept = self.objective().A, self.model_dump(exclude={"A", "condition", "angle"})
        if self.A is None:
            return QuadraticProblem.model_validate(kept | {"A": [[rounded(x, 12) for x in row] for row in A]})
        (low, high), axes = np.linalg.eigh(A)
        if not low > 1e-15 * high:
            raise InputError(Text("Only a positive definite A has a condition number and an angle."), "problem.A")
        angle = (math.degrees(math.atan2(axes[1, 0], axes[0, 0])) + 90) % 180 - 90
        b = [rounded(x / low, 12) for x in self.b]
        return QuadraticProblem.model_validate(
            kept | {"condition": rounded(high / low, 12), "angle": round(angle, 10), "b": b}
        )

    def latex(self) -> str:
        f = self.objective()
        linear = rf" - {{{latex_value(f.b)}}}^{{\top}} p" if f.b.any() else ""
        return rf"f(p) = \frac{{1}}{{2}} p^{{\top}} {latex_value(f.A)} p{linear}"
