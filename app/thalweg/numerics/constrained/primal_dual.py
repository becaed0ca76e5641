"""Newton's step on the perturbed KKT equations. Nocedal and Wright, section 19.3."""

import numpy as np
from numpy.typing import NDArray

from thalweg.core.constraints import Constraints
from thalweg.core.errors import Stuck
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, finite
from thalweg.numerics.constrained.descent import newton_step
from thalweg.numerics.constrained.merit import Expansion
from thalweg.numerics.constrained.polyhedron import Polyhedron
from thalweg.numerics.constrained.units import Units

# The share of the way to 0 that a slack or a multiplier may go in one step.
TO_THE_EDGE = 0.995
# The edges' curvature over f's slope, both in lengths.
STIFF = 1e10


def first_slacks(constraints: Constraints, p: Vector, units: Units, mu: float) -> tuple[Vector, Vector]:
    """The slacks, and the multipliers that go with them. A constraint with room to spare starts out exact."""
    inequality = ~constraints.equality
    c, sizes = constraints.value(p)[inequality], units.sizes[inequality]
    slacks = np.where(c < -1e-4 * sizes, -c, np.maximum(c, sizes / 10))
    multipliers = np.zeros(len(constraints))
    multipliers[inequality] = mu / slacks
    return slacks, multipliers


def share_inside(values: Vector, step: Vector) -> float:
    """The largest t ≤ 1 that leaves positive `values` safely so."""
    return TO_THE_EDGE / max([TO_THE_EDGE, *(-step / values).tolist()])


class PrimalDual:
    """The step s of the point, that of the slacks, and the multipliers that it would `aim` for.

    The slacks and their multipliers are eliminated. What is left is a model of p alone, whose curvature gains λᵢ/zᵢ
    across each edge, and which is minimised along the linearised equalities.
    """

    def __init__(
        self,
        here: Expansion,
        inequality: NDArray[np.bool_],
        slacks: Vector,
        multipliers: Vector,
        mu: float,
        lengths: Vector,
        radius: float,
    ) -> None:
        self.here, self.inequality, self.slacks, self.multipliers, self.mu = here, inequality, slacks, multipliers, mu
        self._lengths, self._radius = lengths, radius
        J, self._stiffness = here.J[inequality], multipliers[inequality] / slacks
        self._J, self._H = J, here.H + (J.T * self._stiffness).dot(J)
        if not finite(self._H):
            raise Stuck(Text("the next step divides by zero or overflows"))
        self._is_stiff = dot(self._H.diagonal(), lengths**2) > STIFF * dot(np.abs(here.g), lengths)
        self._region, equality = None, ~inequality
        if len(slacks) < len(inequality):
            self._region = Polyhedron(here.p, here.c[equality], here.J[equality], equality[equality], lengths)
            self._face = self._region.face(list(range(len(self._region.b))))
        gaps = here.c[inequality] + slacks
        g = here.g + (mu / slacks + self._stiffness * gaps).dot(J)
        self.s, self.repaired = self._solve(g, here.c)
        self.slack_step = -gaps - J.dot(self.s)
        self.aim, self.contradicts = np.zeros(len(inequality)), False
        self.aim[inequality] = mu / slacks - self._stiffness * self.slack_step
        if region := self._region:
            self.aim[equality] = -((g + self._H.dot(self.s)) * lengths).dot(self._face.inverse) / region.sizes
            self.contradicts = bool((region.excess(self.s / lengths) > 1e-3 * np.abs(region.b).max()).any())

    def _solve(self, g: Vector, c: Vector) -> tuple[Vector, bool]:
        if self._region is None:
            if not self._is_stiff:
                return newton_step(g, self._H, self._lengths, self._radius)
            across, Z = 0 * g, np.diag(self._lengths)
        else:
            across = self._face.inverse.dot(-c[~self.inequality] / self._region.sizes) * self._lengths
            Z = self._face.tangents * self._lengths[:, None]
        if not Z.size:
            return across, False
        # The edges' curvature gets axes of its own, or it would round away that of L along them.
        _, roots, axes = np.linalg.svd(np.sqrt(self._stiffness)[:, None] * self._J.dot(Z))
        Z = Z.dot(axes.T)
        H = Z.T.dot(self.here.H).dot(Z)
        H[np.diag_indices(len(roots))] += roots**2
        g = (g + self._H.dot(across)).dot(Z)
        along, repaired = newton_step(g, H, np.ones(len(g)), self._radius)
        return across + Z.dot(along), repaired

    def correction(self, errors: Vector) -> Vector:
        """The step that undoes these errors of the linearisations."""
        return self._solve((self._stiffness * errors[self.inequality]).dot(self._J), errors)[0]

    def gaps(self, c: Vector, slacks: Vector) -> Vector:
        """|c + z|, where an equality has no slack."""
        gaps = c.copy()
        gaps[self.inequality] += slacks
        return np.abs(gaps)

    def slacks_at(self, c: Vector, t: float, weights: Vector) -> Vector:
        """After t of the step. Each is then moved to the room that its constraint really has, if the merit gains."""
        stepped = np.minimum(self.slacks + t * self.slack_step, self.mu / weights[self.inequality])
        return np.asarray(np.maximum(stepped, -c[self.inequality]))

    def multipliers_after(self, t: float, slacks: Vector) -> Vector:
        """Those of inequalities take their own share of the step, and stay within a wide factor of μ/z."""
        step, central = self.aim - self.multipliers, self.mu / slacks
        own, own_step = self.multipliers[self.inequality], step[self.inequality]
        multipliers = self.multipliers + t * step
        own = own + share_inside(own, own_step) * own_step
        multipliers[self.inequality] = np.minimum(np.maximum(own, central / 1e10), central * 1e10)
        return multipliers
