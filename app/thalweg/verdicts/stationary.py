"""Whether a point is stationary, and of which kind, in ways that do not depend on f's scale."""

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, dot, norm
from thalweg.verdicts.curvature import STEADY, Kind
from thalweg.verdicts.shape import Shape, shape_at
from thalweg.verdicts.surroundings import on_kink

POLISHING_STEPS = 4
# The rest are shares of each coordinate's size. Polishing that strays further has found some other point.
FARTHEST_POLISH = 1e-5
# Too near, f shows only rounding; too far, it leaves its model. Where that is depends on f, so several are tried.
MODEL_REACHES = (1e-6, 1e-5, 1e-8, 1e-10, 1e-12, 1e-14)
TROUGH_REACHES = (1e-5, 1e-3, 1e-7, 1e-9, 1e-11)


def classify(f: Objective, p: Vector, unit: float) -> Kind:
    """The kind of the stationary point beside p. `unit` is the length that counts as 1 near the origin."""
    with np.errstate(all="ignore"):
        return examine(shape_at(f, p, f.gradient(p)), unit + np.abs(p)) or "flat"


def examine(shape: Shape, sizes: Vector) -> Kind | None:
    """The kind of a point whose Newton step is tiny, or None where it is no stationary point after all.

    The step is also tiny beside a pole or a barrier, and a derivative's formula gives 0 on a kink.
    """
    settled = _polish(shape, sizes)
    kind = settled.kind if settled is not None and _follows_model(settled, sizes) else "flat"
    if kind not in ("minimum", "maximum") and on_kink(shape.f, shape.p, sizes):
        return None
    return kind if (settled is shape and kind != "flat") or _in_trough(shape, sizes) else None


def _polish(shape: Shape, sizes: Vector) -> Shape | None:
    """Beside a regular point Newton's steps vanish and H settles. Beside a degenerate one it never does."""
    f, origin = shape.f, shape.p
    for _ in range(POLISHING_STEPS):
        point = shape.p + shape.step
        if not norm((point - origin) / sizes) <= FARTHEST_POLISH * len(point):
            return None
        if shape.holds_at(point):
            return shape
        shape = shape_at(f, point, f.gradient(point))
    return None


def _follows_model(shape: Shape, sizes: Vector) -> bool:
    """Whether f's slope really turns round the model's stationary point as H says, with no jump in f."""
    f, centre = shape.f, shape.p + shape.step
    probes = []
    for d, bend in shape.probes():
        length = norm(d / sizes)
        probes.append((d / length, bend / length / length))
    level = f.value(centre)
    slack = 1e-12 * abs(level) + 1e-6 * max((abs(bend) for _, bend in probes), default=0.0)

    def agrees(d: Vector, bend: float, t: float) -> bool:
        value, g = f.value_and_gradient(centre + t * d)
        return abs(dot(g, d) - t * bend) < STEADY * abs(t * bend) and abs(value - level) <= slack

    return all(any(agrees(d, bend, t) and agrees(d, bend, -t) for t in MODEL_REACHES) for d, bend in probes)


def _in_trough(shape: Shape, sizes: Vector) -> bool:
    """Whether in every curved direction the slope at p is far below the slope on both sides."""
    f, p = shape.f, shape.p

    def dips(d: Vector, t: float) -> bool:
        steep = 10 * abs(dot(shape.g, d))
        sides = abs(dot(f.gradient(p + t * d), d)), abs(dot(f.gradient(p - t * d), d))
        # One side may be a plateau, or lie outside the domain.
        return not steep or (any(side >= steep for side in sides) and not any(0 < side < steep for side in sides))

    return all(any(dips(d / norm(d / sizes), t) for t in TROUGH_REACHES) for d, _ in shape.probes())
