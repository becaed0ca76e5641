"""Some of a problem's constraints, or none."""

import numpy as np
from numpy.typing import NDArray

from thalweg.core.constraints import Constraints
from thalweg.core.objective import Objective
from thalweg.core.vector import Matrix, Vector


class Subset(Constraints):
    def __init__(self, whole: Constraints, kept: NDArray[np.bool_]) -> None:
        self.whole, self.kept = whole, kept
        self.names = [name for name, keep in zip(whole.names, kept, strict=True) if keep]
        self.equality, self.linear = whole.equality[kept], whole.linear[kept]

    def value(self, p: Vector) -> Vector:
        return self.whole.value(p)[self.kept]

    def values(self, points: Matrix) -> Matrix:
        return self.whole.values(points)[:, self.kept]

    def jacobian(self, p: Vector) -> Matrix:
        return self.whole.jacobian(p)[self.kept]

    def hessian(self, p: Vector, weights: Vector) -> Matrix:
        padded = np.zeros(len(self.kept))
        padded[self.kept] = weights
        return self.whole.hessian(p, padded)


class NoConstraints(Constraints):
    names = ()
    equality = linear = np.zeros(0, bool)

    def value(self, p: Vector) -> Vector:
        return np.zeros(0)

    def values(self, points: Matrix) -> Matrix:
        return np.zeros((len(points), 0))

    def jacobian(self, p: Vector) -> Matrix:
        return np.zeros((0, len(p)))

    def hessian(self, p: Vector, weights: Vector) -> Matrix:
        return np.zeros((len(p), len(p)))


def constraints_of(f: Objective) -> Constraints:
    return f.constraints or NoConstraints()
