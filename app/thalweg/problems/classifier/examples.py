"""Labelled points, and the built-in sets of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Array, Matrix, Vector


@dataclass(frozen=True, eq=False)
class Examples:
    """`points` has a row for each example and a column for each of `inputs`. `labels` index `classes`."""

    points: Matrix
    labels: NDArray[np.intp]
    inputs: Sequence[str] = ("x", "y")
    classes: Sequence[str] = ("0", "1")

    def standardised(self, points: Array) -> Array:
        """In standard deviations from the examples' mean, so that training does not depend on the inputs' units."""
        size, mean, deviation = self._scales
        return np.asarray((points / size - mean) / deviation)

    @cached_property
    def _scales(self) -> tuple[Vector, Vector, Vector]:
        # Dividing by the largest first keeps squares from overflowing.
        size = np.abs(self.points).max(axis=0).clip(1e-300)
        deviation = (self.points / size).std(axis=0)
        return size, (self.points / size).mean(axis=0), np.where(deviation > 0, deviation, 1)


# The point, as a complex number, that lies a share t along the curve of class 0 or 1.
CURVES: dict[str, Callable[[Vector, NDArray[np.intp]], NDArray[np.complex128]]] = {
    "spirals": lambda t, label: (0.1 + 0.9 * t) * np.exp(1j * np.pi * (3.5 * t + label)),
    "moons": lambda t, label: (1 - 2 * label) * (np.exp(1j * np.pi * t) - 0.5 - 0.25j) / 1.5,
    "circles": lambda t, label: (1 - label / 2) * np.exp(2j * np.pi * t),
}


def drawn(name: str, count: int, noise: float, seed: int) -> Examples:
    """Points evenly spread along two curves within the unit square, and then moved by normal noise."""
    place, labels = np.divmod(np.arange(count), 2)
    on_curve = CURVES[name]((place + 0.5) / (place[-1] + 1), labels)
    moves = np.random.default_rng([seed, 0]).normal(0, noise, (count, 2))
    return Examples(np.column_stack([on_curve.real, on_curve.imag]) + moves, labels)
