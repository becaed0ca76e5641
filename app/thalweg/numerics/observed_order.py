"""The order of convergence that a sequence of errors shows."""

import math
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Vector

# Fewer errors than this say nothing about a linear rate.
FEWEST_ROWS = 6


class ObservedOrder(NamedTuple):
    """e₊ ≈ ρ·e^order. ρ is given only for order 1, and not if the fall is still slowing.

    `order` is None for a fall that speeds up too unevenly to have one.
    """

    order: float | None
    rho: float | None = None


def observed_order(errors: Vector) -> ObservedOrder | None:
    """From errors that are all above rounding. None if they are too few, or do not fall."""
    logs = np.log(errors)
    drops = -np.diff(logs[-4:])
    # An error that swings through 0 also drops suddenly, but not by so much over three steps.
    if len(drops) == 3 and drops.min() > 0 and drops[-1] > math.log(10) and drops.sum() > math.log(1e3):
        order = _slope(logs[-4:-1], logs[-3:])
        # A fast linear method may alternate between long and short steps.
        if order > 1.15 and drops[-1] > 1.15 * (-np.diff(logs[-8:-3])).max(initial=drops[0]):
            return ObservedOrder(order)
    if len(logs) < FEWEST_ROWS:
        return None
    # Taken two steps at a time, so that a zigzag counts as steady.
    before, last = logs[-5] - logs[-3], logs[-3] - logs[-1]
    if drops[-2:].min() > math.log(10):
        if abs(last - before) < 0.05 * last:
            return ObservedOrder(1, math.exp(-last / 2))
        if last / 2 > 2 * (logs[0] - logs[-3]) / (len(logs) - 3):
            return ObservedOrder(None)
    tail = logs[(len(logs) - 1) // 2 :]
    if not (fall := -_trend(tail)) > 0 or logs[-1] >= logs[0]:
        return None
    early, late = np.array_split(tail, 2)
    # As a power of k does: over these two quarters its fall slows by 5 to 7.
    slowing = len(late) >= 10 and bool((tail[2:] <= tail[:-2]).all()) and _trend(late) > 0.8 * _trend(early)
    return ObservedOrder(1, None if slowing else math.exp(-fall))


def _trend(logs: Vector) -> float:
    """The change in a step. Over an odd count of rows, a zigzag between two levels adds nothing to it."""
    logs = logs[1 - len(logs) % 2 :]
    return _slope(np.arange(len(logs), dtype=float), logs)


def _slope(x: Vector, y: Vector) -> float:
    x = x - x.mean()
    return float(x @ (y - y.mean()) / (x @ x))
