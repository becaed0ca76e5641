"""Where f is not smooth: kinks, jumps, pits and the edge of its domain."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np

from thalweg.core.vector import Vector, dot, peak
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.surroundings import Surroundings

# In last digits of the point. What changes within this is taken to change at once.
SHARP = 100


def break_at(around: Surroundings, p: Vector, within: float = 0.0) -> Literal["kink", "jump"] | None:
    """Whether the slope or the value jumps at p, or within this share of the lengths."""
    f, d = around.f, around.lengths * generic_direction(len(p))
    sharp = SHARP * peak(around.rounding / around.lengths)

    @cache
    def reading(t: float) -> tuple[float, float]:
        value, g = f.value_and_gradient(p + t * d)
        return value, dot(g, d)

    def value(t: float) -> float:
        return reading(t)[0]

    place, turn = _jump(lambda t: reading(t)[1], within, sharp, 0.1, f.epsilon)
    if turn:
        # A slight turn may be the noise of a gradient from differences, so the values must bear it out.
        t = 1e3 * f.epsilon * abs(value(place)) / turn
        if t < SHARP * sharp or 0.3 < abs(value(place + t) + value(place - t) - 2 * value(place)) / (turn * t) < 3:
            return "kink"
    # Terms that cancel leave rounding in the value that grows with the square of p.
    far = max(0.1, 1e-4 * peak(np.abs(p) / around.lengths))
    return "jump" if _jump(value, within, sharp, far, f.epsilon)[1] else None


def _jump(
    reading: Callable[[float], float], within: float, sharp: float, far: float, epsilon: float
) -> tuple[float, float]:
    """Where a reading jumps, and by how much. Across a smooth point its change shrinks with the distance."""
    left, right = -within, within
    while right - left > sharp:
        # Off centre, since a derivative may have no value exactly on a kink.
        cut = left + 0.47 * (right - left)
        if abs(reading(cut) - reading(left)) > abs(reading(right) - reading(cut)):
            right = cut
        else:
            left = cut
    place = (left + right) / 2
    jump, wide = (abs(reading(place + t) - reading(place - t)) for t in (sharp, SHARP * sharp))
    # Rounding does not shrink with the distance either, but it is tiny beside the change over a long way.
    beside = reading(place + sharp)
    changes = [change for t in (far, -far) if math.isfinite(change := abs(reading(t) - beside))]
    return place, jump if jump > max(0.8 * wide, 1e-6 * max(changes, default=0.0), 1e4 * epsilon * abs(beside)) else 0.0


def in_pit(around: Surroundings, p: Vector) -> bool:
    """Whether f falls without bound at p: as with log x or −1/x², each step nearer gains no less than the last."""
    f, d = around.f, around.lengths * generic_direction(len(p))
    t = 1e3 * peak(around.rounding / around.lengths)
    for move in (t * d, -t * d):
        (value, near), far = f.value_and_gradient(p + move), f.gradient(p + 100 * move)
        gain = dot(near, move)
        if gain >= 0.99 * dot(far, 100 * move) > 0 and value - f.value(p) > gain > 1e4 * f.epsilon * abs(value):
            return True
    return False


def at_edge(around: Surroundings, within: float) -> bool:
    """Whether f has no value within this share of the lengths."""
    d = (within * around.lengths + SHARP * around.rounding) * generic_direction(len(around.p))
    return math.isnan(around.f.value(around.p + d)) or math.isnan(around.f.value(around.p - d))
