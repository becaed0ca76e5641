"""The proximal map of a regulariser, over the feasible set where there is one."""

from collections.abc import Callable

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.regulariser import Regulariser
from thalweg.core.vector import Vector, norm
from thalweg.methods.constrained.feasible_set import FeasibleSet

MOST_ROUNDS = 200


def proximal_map(f: Objective, p: Vector) -> Callable[[Vector, float], Vector]:
    """(z, α) ↦ the feasible point that minimises αw‖p‖ + ½‖p − z‖²."""
    regulariser = f.regulariser or Regulariser(norm="l1", weight=0)
    if not f.constraints:
        return regulariser.prox
    feasible, push = FeasibleSet(f.constraints, p), np.zeros(len(p))

    def prox(z: Vector, rate: float) -> Vector:
        """Dykstra's method shrinks and projects in turn. It begins with the edges' `push` of the step before."""
        nonlocal p, push
        if not rate * regulariser.weight:
            return (p := feasible.nearest(z, p))
        rounding = 8 * f.epsilon * np.abs(z)
        for _ in range(MOST_ROUNDS):
            shrunk = regulariser.prox(z - rate * push, rate)
            p = feasible.nearest(shrunk + rate * push, p)
            push = push + (shrunk - p) / rate
            if not norm(shrunk - p) > norm(rounding) + 8 * f.epsilon * norm(p):
                # They agree, and only the shrunk point has exact zeros.
                return np.where(regulariser.on_kink(shrunk, 4 * rounding), 0.0, p)
        return p

    return prox
