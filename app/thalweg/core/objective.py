"""The function that is minimised."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.core.constraints import Constraints
from thalweg.core.vector import EPSILON, Array, Matrix, Multiply, Vector


class Work(NamedTuple):
    """Roughly how many operations on numbers go into one of many `values`, and into one gradient.

    Budgets for pictures are in this unit and not in seconds, so that a slower machine draws the same picture.
    """

    point: float
    gradient: float

    @classmethod
    def of(cls, operations: int, rows: int, coordinates: int) -> "Work":
        """For a formula on rows of data. Each operation also costs a fixed amount, to start it from Python."""
        return cls(operations * rows, 5000 + operations * coordinates * (rows + 50))


class Objective(ABC):
    """f and its exact derivatives.

    Nothing here raises. Outside f's domain the value and every derivative are NaN; ±inf means overflow.
    Each call returns an array of its own.
    """

    variables: Sequence[str]
    # Whether f is a mean over rows of data, and so has `residuals` and `batches`.
    fits_data: bool = False
    # The relative rounding error of f's arithmetic, from which difference steps and tolerances follow.
    epsilon: float = EPSILON
    constraints: Constraints | None = None

    @property
    def entries(self) -> int:
        """How many numbers one evaluation works through."""
        return len(self.variables)

    @property
    def work(self) -> Work:
        return Work(4 * self.entries, 5000 + 8 * self.entries)

    @abstractmethod
    def value(self, p: Vector) -> float: ...

    @abstractmethod
    def gradient(self, p: Vector) -> Vector: ...

    @abstractmethod
    def hessian(self, p: Vector) -> Matrix: ...

    def product(self, p: Vector, d: Vector) -> Vector:
        """Hd. An objective with many dimensions overrides this so that H is never formed."""
        return self.hessian(p) @ d

    def multiplier(self, p: Vector) -> Multiply:
        """d ↦ Hd, for many products at one point. An objective overrides this where they can share work."""
        return partial(self.product, p)

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        return self.value(p), self.gradient(p)

    def values(self, points: Matrix) -> Array:
        """f at each row of `points`, for pictures."""
        return np.array([self.value(p) for p in points])

    def sketch(self) -> "Objective":
        """A cheap approximation of f for a first picture, where f itself is slow."""
        return self

    def residuals(self, p: Vector) -> tuple[Vector, Matrix]:
        """r and J, weighted so that the gradient is Jᵀr and JᵀJ is Gauss and Newton's stand-in for H."""
        raise NotImplementedError

    def batches(self, size: int) -> Iterator["Batch"]:
        """Mini-batches without end, the same ones on every call."""
        raise NotImplementedError


class Batch(NamedTuple):
    """Some rows of the data, and the cost over those alone."""

    rows: NDArray[np.intp]
    cost: Objective
