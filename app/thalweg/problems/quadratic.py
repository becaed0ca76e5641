"""½pᵀAp − bᵀp, given as a matrix or by the shape of its contours."""

import math
import re
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.objective import Objective
from thalweg.core.term import latex_value
from thalweg.core.text import Text, rounded
from thalweg.core.vector import Array, Matrix, Vector, dot
from thalweg.problems.formula.constraints.compiled import compiled_for
from thalweg.problems.problem import ConstraintTexts, Problem
from thalweg.problems.regularised import RegulariserField
from thalweg.problems.tables.printouts import read_printout

HILBERT = re.compile(r"(?i)\s*(?:A *= *)?(?:\w+\.)*hilb(?:ert)? *\(? *(\d{1,9}) *\)?;?\s*")
FILLED = re.compile(r"\s*(?:b *= *)?(?:\w+\.)?(ones|zeros)(?:\([\w, ()]*\))?;?\s*")


class QuadraticObjective(Objective):
    def __init__(self, A: Matrix, b: Vector) -> None:
        # Only the symmetric part of A shows in pᵀAp.
        self.A, self.b = A / 2 + A.T / 2, b
        self.variables = ("x", "y")[: len(b)] if len(b) <= 2 else [f"x{i + 1}" for i in range(len(b))]
        # In the plane a quadratic is there to show each method as it works on any function.
        self.is_linear_system = len(b) > 2

    @property
    def entries(self) -> int:
        return max(len(self.b), self.A.size // 2)

    def product(self, p: Vector, d: Vector) -> Vector:
        return self.A @ d

    def value(self, p: Vector) -> float:
        return dot(p, self.A.dot(p) / 2 - self.b)

    def gradient(self, p: Vector) -> Vector:
        return self.A @ p - self.b

    def hessian(self, p: Vector) -> Matrix:
        return self.A.copy()

    def values(self, points: Matrix) -> Array:
        return np.asarray(np.einsum("ij,ij->i", points, points @ self.A / 2 - self.b))


def read_array(given: Any, field: str) -> Any:
    """Text or a NumPy array as lists of numbers. Anything else is left for validation."""
    if isinstance(given, np.ndarray):
        return given.tolist()
    # A link cuts a value at its commas.
    if (
        isinstance(given, list)
        and given
        and all(isinstance(each, str) for each in given)
        and (field == "A" or not given[1:])
    ):
        given = ",".join(given)
    if not isinstance(given, str):
        return given
    if field == "b" and (filled := FILLED.fullmatch(given.strip() or "zeros")):
        return float(filled[1] == "ones")
    if field == "A" and (named := HILBERT.fullmatch(given)):
        if (size := int(named[1])) > limits.COLUMNS:
            raise TooLargeError(Text("A matrix in text can have at most {limit} rows.", limit=limits.COLUMNS), field)
        return [[1 / (i + j + 1) for j in range(size)] for i in range(size)]
    try:
        table, left_out = read_printout(given)
    except InputError as error:
        error.field, error.position = field, None
        raise
    # A printed data frame numbers its rows, in a column with no name.
    columns = [each for each in table.columns if each.header or not table.has_header or each.number > 1]
    rows = np.column_stack([each.values for each in columns])
    if left_out or not np.isfinite(rows).all():
        raise InputError(Text("Paste only the numbers of {field}, with none missing.", field=field), field)
    return rows.tolist()


class QuadraticProblem(Problem):
    """½pᵀAp − bᵀp. Give either `A`, or `condition` and `angle`."""

    kind: Literal["quadratic"] = "quadratic"
    A: tuple[tuple[float, ...], ...] | None = Field(
        None,
        min_length=1,
        max_length=limits.MATRIX_DIMENSIONS,
        fail_fast=True,
        description="The matrix: by rows, as text in the way that NumPy, MATLAB or CSV write it, or `hilbert(8)`.",
    )
    b: tuple[float, ...] = Field((0, 0), fail_fast=True, description="The vector. One number stands for every entry.")
    condition: float | None = Field(None, ge=1, description="A's larger eigenvalue. The smaller one is 1.")
    angle: float | None = Field(None, description="Degrees from the x axis to the valley floor, anticlockwise.")
    constraints: ConstraintTexts = ()
    regulariser: RegulariserField = None

    @model_validator(mode="before")
    @classmethod
    def _read_arrays(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        A = read_array(given.get("A"), "A")
        b = read_array(given.get("b", 0), "b")
        if isinstance(b, list | tuple) and all(isinstance(row, list | tuple) for row in b) and b:
            b = [x for row in b for x in row] if len(b) == 1 or all(len(row) == 1 for row in b) else b
        b = [b] if isinstance(b, int | float) else b
        size = len(A) if isinstance(A, list | tuple) else 2
        return given | {"A": A, "b": b * size if isinstance(b, list | tuple) and len(b) == 1 else b}

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        if (self.A is None) == (self.condition is None) or (self.A is not None and self.angle is not None):
            raise InputError(Text("Give a quadratic either as A, or by its condition and angle."))
        size = len(self.A) if self.A else 2
        for row in self.A or ():
            if len(row) != size:
                message = Text(
                    "A must be square, but it has {size} rows and one of length {count}.", size=size, count=len(row)
                )
                raise InputError(message, "A")
        if len(self.b) != size:
            raise InputError(Text("b needs {size} numbers, but has {count}.", size=size, count=len(self.b)), "b")
        return self

    def usual_start(self, seed: int = 0) -> Vector | None:
        """Linear CG begins at 0 by custom, unless that is the solution."""
        return np.full(len(self.b), 0.0 if any(self.b) else 1.0) if len(self.b) > 2 else None

    def notes(self) -> list[Text]:
        if self.A is None or tuple(zip(*self.A, strict=True)) == self.A:
            return []
        return [Text("A is not symmetric. Only its symmetric part (A + Aᵀ)/2 shows in f, so that is used.")]

    def objective(self, seed: int = 0) -> QuadraticObjective:
        f = QuadraticObjective(self._matrix(), np.array(self.b, dtype=float))
        f.constraints = compiled_for(self.constraints, tuple(f.variables)).given({})
        return f

    def _matrix(self) -> Matrix:
        if self.A is not None:
            return np.array(self.A, dtype=float)
        turn = math.radians(self.angle or 0)
        across = np.array([-math.sin(turn), math.cos(turn)])
        return np.asarray(np.eye(2) + ((self.condition or 1) - 1) * np.outer(across, across))

    def in_other_form(self) -> "QuadraticProblem":
        """The same contours. A shape has 1 as its smaller eigenvalue, so f is divided by that of A."""
        A, kept = self.objective().A, self.model_dump(exclude={"A", "condition", "angle"})
        if self.A is None:
            return QuadraticProblem.model_validate(kept | {"A": [[rounded(x, 12) for x in row] for row in A]})
        if len(A) != 2:
            raise InputError(
                Text("Only a 2 × 2 matrix has a condition number and an angle to give it by."), "problem.A"
            )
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
        if (size := len(f.b)) > 2:
            return rf"f(p) = \frac{{1}}{{2}} p^{{\top}} A p - b^{{\top}} p, \quad n = {size}"
        linear = rf" - {{{latex_value(f.b)}}}^{{\top}} p" if f.b.any() else ""
        return rf"f(p) = \frac{{1}}{{2}} p^{{\top}} {latex_value(f.A)} p{linear}"
