"""Tells a slope that has underflowed, or is lost in rounding, from one that is really zero."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import EPSILON, Vector, dot, norm, peak
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.shape import Shape

# A tail falls for ever, and a plateau lies above the ground that it adjoins.
Ground = Literal["tail", "plateau"]
# The largest slope at a point, along a direction, that may be only rounding.
Noise = Callable[[Vector, Vector], float]

# Leaves room for a large factor in front of what underflows.
FADED = 1e-250
# A share of each coordinate's size. This far from a flat point, even x⁵⁰ has a slope that has not faded.
NEAR = 1e-3
MOST_HALVINGS = 60


def underflow_at(shape: Shape, sizes: Vector, start: Vector) -> Ground | None:
    """None is a true flat point."""
    f, p, curvature = shape.f, shape.p, shape.curvature
    # A run that started out here shows no way back, but a point near the origin is a likely one.
    ways_home = start - p, generic_direction(len(p)) - p
    faded = np.abs(f.gradient(p + NEAR * sizes * generic_direction(len(p)))) < FADED
    if faded.any():
        return _ground(f, p, [np.where(faded, way, 0.0) for way in ways_home], lambda _, __: 0.0)
    # Along a slanted valley no coordinate fades: the rounding of the walls hides the slope of the floor.
    return _ground(f, p, [*map(curvature.level_part, ways_home)], curvature.rounding) if curvature else None


def _ground(f: Objective, p: Vector, ways_back: list[Vector], noise: Noise) -> Ground | None:
    for back in ways_back:
        rise = _faded_slope(f, p, back, noise)
        if rise < 0:
            return "plateau"
        if rise > 0:
            level, beyond = f.value(p), (p - 4.0**power * back for power in range(-2, 10))
            return None if any(f.value(q) > level + noise(q, q) for q in beyond) else "tail"
    return None


def _faded_slope(f: Objective, p: Vector, back: Vector, noise: Noise) -> float:
    """f's slope along `back` where it first differs from 0, if it only fades there. At a true edge this is 0."""
    if not (length := norm(back)):
        return 0.0
    d = back / length

    def slope_at(t: float) -> float:
        q = p + t * d
        slope = dot(f.gradient(q), d)
        return 0.0 if abs(slope) <= noise(q, d) else slope

    inside, outside = 0.0, length
    slope = farthest = slope_at(length)
    for _ in range(MOST_HALVINGS):
        if not slope or outside - inside <= NEAR * (min(1.0, length) + peak(np.abs((p + outside * d) * d))):
            break
        middle = (inside + outside) / 2
        if there := slope_at(middle):
            outside, slope = middle, there
        else:
            inside = middle
    # 1 − tanh² rounds to 0 long before it underflows. A power's slope is tiny at its edge too, but grows fast.
    further = slope_at(outside + 10 * (outside - inside))
    rounded = abs(further) < 5 * abs(slope) < 1e3 * (EPSILON * abs(farthest) + noise(p + outside * d, d))
    return slope if rounded or abs(slope) < FADED else 0.0
