from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thalweg.core.vector import Array, Vector
from thalweg.problems.families.family import Separable


@dataclass(eq=False)
class Spectrum(Separable):
    """A quadratic whose eigenvalues are chosen: `distinct` of them, each smeared into a cluster by `spread`."""

    latex = (
        r"\frac{1}{2} \sum_i \lambda_i x_i^{2}, \quad "
        r"\lambda_i = \kappa^{(i \bmod k) / (k - 1)} \left(1 + \frac{s i}{n}\right)"
    )

    condition: float = 100.0
    distinct: int | None = None
    spread: float = 0.0

    @cached_property
    def _eigenvalues(self) -> Vector:
        i, k = np.arange(self.dimension), self.distinct or self.dimension
        return np.asarray(self.condition ** (i % k / (k - 1)) * (1 + self.spread * i / self.dimension))

    def start(self) -> Vector:
        return np.ones(self.dimension)

    def cost(self, p: Array) -> Array:
        return (p * p) @ self._eigenvalues / 2

    def gradient(self, p: Vector) -> Vector:
        return self._eigenvalues * p

    def diagonal(self, p: Vector) -> Vector:
        return self._eigenvalues
