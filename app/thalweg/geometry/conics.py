"""A quadratic model on the plane, and its contours: ellipses, hyperbolas, parabolas or lines."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from thalweg.core.text import Text
from thalweg.core.vector import Array, Matrix, Vector, norm
from thalweg.geometry.shapes import Shape, Tone, shape
from thalweg.scene.plane import Plane

EVEN = np.linspace(-1, 1, 97)
# For a curve that runs far out of view: closest together in the middle, where it passes the current point.
SPREAD = EVEN * (0.15 + 0.85 * np.abs(EVEN))
GAP = np.full((1, 2), np.nan)
LEVELS_BELOW, LEVELS_ABOVE = 3, 1


class Conic:
    """q(s) = gᵀs + ½sᵀHs about `place`, all in the plane's two coordinates."""

    def __init__(self, place: Vector, g: Vector, H: Matrix) -> None:
        self.place, self.g, self.H = place, g, H
        self.eigenvalues, self.axes = np.linalg.eigh(H)
        self._slopes = g @ self.axes
        scale = np.sqrt(np.abs(H.diagonal())).prod()
        self.singular = bool(abs(self.eigenvalues.prod()) <= 1e-13 * scale**2)
        self.definite = not self.singular and bool(self.eigenvalues[0] > 0)

    @classmethod
    def on(cls, plane: Plane, p: Vector, g: Vector, multiply: Callable[[Vector], Vector]) -> "Conic | None":
        """The model along the plane's directions, or None where a derivative has no value."""
        H = plane.basis @ np.array([multiply(axis) for axis in plane.basis]).T
        slope = plane.basis @ g
        if not (np.isfinite(H).all() and np.isfinite(slope).all() and np.abs(H).max() < 1e150):
            return None
        return cls(plane.project(p), slope, H / 2 + H.T / 2)

    def height(self, places: Array) -> Array:
        s = places - self.place
        return np.asarray((s * (self.g + s @ self.H / 2)).sum(axis=-1))

    @property
    def centre(self) -> Vector:
        """The stationary point of a model that is not singular."""
        return np.asarray(self.place - self.axes @ (self._slopes / self.eigenvalues))

    def contour(self, level: float, reach: float) -> Array | None:
        """The points with q = `level`, out to about `reach` from the place where the curve is endless."""
        curve = self._open_curve(level, reach) if self.singular else self._central_curve(level, reach)
        return None if curve is None else self.place + curve @ self.axes.T

    def _central_curve(self, level: float, reach: float) -> Array | None:
        middle = -self._slopes / self.eigenvalues
        # About the centre the curve is u²/a + v²/b = 1.
        squares = (2 * level - float(self._slopes @ middle)) / self.eigenvalues
        if not squares.any() and self.eigenvalues.prod() < 0:
            # At a saddle's own level the hyperbola is its asymptotes.
            slant = np.sqrt(np.abs(self.eigenvalues[::-1]))
            end = (reach + norm(middle)) * slant / norm(slant)
            return np.asarray(middle + np.vstack([end, -end, GAP, end * [1, -1], end * [-1, 1]]))
        if not (squares > 0).any():
            return None
        radii = np.sqrt(np.abs(squares))
        here = -middle / radii
        if (squares > 0).all():
            turn = math.atan2(here[1], here[0]) + math.pi * (EVEN if radii.max() < reach else SPREAD)
            return np.asarray(middle + radii * np.column_stack([np.cos(turn), np.sin(turn)]))
        real = int(squares[1] > 0)
        nearest = math.asinh(here[1 - real])
        turn = nearest + (abs(nearest) + math.asinh((reach + norm(middle)) / radii.max()) + 1) * SPREAD
        branches = [np.column_stack([side * np.cosh(turn), np.sinh(turn)]) for side in (1, -1)]
        return np.asarray(middle + radii * np.vstack([branches[0], GAP, branches[1]])[:, :: 1 - 2 * real])

    def _open_curve(self, level: float, reach: float) -> Array | None:
        curved = int(np.argmax(np.abs(self.eigenvalues)))
        bend, slope, tilt = self.eigenvalues[curved], self._slopes[curved], self._slopes[1 - curved]
        along = reach * SPREAD
        if abs(tilt) > 1e-9 * abs(slope):
            curve = np.column_stack([along, (level - slope * along - bend * along**2 / 2) / tilt])
        else:
            terms = np.array([bend / 2, slope, -level])
            # NumPy divides by the first term that is not zero, and refuses what overflows.
            if not np.isfinite(terms / (terms[0] or terms[1] or 1)).all():
                return None
            roots = [root.real for root in np.roots(terms) if root.imag == 0]
            if not roots:
                return None
            curve = np.vstack([[[root, -reach], [root, reach], *GAP] for root in roots])
        return curve[:, :: 1 - 2 * curved]

    def shapes(self, tone: Tone, levels: Sequence[float], reach: float, label: str) -> list[Shape]:
        """The contour through the place, those at the nearest of `levels`, and the stationary point."""
        below, above = sorted(x for x in levels if x < 0), sorted(x for x in levels if x > 0)
        others = [self.contour(level, reach) for level in below[-LEVELS_BELOW:] + above[:LEVELS_ABOVE]]
        shapes = [shape("contour", tone, curve) for curve in others if curve is not None]
        if (through := self.contour(0.0, reach)) is not None:
            shapes.append(shape("outline" if self.definite else "line", tone, through, label))
        if not self.singular:
            shapes.append(shape("target", tone, self.centre, self.centre_name if tone == "model" else ""))
        return shapes

    @property
    def centre_name(self) -> Text:
        if self.definite:
            return Text("model's minimum")
        return Text("model's saddle") if self.eigenvalues[1] > 0 else Text("model's maximum")
