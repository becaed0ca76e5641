"""Tells a gradient that has underflowed from one that is really zero."""

from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import EPSILON, Vector, dot, norm, peak
from thalweg.runs.directions import generic_direction

# Leaves room for a large factor in front of what underflows.
FADED = 1e-250
# A share of each coordinate's size. This far from a flat point, even x⁵⁰ has a slope that has not faded.
NEAR = 1e-3
MOST_HALVINGS = 60


def underflow_at(f: Objective, p: Vector, sizes: Vector, start: Vector) -> Literal["tail", "plateau"] | None:
    """A tail falls for ever, and a plateau lies above the ground that it adjoins. None is a true flat point."""
    faded = np.abs(f.gradient(p + NEAR * sizes * generic_direction(len(p)))) < FADED
    if not faded.any():
        return None
    # A run that started out here shows no way back, but a point near the origin is a likely one.
    for home in (start, generic_direction(len(p))):
        back = np.where(faded, home - p, 0.0)
        rise = _faded_slope(f, p, back)
        if rise < 0:
            return "plateau"
        if rise > 0:
            level = f.value(p)
            return None if any(f.value(p - 4.0**power * back) > level for power in range(-2, 10)) else "tail"
    return None


def _faded_slope(f: Objective, p: Vector, back: Vector) -> float:
    """f's slope along `back` where it first differs from 0, if it only fades there. At a true edge this is 0."""
    if not (length := norm(back)):
        return 0.0
    d = back / length
    inside, outside = 0.0, length
    slope = farthest = dot(f.gradient(p + back), d)
    for _ in range(MOST_HALVINGS):
        if not slope or outside - inside <= NEAR * (min(1.0, length) + peak(np.abs((p + outside * d) * d))):
            break
        middle = (inside + outside) / 2
        if there := dot(f.gradient(p + middle * d), d):
            outside, slope = middle, there
        else:
            inside = middle
    # 1 − tanh² rounds to 0 long before it underflows. A power's slope is tiny at its edge too, but grows fast.
    further = dot(f.gradient(p + (outside + 10 * (outside - inside)) * d), d)
    rounded = abs(further) < 5 * abs(slope) < 1e3 * EPSILON * abs(farthest)
    return slope if rounded or abs(slope) < FADED else 0.0
