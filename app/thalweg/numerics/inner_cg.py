"""Conjugate gradients on the model q(s) = gᵀs + ½sᵀHs, which meets H only in products."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Vector, dot, extreme, norm
from thalweg.numerics.trust_step import to_boundary

# Only so many legs are drawn, so that memory stays linear in n.
KEPT_LEGS = 12


class Leg(NamedTuple):
    """One inner step, from s along d. r is the model's gradient at s, and γ = Hd."""

    s: Vector
    r: Vector
    d: Vector
    gamma: Vector
    taken: bool


@dataclass
class Descent:
    """Where inner CG got to. It took `count` whole legs of the `tried`.

    `curvature` has the sign of dᵀHd along the last. Where that leg was not taken, `bend` is its dᵀHd / dᵀd.
    """

    s: Vector
    r: Vector
    replay: Callable[[list[Leg]], object]
    count: int = 0
    tried: int = 0
    curvature: float = 1.0
    bend: float = 0.0
    at_boundary: bool = False

    @cached_property
    def legs(self) -> list[Leg]:
        """The first few. They are walked again when asked for, so that a run holds none of their vectors."""
        legs: list[Leg] = []
        self.replay(legs)
        return legs


def inner_cg(
    multiply: Callable[[Vector], Vector],
    g: Vector,
    steps: int,
    tolerance: float,
    *,
    climb: bool = False,
    radius: float | None = None,
    record: list[Leg] | None = None,
) -> Descent:
    """At most `steps` steps, fewer once ‖r‖ ≤ `tolerance`·‖g‖.

    It stops at a direction with dᵀHd ≤ 0, where the model has no bottom. With `climb` it goes on to the
    model's stationary point, whatever kind that is. Hestenes and Stiefel (1952). With a `radius`, a leg that
    has no bottom or would leave that ball ends on its boundary. Steihaug (1983).
    """

    def replay(legs: list[Leg]) -> None:
        with np.errstate(all="ignore"):
            inner_cg(multiply, g, min(steps, KEPT_LEGS), tolerance, climb=climb, radius=radius, record=legs)

    size = norm(g)
    if extreme(size):
        # dᵀHd grows as the cube of f's scale, so it overflows long before f does. s is the same at any scale.
        scaled = inner_cg(
            lambda d: multiply(d) / size, g / size, steps, tolerance, climb=climb, radius=radius, record=record
        )
        if record:
            record[:] = [leg._replace(r=leg.r * size, d=leg.d * size, gamma=leg.gamma * size * size) for leg in record]
        return replace(scaled, r=scaled.r * size, replay=replay, bend=scaled.bend * size)
    s, r, d = np.zeros(len(g)), g.copy(), -g
    state = Descent(s, r, replay)
    unsolved = size > tolerance * size
    while unsolved:
        gamma = multiply(d)
        state.tried += 1
        curvature = state.curvature = dot(d, gamma)
        taken = curvature > 0 or (climb and curvature < 0)
        alpha = -dot(d, r) / curvature if taken else 0.0
        if radius is not None and (curvature <= 0 or norm(s + alpha * d) >= radius):
            alpha, taken, state.at_boundary = to_boundary(s, d, radius), False, True
        if record is not None:
            record.append(Leg(s.copy(), r.copy(), d, gamma, taken))
        if taken or state.at_boundary:
            s += alpha * d
            r += alpha * gamma
        if not taken:
            state.bend = curvature / (dot(d, d) or 1.0)
            break
        state.count += 1
        if unsolved := state.count < steps and norm(r) > tolerance * size:
            beta = dot(r, gamma) / curvature
            d = beta * d - r
    return state
