"""Whether f rises in every direction from a point where it need not be smooth.

A way down may be a narrow wedge along a crease, which no sample of directions would find. The ellipsoid method does,
and needs only a gradient from either side of each crease.
"""

import math

import numpy as np

from thalweg.core.vector import Vector, dot, finite, norm
from thalweg.core.work_budget import step_evaluations
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.finding import Finding
from thalweg.verdicts.surroundings import PROBED_DIMENSIONS, Surroundings

MOST_CUTS = 30_000
# A share of the box that is searched. A lowest point this near its middle is the point in question.
NEAR = 0.02
SAMPLES = 8


def lowest_point(around: Surroundings, p: Vector) -> Finding | None:
    """The lowest point beside p. It is `flat` if f is level along a crease through it."""
    if len(p) > PROBED_DIMENSIONS:
        return None
    found = _search(around, p, 1e-4)
    if found and found.kind == "flat":
        return _search(around, p, 1e-1)  # A gentle rise shows only further out.
    # After a long run, the first box may hold many hollows.
    smaller = (_search(around, p, share) for share in (1e-7, 1e-10))
    return found or next((each for each in smaller if each and each.kind == "minimum"), None)


def _search(around: Surroundings, p: Vector, share: float) -> Finding | None:
    """The ellipsoid q + Bu, ‖u‖ ≤ 1, always holds the lowest points of the box round p."""
    f, n, box = around.f, len(p), share * around.lengths
    q, B = p + 0.3 * box * generic_direction(n), np.diag(2 * math.sqrt(n) * box)
    along, across = n / (n + 1), n / math.sqrt(n * n - 1) if n > 1 else 1.0
    for cut in range(min(MOST_CUTS, step_evaluations(f))):
        if cut % (2 * n) == 0 and (np.abs(q - p) - np.hypot.reduce(B, axis=1) > NEAR * box).any():
            return None
        outside = np.abs(q - p) > box
        g = outside * (q - p) / box / box if outside.any() else f.gradient(q)
        if not (size := norm(u := g.dot(B))) > dot(np.abs(g), around.rounding):
            break
        if size < 1e6 * f.epsilon * norm(np.abs(g).dot(np.abs(B))):
            break  # The ellipsoid is so thin that rounding would decide the cut.
        u = u / size
        move = B.dot(u)
        q, B = q - move / (n + 1), across * B + (along - across) * move[:, None] * u
    else:
        return None
    error = np.hypot.reduce(np.abs(B), axis=1) + around.rounding
    is_point = (error <= NEAR * box).all()
    if not finite(error) or (is_point and (np.abs(q - p) > NEAR * box).any()):
        return None
    value, rises = _rises(around, q, NEAR * box)
    rise = float(rises.min())
    if is_point and rise > f.epsilon * abs(value):
        # Gradients from differences can tell no more than the values do.
        error += NEAR * box * math.sqrt(f.epsilon * abs(value) / rise)
        return Finding("minimum", q, error, kink=rises.max() < 15 * _rises(around, q, NEAR * box / 10)[1].max())
    rounding = f.epsilon * abs(value) + dot(np.abs(np.nan_to_num(g)), around.rounding)
    return Finding("flat", p, around.rounding) if rise >= -1e3 * rounding else None


def _rises(around: Surroundings, q: Vector, reach: Vector) -> tuple[float, Vector]:
    """f at q, and its rises round q. Cuts take f to be convex, and can miss a jump, an edge or a way down."""
    n = len(q)
    directions = np.vstack([np.eye(n), np.random.default_rng(0).normal(size=(SAMPLES * n, n))])
    values = around.f.values(np.vstack([q, q + reach * directions, q - reach * directions]))
    return values.item(0), values[1:] - values[0]
