"""The function that is minimised."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from thalweg.core.vector import Array, Matrix, Vector


class Objective(ABC):
    """f and its exact derivatives.

    Nothing here raises. Outside f's domain the value and every derivative are NaN; ±inf means overflow.
    Each call returns an array of its own.
    """

    variables: Sequence[str]

    @abstractmethod
    def value(self, p: Vector) -> float: ...

    @abstractmethod
    def gradient(self, p: Vector) -> Vector: ...

    @abstractmethod
    def hessian(self, p: Vector) -> Matrix: ...

    def product(self, p: Vector, d: Vector) -> Vector:
        """Hd. An objective with many dimensions overrides this so that H is never formed."""
        return self.hessian(p) @ d

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        return self.value(p), self.gradient(p)

    def values(self, points: Matrix) -> Array:
        """f at each row of `points`, for pictures."""
        return np.array([self.value(p) for p in points])
