"""Where a run has been and where it stands."""

import math
from collections import deque
from itertools import pairwise

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import EPSILON, Vector, norm

# A share of each coordinate. Steps below it are rounding.
ROUNDING = 1e3 * EPSILON


class Track:
    """`trail` holds the last few points that differ. `value`, `g` and `slope` = ‖g‖ are those of the last."""

    g: Vector

    def __init__(self, f: Objective, start: Vector) -> None:
        self.f, self.start, self.start_size = f, start, norm(start)
        self.row = -1
        self.trail: deque[Vector] = deque(maxlen=4)
        self.value = self.slope = self.first_value = self.first_slope = math.nan

    @property
    def p(self) -> Vector:
        return self.trail[-1]

    @property
    def has_fallen(self) -> bool:
        return self.value < self.first_value

    def sizes(self) -> Vector:
        """What an error in each coordinate is measured against. The 1 shrinks for a problem on a small scale."""
        p = self.p
        return min(1.0, max(self.start_size or 1e-6, norm(p), 1e-100)) + np.abs(p)

    def shown_sizes(self, sizes: Vector) -> Vector:
        """While a run can go on, a coordinate counts for no more than the run has shown of it.

        Else a start within 10⁻⁸ of a saddle, or 3 away from a minimum at 10⁹, would be taken for the end.
        """
        p, start = self.p, self.start
        # A coordinate that starts at 0 has no size of its own to show.
        at_start = np.where(start, np.minimum(np.abs(start), 1.0), math.inf)
        return np.asarray(np.minimum(sizes, at_start + np.abs(p - start) + 1e-6 * np.abs(p)))

    def barely_moves(self, sizes: Vector, within: float = ROUNDING) -> bool:
        p = self.p
        return all(norm((q - p) / sizes) <= within * math.sqrt(len(p)) for q in self.trail)

    def step_lengths(self) -> list[float]:
        return [norm(b - a) for a, b in pairwise(self.trail)]
