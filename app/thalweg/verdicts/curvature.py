"""What a Hessian that is at hand says, whatever the scale of each coordinate."""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from thalweg.core.vector import EPSILON, Matrix, Vector, dot, peak

Kind = Literal["minimum", "saddle", "maximum", "flat"]

# Eigenvalues below this share of the largest are rounding.
SINGULAR = 1e-13
# A curvature that changes by more than this share close to a point cannot name it.
STEADY = 0.1


def kind_of(eigenvalues: Vector, floor: float) -> Kind:
    """The kind for eigenvalues in rising order."""
    lowest, highest = eigenvalues.item(0), eigenvalues.item(-1)
    if lowest < -floor and highest > floor:
        return "saddle"
    return "minimum" if lowest > floor else "maximum" if highest < -floor else "flat"


class Curvature:
    """H with its diagonal scaled to ±1, so that a badly scaled minimum does not look flat."""

    def __init__(self, H: Matrix) -> None:
        sizes = np.abs(H)
        largest = peak(sizes)
        self.known = math.isfinite(largest)
        if not self.known:
            H, sizes, largest = np.zeros_like(H), np.zeros_like(H), 0.0
        self.H, self._sizes = H, sizes
        units = sizes.diagonal()
        if not min(units.tolist()) > 1e-30 * largest:
            # An entry that is negligible beside its row, as in xy + 10⁻³⁰x², must not set the scale. Along a
            # coordinate with an empty row f is straight, and no slope there is negligible.
            rows = sizes.max(axis=1)
            stand_ins = np.where(rows > 0, largest, 1e-100 * largest or 1.0)
            units = np.where(units > 1e-30 * rows, units, stand_ins)
        self.scale = 1 / np.sqrt(units)
        column = self.scale[:, None]
        self.eigenvalues, self.axes = np.linalg.eigh(column * H * self.scale)
        self.floor = SINGULAR * max(-self.eigenvalues.item(0), self.eigenvalues.item(-1), 0.0)
        self.kind = kind_of(self.eigenvalues, self.floor)
        self._frame = column * self.axes
        self._curved = [abs(value) > self.floor for value in self.eigenvalues.tolist()]
        self._bounded = self.eigenvalues
        if not all(self._curved):
            # Along a direction with no curvature any real slope puts the stationary point very far away.
            self._bounded = np.where(self._curved, self.eigenvalues, self.floor or 1e-300)

    def newton_step(self, g: Vector) -> Vector:
        return np.asarray(self._frame.dot(g.dot(self._frame) / -self._bounded))

    def split_newton_step(self, g: Vector, p: Vector) -> tuple[Vector, Vector]:
        """The step at p in two parts. The second comes from slopes without curvature that may be only rounding."""
        slopes = g.dot(self._frame)
        noise = 4 * EPSILON * (self._sizes.dot(np.abs(p)) + np.abs(g)).dot(np.abs(self._frame))
        sure, lengths = (np.abs(slopes) > noise) | self._curved, slopes / -self._bounded
        return self._frame[:, sure].dot(lengths[sure]), self._frame[:, ~sure].dot(lengths[~sure])

    def level_part(self, d: Vector) -> Vector:
        """d's part along the directions that have no curvature."""
        level = self.axes[:, np.logical_not(self._curved)]
        return np.asarray(self.scale * level.dot((d / self.scale).dot(level)))

    def rounding(self, p: Vector, d: Vector) -> float:
        """How far rounding in the curved terms can move the slope along d at p."""
        return 4 * EPSILON * dot(self._sizes.dot(np.abs(p)), np.abs(d))

    @cached_property
    def unit_axes(self) -> Matrix:
        """A column for each direction that has curvature. They are conjugate, and each has dᵀHd = ±1."""
        axes: Matrix = self._frame / np.sqrt(np.abs(self._bounded))
        return axes if all(self._curved) else axes[:, self._curved]

    def resembles(self, H: Matrix) -> bool:
        """Whether another H is within `STEADY` of this one in every direction that has curvature."""
        change = self.unit_axes.T.dot(H - self.H).dot(self.unit_axes)
        return all(sum(map(abs, row)) <= STEADY for row in change.tolist())
