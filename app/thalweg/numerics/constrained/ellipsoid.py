"""Convex quadratic constraints, such as a disc, whose farthest point in a direction has a formula."""

import math

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.vector import Matrix, Vector, dot, finite, norm


class Ellipsoid:
    """(s − centre)ᵀ shape⁻¹ (s − centre) ≤ 1, which is the constraint at `index`."""

    def __init__(self, index: int, centre: Vector, shape: Matrix) -> None:
        self.index, self.centre, self.shape = index, centre, shape
        is_ball = np.array_equal(shape, shape[0, 0] * np.eye(len(shape)))
        self._radius = math.sqrt(shape[0, 0]) if is_ball else None

    def lowest(self, d: Vector) -> Vector:
        """The point with the least dᵀs."""
        way: Vector = self.shape.dot(d)
        return self.centre - way / math.sqrt(dot(d, way))

    def nearest(self, q: Vector) -> Vector | None:
        """None if q is inside, or if this is no ball."""
        way = q - self.centre
        if self._radius is None or not (distance := norm(way)) > self._radius:
            return None
        return self.centre + way * (self._radius / distance)


def convex_quadratics(constraints: Constraints, p: Vector) -> tuple[bool, list[Ellipsoid]]:
    """Whether every curved constraint is a convex quadratic inequality, and those that are ellipsoids."""
    is_convex, found = True, []
    for i in np.flatnonzero(~constraints.linear).tolist():
        H = constraints.hessian(p, np.eye(len(constraints))[i])
        scale = np.sqrt(np.abs(H.diagonal())) + (H.diagonal() == 0)
        is_known = constraints.quadratic[i] and not constraints.equality[i] and finite(H)
        least = np.linalg.eigvalsh(H / scale / scale[:, None])[0] if is_known else -1
        is_convex &= bool(least >= 0)
        if least > 1e-6:
            inverse, centre = np.linalg.inv(H), p
            for _ in range(2):  # The second step removes the rounding of a far p.
                centre = centre - inverse.dot(constraints.jacobian(centre)[i])
            if finite(shape := -2 * constraints.value(centre)[i] * inverse) and shape.diagonal().min() > 0:
                found.append(Ellipsoid(i, centre, shape))
    return is_convex, found
