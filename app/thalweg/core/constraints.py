"""The conditions that a feasible point meets."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Matrix, Vector


class Constraints(ABC):
    """cᵢ(p) ≤ 0, or cᵢ(p) = 0 where `equality` is set. A chained comparison counts as its links.

    No evaluation raises. Outside a constraint's domain its value and derivatives are NaN.
    """

    # Each one as a comparison in plain text, for messages and labels.
    names: Sequence[str]
    equality: NDArray[np.bool_]
    linear: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def quadratic(self) -> NDArray[np.bool_]:
        """Which are known to be polynomials of degree 2 at most."""
        return self.linear

    @abstractmethod
    def value(self, p: Vector) -> Vector: ...

    @abstractmethod
    def jacobian(self, p: Vector) -> Matrix:
        """Row i is ∇cᵢ."""

    @abstractmethod
    def hessian(self, p: Vector, weights: Vector) -> Matrix:
        """Σwᵢ∇²cᵢ."""

    def values(self, points: Matrix) -> Matrix:
        """`value` at each row of `points`, for pictures."""
        return np.array([self.value(p) for p in points])

    def check_start(self, p: Vector) -> None:  # noqa: B027
        """Raises `InputError` if one of them has no value at p."""

    def violation(self, c: Vector) -> Vector:
        """v(c): max(0, c) on an inequality, and c on an equality."""
        return np.where(self.equality, c, np.maximum(c, 0))
