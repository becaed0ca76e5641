from functools import cached_property

import numpy as np

from thalweg.core.vector import Array, Vector
from thalweg.problems.families.family import Separable


class SoftAbs(Separable):
    """Well conditioned at its minimum, but far from it nearly straight, so that a quadratic models it badly."""

    latex = r"\sum_i \sqrt{1 + x_i^{2}}"

    @cached_property
    def weights(self) -> Vector:
        return np.ones(self.dimension)

    def start(self) -> Vector:
        return 5 * np.arange(1.0, self.dimension + 1) / self.dimension

    def cost(self, p: Array) -> Array:
        return np.sqrt(1 + p * p) @ self.weights

    def gradient(self, p: Vector) -> Vector:
        return self.weights * p / np.sqrt(1 + p * p)

    def diagonal(self, p: Vector) -> Vector:
        square = 1 + p * p
        return self.weights / (square * np.sqrt(square))
