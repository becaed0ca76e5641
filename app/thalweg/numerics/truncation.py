"""When to stop conjugate gradients on the model q(s) = gᵀs + ½sᵀHs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from thalweg.core.vector import Multiply, Vector, dot, extreme, norm
from thalweg.numerics.trust_step import to_boundary


class Leg(NamedTuple):
    """One inner step along d, from s to `new_s`. r is the model's gradient, and `curvature` is dᵀHd."""

    s: Vector
    r: Vector
    d: Vector
    Hd: Vector
    curvature: float
    new_s: Vector
    new_r: Vector


# From d ↦ Hd, g and the preconditioner M, legs without end.
InnerSolver: TypeAlias = Callable[[Multiply, Vector, Vector | None], Iterator[Leg]]


@dataclass
class Descent:
    """Where inner CG got to. It took `count` whole legs of the `tried`.

    `curvature` has the sign of dᵀHd along the last. Where that leg was not taken, `bend` is its dᵀHd / dᵀd.
    """

    s: Vector
    r: Vector
    count: int = 0
    tried: int = 0
    curvature: float = 1.0
    bend: float = 0.0
    at_boundary: bool = False


def truncated(
    solver: InnerSolver,
    multiply: Multiply,
    g: Vector,
    steps: int,
    tolerance: float,
    *,
    M: Vector | None = None,
    climb: bool = False,
    radius: float | None = None,
    record: list[Leg] | None = None,
) -> Descent:
    """At most `steps` legs, fewer once ‖r‖ ≤ `tolerance`·‖g‖. Those that were tried are added to `record`.

    It stops at a direction with dᵀHd ≤ 0, where the model has no bottom. With `climb` it goes on to the
    model's stationary point, whatever kind that is. With a `radius`, a leg that has no bottom or would leave
    that ball ends on its boundary. Steihaug (1983).
    """
    size = norm(g)
    if M is None and extreme(size):
        # dᵀHd grows as the cube of f's scale, so it overflows long before f does. s is the same at any scale.
        # A preconditioner takes that scale out of d by itself.
        scaled = truncated(
            solver, lambda d: multiply(d) / size, g / size, steps, tolerance, climb=climb, radius=radius, record=record
        )
        if record:
            record[:] = [leg._replace(r=leg.r * size, d=leg.d * size, Hd=leg.Hd * size * size) for leg in record]
        return replace(scaled, r=scaled.r * size, bend=scaled.bend * size)
    if not size > tolerance * size:
        return Descent(np.zeros(len(g)), g)
    tried = 0
    for leg in solver(multiply, g, M):
        tried += 1  # `enumerate` would hold on to the last leg.
        s, r, d, Hd, curvature, new_s, new_r = leg
        if record is not None:
            record.append(leg)
        if radius is not None and (curvature <= 0 or norm(new_s) >= radius):
            t = to_boundary(s, d, radius)
            return Descent(s + t * d, r + t * Hd, tried - 1, tried, curvature, at_boundary=True)
        if not (curvature > 0 or (climb and curvature < 0)):
            return Descent(s, r, tried - 1, tried, curvature, bend=curvature / (dot(d, d) or 1.0))
        if not (tried < steps and norm(new_r) > tolerance * size):
            break
        # In many dimensions the next product is quicker if it can reuse their memory.
        del leg, s, r, d, Hd
    return Descent(new_s, new_r, tried, tried, curvature)
