"""Least squares for a model that is linear in its parameters, at a cost that does not grow with the rows."""

import math

import numpy as np

from thalweg.core.objective import Work
from thalweg.core.vector import Array, Matrix, Vector, dot
from thalweg.problems.fit.model import FitModel
from thalweg.problems.fit.objective import FitCost


def reduce_rows(cost: FitCost) -> Matrix | None:
    """At most n + 1 rows [J r₀] with the same sum of squares as the whole table, or None if a row has no value.

    The residuals are Jp + r₀, and the Q of a QR factorisation keeps their length.
    """
    r, J = cost.residuals(np.zeros(len(cost.variables)))
    whole = np.column_stack([J, r])
    return np.asarray(np.linalg.qr(whole, mode="r")) if np.abs(whole).max() < 1e100 else None


class LinearCost(FitCost):
    def __init__(self, model: FitModel, rows: Matrix, seed: int, reduced: Matrix) -> None:
        super().__init__(model, rows, seed)
        self._J, self._r0 = reduced[:, :-1].copy(), reduced[:, -1].copy()

    @property
    def entries(self) -> int:
        return self._J.size

    @property
    def work(self) -> Work:
        return Work.of(self.entries, 1, 1)

    def value(self, p: Vector) -> float:
        return self.value_and_gradient(p)[0]

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        with np.errstate(all="ignore"):
            r = self._J.dot(p) + self._r0
            value = dot(r, r) / 2
            return (value, r.dot(self._J)) if math.isfinite(value) else super().value_and_gradient(p)

    def hessian(self, p: Vector) -> Matrix:
        return self._J.T @ self._J

    def product(self, p: Vector, d: Vector) -> Vector:
        return self._J.T @ (self._J @ d)

    def values(self, points: Matrix) -> Array:
        with np.errstate(all="ignore"):
            r = points @ self._J.T + self._r0
            return np.asarray(np.einsum("ij,ij->i", r, r) / 2)

    def residuals(self, p: Vector) -> tuple[Vector, Matrix]:
        return self._J @ p + self._r0, self._J.copy()

    def sketch(self) -> FitCost:
        return self
