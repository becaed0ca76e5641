"""Conjugate gradients on the model q(s) = gᵀs + ½sᵀHs, which meets H only in products."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Vector, dot, norm
from thalweg.numerics.trust_step import to_boundary

# Only so many legs are kept for drawing, so that memory stays linear in n.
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
    """Where inner CG got to. It took `count` whole legs of the `tried`; `curvature` is dᵀHd along the last."""

    s: Vector
    r: Vector
    count: int = 0
    tried: int = 0
    curvature: float = 1.0
    at_boundary: bool = False
    legs: list[Leg] = field(default_factory=list)


def inner_cg(
    multiply: Callable[[Vector], Vector],
    g: Vector,
    steps: int,
    tolerance: float,
    *,
    climb: bool = False,
    radius: float | None = None,
) -> Descent:
    """At most `steps` steps, fewer once ‖r‖ ≤ `tolerance`·‖g‖.

    It stops at a direction with dᵀHd ≤ 0, where the model has no bottom. With `climb` it goes on to the
    model's stationary point, whatever kind that is. Hestenes and Stiefel (1952). With a `radius`, a leg that
    has no bottom or would leave that ball ends on its boundary. Steihaug (1983).
    """
    size = norm(g)
    if 1e-300 < size < 1e-60 or 1e60 < size < math.inf:
        # dᵀHd grows as the cube of f's scale, so it overflows long before f does. s is the same at any scale.
        scaled = inner_cg(lambda d: multiply(d) / size, g / size, steps, tolerance, climb=climb, radius=radius)
        return _scaled_back(scaled, size)
    state = Descent(np.zeros_like(g), g)
    d = -g
    enough = tolerance * size
    while state.count < steps and norm(state.r) > enough:
        gamma = multiply(d)
        state.tried += 1
        curvature = state.curvature = dot(d, gamma)
        taken = curvature > 0 or (climb and curvature < 0)
        alpha = -dot(d, state.r) / curvature if taken else 0.0
        s = state.s + alpha * d
        if radius is not None and (curvature <= 0 or norm(s) >= radius):
            alpha, taken, state.at_boundary = to_boundary(state.s, d, radius), False, True
            s = state.s + alpha * d
        if state.count < KEPT_LEGS:
            state.legs.append(Leg(state.s, state.r, d, gamma, taken))
        if taken or state.at_boundary:
            state.s, state.r = s, state.r + alpha * gamma
        if not taken:
            break
        beta = dot(state.r, gamma) / curvature
        d = beta * d - state.r
        state.count += 1
    return state


def _scaled_back(descent: Descent, size: float) -> Descent:
    legs = [leg._replace(r=leg.r * size, d=leg.d * size, gamma=leg.gamma * size * size) for leg in descent.legs]
    return replace(descent, r=descent.r * size, legs=legs)
