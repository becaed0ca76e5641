"""The lengths that probes round a point take. They come from the run and from f, so they hold in any units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Array, Vector

# With more coordinates than this, f is not probed along each.
PROBED_DIMENSIONS = 20
# Moves along one axis. Nothing is known of the units yet, so they span 60 powers of ten.
MOVES = 16.0 ** np.arange(-25, 26)
# A length is long enough when f changes over it by this many times its least visible change,
VISIBLE = 1e10
# and by this share of what it changed in the run.
SHARE_OF_RUN = 1e-3
# A share of each length. What lies further off says nothing of this point.
FARTHEST = 1e-2


@dataclass
class Surroundings:
    """A point p, reached from `start`. The run has `covered` so much of each coordinate, and changed f by `change`."""

    f: Objective
    p: Vector
    start: Vector
    covered: Vector
    change: float

    @cached_property
    def lengths(self) -> Vector:
        """For each coordinate a length well above rounding. f may have features far smaller, so probes start small."""
        p, covered = self.p, self.covered
        unknown = np.where(covered > 0, covered, np.maximum(np.abs(p), covered.max() or 1.0))
        if len(p) > PROBED_DIMENSIONS:
            return np.asarray(np.maximum(unknown, VISIBLE * self.f.epsilon * np.abs(p)))
        changes = [self._changes_along(axis) for axis in np.eye(len(p))]
        least = max(map(self._least_change, np.eye(len(p)), changes))
        enough = max(VISIBLE * least, SHARE_OF_RUN * self.change if self.change < np.inf else 0.0)
        sizes = np.abs(changes).max(axis=1)
        # A bounded f may never change by enough.
        reached = sizes >= np.minimum(enough, sizes.max(axis=1, keepdims=True) / 2)
        moves: Vector = MOVES[(reached & (sizes > 0)).argmax(axis=1)]
        return np.asarray(np.where(sizes.any(axis=1), np.maximum(covered, moves), unknown))

    @cached_property
    def rounding(self) -> Vector:
        """The last digit of each coordinate, or of its length where that is larger."""
        return np.asarray(self.f.epsilon * np.maximum(np.abs(self.p), self.lengths))

    def _changes_along(self, axis: Vector) -> Array:
        """f's change over each move, forwards in one row and backwards in the other."""
        moves = np.outer(np.concatenate([MOVES, -MOVES]), axis)
        values = self.f.values(np.vstack([self.p, self.p + moves]))
        changes: Array = np.nan_to_num(values[1:] - values[0], posinf=0.0, neginf=0.0)
        return changes.reshape(2, -1)

    def _least_change(self, axis: Vector, changes: Array) -> float:
        """The first change that is about what the slope accounts for. Those before it are rounding."""
        value = self.f.value(self.p)

        def change_over(move: float) -> float:
            return abs(self.f.value(self.p + move * axis) - value)

        for index, side in np.argwhere(changes.T).tolist():
            move, change = (1 - 2 * side) * MOVES.item(index), abs(changes.item(side, index))
            if 1e-3 * change < abs(move * self.f.gradient(self.p + move * axis).dot(axis)) < 1e4 * change:
                # Beyond the edge of a level floor the first change that is seen can be any size.
                is_edge = index > 0 and not changes[side, index - 1] and VISIBLE * change > 1e3 * self.change
                return change_over(bisect(change_over, move / 16, move)) if is_edge else float(change)
        return 0.0


def bisect(is_past: Callable[[float], object], before: float, past: float) -> float:
    """The first number for which a test holds, between one for which it does not and one for which it does."""
    for _ in range(50):
        middle = (before + past) / 2
        before, past = (before, middle) if is_past(middle) else (middle, past)
    return past
