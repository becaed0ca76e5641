"""What f does round a point, where its model cannot say. Distances are shares of the coordinates' `sizes`."""

import math

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Array, Vector, dot, norm
from thalweg.numerics.directions import generic_direction


def on_kink(f: Objective, p: Vector, sizes: Vector) -> bool:
    """Whether f or its gradient jumps at p. Across a smooth point their change shrinks with the distance."""
    d = sizes * generic_direction(len(p))

    def reading(t: float) -> Array:
        value, g = f.value_and_gradient(p + t * d)
        return np.append(g * sizes, value)

    ahead = reading(1e-7)
    narrow, wide = np.abs(ahead - reading(-1e-7)), np.abs(reading(1e-5) - reading(-1e-5))
    # Rounding does not shrink with the distance either, but it is tiny beside f's change over a long way.
    far = np.fmax(np.abs(reading(0.1) - ahead), np.abs(reading(-0.1) - ahead))
    noise = np.fmax(1e-6 * far, 1e-12 * np.fmax(np.abs(ahead), far.max()))
    return bool(((narrow > wide / 5) & (narrow < 50 * wide) & (narrow > noise)).any())


def in_pit(f: Objective, p: Vector, sizes: Vector) -> bool:
    """Whether f falls without bound at p: as with log x or −1/x², each step nearer gains no less than the last."""
    d, bottom = sizes * generic_direction(len(p)), f.value(p)
    for side in (d, -d):
        far, middle, near = (f.value(p + t * side) for t in (1e-5, 1e-6, 1e-7))
        first, second = far - middle, middle - near
        if first > 1e-9 * abs(far) and second > 0.9 * first and near - bottom > first / 2:
            return True
    return False


def slopes_for_ever(f: Objective, p: Vector, g: Vector, stride: Vector, horizon: float) -> bool:
    """Whether f keeps the slope that it has along a stride, all the way out to the horizon."""
    # What is left of a coordinate that has settled would, that far out, climb the valley's side.
    d = np.where(np.abs(stride) > 1e-6 * norm(stride), stride, 0.0)
    level, slope = f.value(p), dot(g, d)
    if not slope < 0:
        return False
    t = 1.0
    while t * norm(d) < horizon:
        value, there = f.value_and_gradient(p + t * d)
        if not (abs(dot(there, d) - slope) <= -0.1 * slope and value <= level + t * slope / 2):
            return False
        t *= max(2.0, t**0.25)
    return True


def at_edge(f: Objective, p: Vector, sizes: Vector) -> bool:
    """Whether f has no value just beside p."""
    d = 1e-7 * sizes * generic_direction(len(p))
    return math.isnan(f.value(p + d)) or math.isnan(f.value(p - d))
