"""Arrays of doubles. A vector that has been handed on is never changed in place."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Vector: TypeAlias = Array
Matrix: TypeAlias = Array

EPSILON = 2.0**-52


def dot(a: Vector, b: Vector) -> float:
    """aᵀb. On short vectors this takes half the time of `a @ b`."""
    return float(a.dot(b))


def norm(v: Vector) -> float:
    """‖v‖, also where its square would overflow or underflow."""
    if len(v) <= 16:
        return math.hypot(*v.tolist())
    square = dot(v, v)
    if 1e-280 < square < 1e280:
        return math.sqrt(square)
    return float(np.hypot.reduce(v))


def finite(A: Array) -> bool:
    """Whether every entry is. The sum of squares is the quicker test, but can overflow."""
    entries = A.ravel("K")
    return math.isfinite(np.vdot(entries, entries)) or bool(np.isfinite(A).all())


def lost_in_rounding(s: Vector, p: Vector) -> bool:
    """Whether a step changes only the last digits of every coordinate."""
    # The first test is only the quicker.
    return not norm(s) > 32 * EPSILON * norm(p) and not (np.abs(s) > 16 * EPSILON * np.abs(p)).any()


def same(a: Vector, b: Vector) -> bool:
    """Whether two points agree to the last bit."""
    return a is b or a.tobytes() == b.tobytes()
