"""f along some constraints, as a function of the coordinates that they leave free.

The tests for a point without constraints then apply to it as they are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.objective import Objective, Work
from thalweg.core.vector import Matrix, Vector, finite, peak, same
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.curvature import Curvature

# What is below this many times the precision, as a share of the terms that it is the sum of, is rounding.
CANCELLED = 16
# Towards a cusp each of Newton's steps gains only a fixed factor.
MOST_STEPS = 120
SLOW_STEPS = 6


class Frame(NamedTuple):
    """At p, the columns of `tangents` keep the constraints as they are, and each of `normals` raises one by 1.

    `slope_terms` are the sizes of what cancels in g + Jᵀλ.
    """

    p: Vector
    g: Vector
    tangents: Matrix
    normals: Matrix
    multipliers: Vector
    slope_terms: Vector


class Eliminated(Objective):
    """Each of the `rows`, those of the `wanted` constraints that are independent, is solved for one coordinate."""

    def __init__(
        self, f: Objective, constraints: Constraints, wanted: Sequence[int], p: Vector, J: Matrix, lengths: Vector
    ) -> None:
        self.f, self.edges, self.epsilon, self._lengths = f, constraints, f.epsilon, lengths
        self.rows, self.solved = _pivots(J * lengths, wanted)
        self.free = [j for j in range(len(p)) if j not in self.solved]
        self.variables = [f.variables[j] for j in self.free]
        self._is_straight = bool(constraints.linear[self.rows].all())
        self._straight = self._bases(J) if self._is_straight else None
        # Whether solving was as slow as it is where the normals are dependent.
        self.is_cusp = False
        self._origin = self._last = self.frame_at(p)
        self._last_asked: Vector | None = None

    @property
    def work(self) -> Work:
        return Work(*(10 * self.f.work.gradient,) * 2)

    def value(self, p: Vector) -> float:
        return self.f.value(self.frame(p).p)

    def gradient(self, p: Vector) -> Vector:
        frame = self.frame(p)
        return self._cleaned(frame.g.dot(frame.tangents), frame.slope_terms.dot(np.abs(frame.tangents)))

    def hessian(self, p: Vector) -> Matrix:
        frame = self.frame(p)
        (H, terms), Z = self.curvature(frame), frame.tangents
        return self._cleaned(Z.T.dot(H).dot(Z), np.abs(Z).T.dot(terms).dot(np.abs(Z)))

    def hidden_step(self, p: Vector) -> Vector:
        """The longest Newton's step of a slope that `gradient` would take for rounding."""
        frame = self.frame(p)
        slopes = np.diag(CANCELLED * self.epsilon * frame.slope_terms.dot(np.abs(frame.tangents)))
        return np.asarray(np.abs(Curvature(self.hessian(p), self.epsilon).newton_step(slopes)).sum(axis=0))

    def curvature(self, frame: Frame) -> tuple[Matrix, Matrix]:
        """∇²L, and the sizes of its terms."""
        own, added = self.f.hessian(frame.p), self.edges.hessian(frame.p, frame.multipliers)
        return own + added, np.abs(own) + np.abs(added)

    def frame(self, free: Vector) -> Frame:
        """On the constraints, where the free coordinates are these."""
        if self._last_asked is None or not same(free, self._last_asked):
            origin = self._origin
            guess = origin.p + origin.tangents.dot(free - origin.p[self.free])
            guess[self.free] = free
            self._last, self._last_asked = self.frame_at(self.solve(guess)), free
        return self._last

    def frame_at(self, p: Vector) -> Frame:
        g, J = self.f.gradient(p), self.edges.jacobian(p)
        tangents, normals = self._straight or self._bases(J)
        multipliers = np.zeros(len(J))
        multipliers[self.rows] = own = -g.dot(normals)
        return Frame(p, g, tangents, normals, multipliers, np.abs(g) + np.abs(own).dot(np.abs(J[self.rows])))

    def solve(self, p: Vector) -> Vector:
        """Newton's method in the solved coordinates, until only rounding is left. NaN if it fails."""
        last, slow = math.inf, 0
        for _ in range(MOST_STEPS):
            if not (c := self.edges.value(p)[self.rows]).any():
                return p
            step = (self._straight or self._bases(self.edges.jacobian(p)))[1].dot(c)
            size = peak(np.abs(step) / (self.epsilon * (np.abs(p) + self._lengths)))
            if not size < 0.9 * last:
                return p if last < 1e6 else p * math.nan
            p, slow = p - step, slow + 1 if 0.3 * last < size and size < 1e12 else 0
            self.is_cusp |= slow >= SLOW_STEPS
            if size <= 1:
                return np.asarray(p)
            last = size
        return p * math.nan

    def error(self, frame: Frame, free_error: Vector) -> Vector:
        """The doubt in each coordinate. Solving again from either side shows the rounding of the constraints."""
        p = frame.p
        last_digit, nudge = self.epsilon * np.abs(p), np.zeros(len(p))
        last_digit[self.solved] += self.epsilon * self._lengths[self.solved]
        nudge[self.solved] = 1e7 * (last_digit * generic_direction(len(p)))[self.solved]
        scatter = np.fmax(np.abs(self.solve(p + nudge) - p), np.abs(self.solve(p - nudge) - p))
        terms = np.abs(self.edges.jacobian(p)[self.rows]).dot(last_digit)
        solved = last_digit if self.is_cusp else np.abs(frame.normals).dot(terms)
        return np.asarray(np.fmax(solved, 2 * scatter) + np.abs(frame.tangents).dot(free_error))

    def _bases(self, J: Matrix) -> tuple[Matrix, Matrix]:
        J = J[self.rows]
        normals = np.zeros(J.T.shape)
        try:
            square = J[:, self.solved]
            normals[self.solved] = 1 / square if len(square) == 1 else np.linalg.inv(square)
        except np.linalg.LinAlgError:
            normals[:] = math.nan
        return np.eye(len(normals))[:, self.free] - normals.dot(J[:, self.free]), normals

    def _cleaned(self, sums: Matrix, terms: Matrix) -> Matrix:
        return np.where(np.abs(sums) < CANCELLED * self.epsilon * terms, 0.0, sums)


def _pivots(J: Matrix, wanted: Sequence[int]) -> tuple[list[int], list[int]]:
    """Gaussian elimination, row by row. A row that cancels to rounding depends on those before it."""
    rows, columns, terms = [], [], np.abs(J)
    for i in wanted:
        sizes = np.abs(J[i]) * (np.abs(J[i]) > 1e-13 * terms[i])
        if finite(sizes) and sizes.any():
            j = int(sizes.argmax())
            rows.append(i)
            columns.append(j)
            removed = np.outer(J[:, j] / J[i, j], J[i])
            J, terms = J - removed, terms + np.abs(removed)
    return rows, columns
