"""The plane on which a path in many dimensions is recorded."""

import math
from dataclasses import dataclass

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import Array, Matrix, Vector, dot, norm
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.truncation import truncated

# Up to here a run keeps its whole points.
WHOLE_DIMENSIONS = 10
AIMING_PRODUCTS = 30
AXIS_NAMES = Text("along Newton's first step"), Text("across it")


@dataclass(frozen=True)
class Plane:
    """The rows of `basis` are the two axes. They are orthonormal, so lengths and angles in the plane are true."""

    origin: Vector
    basis: Matrix
    names: tuple[Text, Text]

    def project(self, points: Array) -> Array:
        """The two coordinates of a point, or of each row."""
        return (points - self.origin) @ self.basis.T

    def lift(self, coordinates: Array) -> Array:
        """The point of the plane with these coordinates, or one for each row."""
        return self.origin + coordinates @ self.basis


def plane_for(f: Objective, start: Vector) -> Plane | None:
    """The plane through the start that holds the gradient and Newton's step, or None in few dimensions.

    It shows the valley: straight downhill is one way, and the model's bottom another. It depends on no
    method, so all runs of a scene share it.
    """
    if len(start) <= WHOLE_DIMENSIONS:
        return None
    with np.errstate(all="ignore"):
        g = f.gradient(start)
        newton = truncated(inner_cg, f.multiplier(start), g, AIMING_PRODUCTS, 1e-3).s
        return Plane(start, orthonormal_pair([newton, -g]), AXIS_NAMES)


def orthonormal_pair(directions: list[Vector]) -> Matrix:
    """Axes for the plane of two directions. Fixed ones stand in for any that is missing, as at a stationary start."""
    size = len(directions[0])
    candidates = [*directions, generic_direction(size), *np.eye(2, size)]
    first = _first_across(np.zeros(size), candidates)
    return np.array([first, _first_across(first, candidates[1:])])


def _first_across(axis: Vector, candidates: list[Vector]) -> Vector:
    """The unit vector at right angles to `axis` from the first candidate that has such a part."""
    parts = ((d - dot(d, axis) * axis, norm(d)) for d in candidates)
    return next(part / norm(part) for part, length in parts if 1e-6 * length < norm(part) < math.inf)
