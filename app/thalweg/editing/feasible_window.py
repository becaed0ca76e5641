"""What a window should show of the feasible set."""

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.vector import Matrix
from thalweg.geometry.feasible_region import region_in
from thalweg.scene.plane import Plane

# How much larger than the paths the set may be before it would dwarf them.
ROOMIEST = 8


def with_feasible_set(constraints: Constraints, plane: Plane, places: Matrix, side: float) -> Matrix:
    """`places`, and all of a bounded set near them. Of any other, its corners and the nearest point of each edge.

    `side` is that of the window that the places alone would get.
    """
    middle, size = (places.min(axis=0) + places.max(axis=0)) / 2, places.shape[1]
    middle, reach = np.resize(middle, 2), ROOMIEST / 2 * side
    (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
    lines = [(edge.points - middle) / reach for edge in region_in(constraints, plane, (left, right, bottom, top)).edges]
    shares = np.vstack(lines)[:, :size]
    shares = shares[np.isfinite(shares[:, 0])]
    if not len(shares) or np.abs(shares).max() > 0.97 or np.ptp(shares, axis=0).max() < 1e-3:
        # Such a set has no size of its own, so the window keeps about the size that it had.
        room = np.array([[-1, -1], [1, 1]]) * 0.6 / ROOMIEST
        shares = np.vstack([room, *map(_telling, lines)])[:, :size]
        shares = shares[np.abs(shares).max(axis=1) < 0.4]
    return np.vstack([places, middle[:size] + shares * reach])


def _telling(line: Matrix) -> Matrix:
    """The ends of a line's stretches, and its point nearest to 0."""
    known = np.isfinite(line[:, 0])
    chosen = known & ~(np.append(known[1:], False) & np.append(False, known[:-1])[: len(line)])
    if known.any():
        chosen[np.nanargmin(np.hypot(*line.T))] = True
    return np.asarray(line[chosen])
