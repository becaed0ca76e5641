"""Notices a run that repeats itself."""

import math

import numpy as np

from thalweg.core.vector import EPSILON, Vector, norm


class CycleWatch:
    """Brent's idea: remember a point now and then, and see whether the run comes back to it."""

    _point: Vector

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._gradient_norm = math.nan
        self._next = self._since = self._first_return = 0

    def period(self, row: int, p: Vector, previous: Vector, gradient_norm: float) -> int | None:
        """The cycle's length, once the run has gone round it twice. Once could be chance."""
        if abs(gradient_norm - self._gradient_norm) <= 1e-9 * gradient_norm and self._is_back(p, norm(p - previous)):
            if row - self._since == 2 * self._first_return:
                return self._first_return
            self._first_return = self._first_return or row - self._since
        if row >= self._next:
            self._point, self._gradient_norm = p, gradient_norm
            self._since, self._first_return, self._next = row, 0, row + max(8, row // 2)
        return None

    def _is_back(self, p: Vector, stride: float) -> bool:
        gap = p - self._point
        # The first test is only the quicker. The second keeps a huge coordinate from hiding a small one's progress.
        if norm(gap) > 1e-12 * stride * len(p) + 4 * EPSILON * norm(p):
            return False
        return bool((np.abs(gap) <= 1e-12 * stride + 4 * EPSILON * np.abs(p)).all())
