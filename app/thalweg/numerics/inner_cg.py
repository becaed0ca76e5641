"""Conjugate gradients on the model q(s) = gᵀs + ½sᵀHs, which meets H only in products."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Vector, dot, norm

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
    """Where inner CG got to. `curvature` is dᵀHd along the last direction that it tried."""

    s: Vector
    r: Vector
    count: int = 0
    curvature: float = 1.0
    legs: list[Leg] = field(default_factory=list)


def inner_cg(
    multiply: Callable[[Vector], Vector], g: Vector, steps: int, tolerance: float, *, climb: bool = False
) -> Descent:
    """At most `steps` steps, fewer once ‖r‖ ≤ `tolerance`·‖g‖.

    It stops at a direction with dᵀHd ≤ 0, where the model has no bottom. With `climb` it goes on to the
    model's stationary point, whatever kind that is. Hestenes and Stiefel (1952).
    """
    state = Descent(np.zeros_like(g), g)
    d = -g
    enough = tolerance * norm(g)
    while state.count < steps and norm(state.r) > enough:
        gamma = multiply(d)
        curvature = state.curvature = dot(d, gamma)
        taken = curvature > 0 or (climb and curvature < 0)
        if state.count < KEPT_LEGS:
            state.legs.append(Leg(state.s, state.r, d, gamma, taken))
        if not taken:
            break
        alpha = -dot(d, state.r) / curvature
        state.s = state.s + alpha * d
        state.r = state.r + alpha * gamma
        beta = dot(state.r, gamma) / curvature
        d = beta * d - state.r
        state.count += 1
    return state
