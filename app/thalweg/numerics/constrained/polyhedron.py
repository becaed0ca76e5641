"""Linear constraints on a step, and the shortest step that meets them."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import EPSILON, Matrix, Vector, dot, norm

# The sine of the angle below which a normal counts as a combination of others.
DEPENDENT = 1e-10


class Face:
    """Some constraints held as equalities. Their normals, the rows of A, may depend on each other."""

    def __init__(self, A: Matrix) -> None:
        if len(A) < 2:
            self._normals = A if A.any() else A[:0]
            self.inverse = A.T  # Rows have length 1 or 0.
        else:
            U, sigma, V = np.linalg.svd(A, full_matrices=False)
            rank = np.count_nonzero(sigma > DEPENDENT / 100)
            self._normals = V[:rank]
            self.inverse = (V[:rank].T / sigma[:rank]) @ U.T[:rank]

    @cached_property
    def tangents(self) -> Matrix:
        """Orthonormal columns Z with AZ = 0."""
        rank, n = self._normals.shape
        if rank in (0, n):
            return np.eye(n)[:, rank:]
        return np.asarray(np.linalg.svd(self._normals)[2][rank:].T)

    def along(self, d: Vector) -> Vector:
        """The part of d that keeps to the face."""
        return np.asarray(d - self._normals.dot(d).dot(self._normals))


class Polyhedron:
    """c + Js ≤ 0 about the point p, as Ax ≤ b with x = s / `lengths` and rows of length 1."""

    def __init__(self, p: Vector, c: Vector, J: Matrix, equality: NDArray[np.bool_], lengths: Vector) -> None:
        scaled = J * lengths
        sizes = np.hypot.reduce(scaled, axis=1, initial=0)
        self.sizes = np.where(sizes > 0, sizes, np.abs(c) + (c == 0))
        self.A, self.b, self.equality = scaled / self.sizes[:, None], -c / self.sizes, equality
        self.inequality = ~equality
        # By how much rounding may have moved each edge.
        self.blur = 16 * EPSILON * (np.abs(self.A).dot(np.abs(p) / lengths) + np.abs(self.b))

    def face(self, working: list[int]) -> Face:
        return Face(self.A.take(working, axis=0))

    def excess(self, x: Vector) -> Vector:
        """How far x is outside each constraint, beyond rounding. Negative inside."""
        gaps = self.A.dot(x) - self.b
        return np.asarray(np.where(self.equality, np.abs(gaps), gaps) - (self.blur + 16 * EPSILON * norm(x)))

    def contains(self, x: Vector) -> bool:
        return not np.count_nonzero(self.excess(x) > 0)

    def onto(self, face: Face, working: list[int], x: Vector) -> Vector:
        """The nearest point to x on a face."""
        return np.asarray(x + face.inverse.dot((self.b - self.A.dot(x)).take(working)))

    def independent(self, candidates: Iterable[int]) -> list[int]:
        """The equalities and then the candidates, less each whose normal is a combination of earlier ones."""
        kept: list[int] = []
        for i in dict.fromkeys([*np.flatnonzero(self.equality).tolist(), *candidates]):
            if norm(self.face(kept).along(self.A[i])) > DEPENDENT:
                kept.append(i)
        return kept

    def nearest(self) -> tuple[Vector, list[int]] | None:
        """The feasible x nearest to 0 and the constraints that hold it, or None if they contradict each other.

        Goldfarb and Idnani's dual method (1983): take in the most violated constraint, and let go of any whose
        multiplier falls to 0 on the way. It needs no feasible start, and its working set stays independent.
        """
        x, multipliers = np.zeros(self.A.shape[1]), np.zeros(len(self.b))
        working: list[int] = []
        forgiven: list[int] = []
        face = self.face(working)
        for _ in range(20 * len(self.b)):
            excess = self.excess(x)
            excess[working + forgiven] = 0
            if not excess[i := int(excess.argmax())] > 0:
                break
            gap = dot(self.A[i], x) - self.b[i]
            a, gap = math.copysign(1, gap) * self.A[i], abs(gap)
            while i not in working:
                z, shares = face.along(a), a.dot(face.inverse)
                whole = gap / dot(z, z) if norm(z) > DEPENDENT else math.inf
                # Met but for rounding, as when a constraint is given twice.
                if whole == math.inf and gap <= 1e3 * (self.blur[i] + EPSILON * (1 + norm(x))):
                    forgiven.append(i)
                    break
                pairs = zip(working, shares.tolist(), strict=True)
                limits = [(multipliers[k] / share, k) for k, share in pairs if share > DEPENDENT and self.inequality[k]]
                t, leaving = min([(whole, -1), *limits])
                if not t < math.inf:
                    return None
                x, gap = x - t * z, gap - t * dot(z, z)
                multipliers[working] -= t * shares
                multipliers[i] += t
                working = [*working, i] if leaving < 0 else [k for k in working if k != leaving]
                face = self.face(working)
        return self.onto(face, working, x), working
