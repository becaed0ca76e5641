"""Whether a point is stationary, and of which kind, in ways that do not depend on f's scale."""

import math
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Matrix, Vector, norm

Kind = Literal["minimum", "saddle", "maximum", "flat"]

# Scaled eigenvalues below this are rounding.
SINGULAR = 1e-13
# A curvature that changes by more than this share across Newton's step cannot name the point.
STEADY = 0.1
POLISHING_STEPS = 4


class Curvature:
    """H with its diagonal scaled to ±1, so that a badly scaled minimum does not look flat."""

    def __init__(self, H: Matrix) -> None:
        self.known = bool(np.isfinite(H).all())
        self.H = H if self.known else np.zeros_like(H)
        sizes = np.abs(self.H)
        diagonal = sizes.diagonal()
        # An entry that is negligible beside its row, as in xy + 10⁻³⁰x², must not set the scale.
        rows = sizes.max(axis=1)
        usable = diagonal > 1e-30 * rows
        self.scale = 1 / np.sqrt(np.where(usable, diagonal, sizes.max() or 1.0))
        self.eigenvalues, self.axes = np.linalg.eigh(self.scale[:, None] * self.H * self.scale)
        magnitudes = np.abs(self.eigenvalues)
        self.floor = SINGULAR * float(magnitudes.max())
        # Along a direction with no curvature any real slope puts the stationary point very far away.
        bounded = np.where(magnitudes > self.floor, self.eigenvalues, self.floor or 1e-300)
        self._frame = self.scale[:, None] * self.axes
        self._bounded = bounded

    def newton_step(self, g: Vector) -> Vector:
        return self._frame @ (g.dot(self._frame) / -self._bounded)

    def resembles(self, H: Matrix) -> bool:
        """Whether another H is within `STEADY` of this one in every direction that has curvature."""
        curved = np.abs(self.eigenvalues) > self.floor
        frame = self._frame[:, curved] / np.sqrt(np.abs(self.eigenvalues[curved]))
        return bool(np.abs(frame.T @ (H - self.H) @ frame).sum(axis=1).max(initial=0.0) <= STEADY)


def classify(f: Objective, p: Vector, unit: float) -> Kind:
    """The kind of the stationary point beside p. `unit` is the length that counts as 1 near the origin."""
    for _ in range(POLISHING_STEPS):
        # Beside a regular point Newton's steps vanish and H settles. Beside a degenerate one it never does.
        curvature = Curvature(f.hessian(p))
        if not curvature.known:
            return "flat"
        p = p + curvature.newton_step(f.gradient(p))
        if curvature.resembles(f.hessian(p)):
            break
    else:
        return "flat"
    # H can also jump at the point itself, as that of x|x| does.
    nudges = np.diag(4e-15 * (unit + np.abs(p)))
    if not all(curvature.resembles(f.hessian(p + nudge)) for nudge in (*nudges, *-nudges)):
        return "flat"
    rising, falling = curvature.eigenvalues > curvature.floor, curvature.eigenvalues < -curvature.floor
    if rising.any() and falling.any():
        return "saddle"
    return "minimum" if rising.all() else "maximum" if falling.all() else "flat"


def on_kink(f: Objective, p: Vector, unit: float) -> bool:
    """Whether the gradient jumps at p. Across a smooth point its change shrinks with the distance."""
    H = np.nan_to_num(f.hessian(p), nan=0.0, posinf=0.0, neginf=0.0)
    for axis, column in zip(np.diag(unit + np.abs(p)), H, strict=True):
        wide, narrow = (norm(f.gradient(p + h * axis) - f.gradient(p - h * axis)) for h in (1e-4, 1e-5))
        smooth = 2e-5 * norm(axis) * norm(column)
        if math.isfinite(narrow) and narrow > wide / 2 and narrow > 4 * smooth:
            return True
    return False
