"""Follows the answer to a small problem along the edges that hold it, as the problem changes."""

from typing import NamedTuple

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.vector import Vector, norm
from thalweg.numerics.constrained.changed import Pull

MOST_STEPS = 8
# In lengths. After so short a step of Newton's, only rounding is left.
SETTLED = 1e-7


class Contact(NamedTuple):
    """A point on the `working` constraints, and the multipliers of all."""

    point: Vector
    multipliers: Vector
    working: list[int]


def follow(constraints: Constraints, pull: Pull, last: Contact, lengths: Vector) -> Contact | None:
    """Newton's method on the KKT equations of the same edges. None unless it ends on a feasible KKT point."""
    p, multipliers, working = last
    n, k = len(p), len(working)
    straight = all(constraints.linear[i] for i in working)
    K, right, own = np.zeros((n + k, n + k)), np.empty(n + k), pull.hessian(p)
    K[:n, :n] = own
    for _ in range(MOST_STEPS):
        J = constraints.jacobian(p).take(working, axis=0)
        K[n:, :n], K[:n, n:] = J, J.T
        if not straight:
            K[:n, :n] = own + constraints.hessian(p, multipliers)
        right[:n], right[n:] = pull.gradient(p), constraints.value(p).take(working)
        try:
            solution = np.linalg.solve(K, -right)
        except np.linalg.LinAlgError:
            return None
        p, multipliers = p + solution[:n], np.zeros(len(multipliers))
        multipliers.put(working, solution[n:])
        if straight or norm(solution[:n] / lengths) <= SETTLED:
            break
    else:
        return None
    if not all(constraints.equality[i] or multipliers[i] >= 0 for i in working):
        return None
    if k < len(multipliers):
        others = constraints.violation(constraints.value(p))
        others.put(working, 0)
        if np.count_nonzero(others):
            return None
    return Contact(p, multipliers, working)
