import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Array, Matrix, Multiply, Vector, sigmoid
from thalweg.problems.families.family import Family


# Few are kept, since one can take 160 MB.
@lru_cache(maxsize=2)
def _signed_samples(samples: int, dimension: int, seed: int) -> tuple[Matrix, Vector]:
    """One row t·z for each sample, and each label t, drawn from a model whose weights are drawn too."""
    random = np.random.default_rng(seed)
    weights = random.normal(0, 2 / math.sqrt(dimension), dimension)
    Z = random.standard_normal((samples, dimension))
    t = np.where(random.random(samples) < sigmoid(Z @ weights), 1.0, -1.0)
    Z *= t[:, None]
    return Z, t


@dataclass(eq=False)
class LogisticRegression(Family):
    """Logistic regression on random data. It is convex, but without a ridge it may have no minimum."""

    latex = r"\frac{1}{N} \sum_j \log\left(1 + e^{-t_j z_j^{\top} p}\right)"

    samples: int = 200
    ridge: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        self.row_count = self.samples

    @property
    def entries(self) -> int:
        return self.samples * self.dimension

    @cached_property
    def _Z(self) -> Matrix:
        return _signed_samples(self.samples, self.dimension, self.seed)[0]

    def labelled(self) -> tuple[Matrix, NDArray[np.intp]]:
        """Each sample's z, and its class as 0 or 1."""
        Z, t = _signed_samples(self.samples, self.dimension, self.seed)
        return Z * t[:, None], (t > 0).astype(np.intp)

    def start(self) -> Vector:
        return np.zeros(self.dimension)

    def cost(self, p: Array) -> Array:
        losses = np.logaddexp(0, -(p @ self._Z.T))
        return np.asarray(losses.mean(axis=-1) + self.ridge / 2 * (p * p).sum(axis=-1))

    def gradient(self, p: Vector) -> Vector:
        return self.ridge * p - sigmoid(-(self._Z @ p)) @ self._Z / self.samples

    def hessian(self, p: Vector) -> Matrix:
        return (self._Z.T * self._bends(p)) @ self._Z + self.ridge * np.eye(self.dimension)

    def multiplier(self, p: Vector) -> Multiply:
        bends = self._bends(p)
        return lambda d: (bends * (self._Z @ d)) @ self._Z + self.ridge * d

    gauss_newton = multiplier  # The model is linear, so G is H.

    def gauss_newton_diagonal(self, p: Vector) -> Vector:
        return np.asarray(np.einsum("j,ji,ji->i", self._bends(p), self._Z, self._Z) + self.ridge)

    def subset(self, rows: NDArray[np.intp]) -> "LogisticRegression":
        part = replace(self, samples=len(rows))
        part._Z = self._Z[rows]
        return part

    def _bends(self, p: Vector) -> Vector:
        """The cost's second derivative in each sample's margin."""
        margins = self._Z @ p
        return sigmoid(margins) * sigmoid(-margins) / self.samples
