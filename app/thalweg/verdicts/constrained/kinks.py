"""A minimum on a kink of f or of a constraint, such as a corner of |x| + |y| ≤ 1."""

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, dot, finite, norm
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.kkt import KKT, kkt_at
from thalweg.verdicts.constrained.smooth import ConstrainedFinding
from thalweg.verdicts.digits import MARGIN
from thalweg.verdicts.kinks import in_pit
from thalweg.verdicts.lowest import lowest_point
from thalweg.verdicts.surroundings import Surroundings

# How many times steeper than f each violation is made.
STEEPER = 100


class ExactPenalty(Objective):
    """f + Σwᵢ|v(cᵢ)|. A minimum of this that is feasible is a constrained minimum of f, whatever the weights."""

    def __init__(self, f: Objective, here: KKT, weights: Vector) -> None:
        self.f, self.variables, self.epsilon = f, f.variables, f.epsilon
        self._constraints, self._weights = here.constraints, weights

    def value(self, p: Vector) -> float:
        return self.f.value(p) + dot(self._weights, np.abs(self._violation(p)))

    def gradient(self, p: Vector) -> Vector:
        slopes = self._weights * np.sign(self._violation(p))
        return np.asarray(self.f.gradient(p) + slopes[slopes != 0].dot(self._constraints.jacobian(p)[slopes != 0]))

    def hessian(self, p: Vector) -> Vector:
        return self.f.hessian(p) + self._constraints.hessian(p, self._weights * np.sign(self._violation(p)))

    def _violation(self, p: Vector) -> Vector:
        return self._constraints.violation(self._constraints.value(p))


def kink_minimum(here: KKT, around: Surroundings, reach: Vector) -> ConstrainedFinding | None:
    """The lowest point beside the run, if a slope jumps within `reach` and f rises in every feasible direction."""
    f, p, lengths = around.f, around.p, around.lengths

    def slopes(share: float) -> Vector:
        q = p + share * reach * generic_direction(len(p))
        return np.vstack([f.gradient(q), here.constraints.jacobian(q)[here.active]]) * lengths

    near, far = (np.abs(slopes(share) - slopes(-share)).sum(axis=1) for share in (10, 1000))
    sizes = np.array([norm(row) for row in np.fmax(np.abs(slopes(10)), np.abs(slopes(-10)))])
    if not (finite(sizes) and sizes.all() and (near > np.maximum(0.5 * far, 1e-4 * sizes)).any()):
        return None
    weights = np.zeros(len(here.c))
    weights[here.active] = STEEPER * sizes[0] / sizes[1:]
    nearby = Surroundings(ExactPenalty(f, here, weights), p, around.start, around.covered, around.change)
    nearby.lengths = lengths
    found = lowest_point(nearby, p)
    if found is None or found.kind != "minimum" or in_pit(around, found.point):
        return None
    there = kkt_at(here.constraints, found.point, here.g, MARGIN * found.error)
    return None if there.violated.any() else ConstrainedFinding("minimum", found.point, found.error, kink=True)
