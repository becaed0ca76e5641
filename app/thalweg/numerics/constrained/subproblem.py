"""The quadratic programme that sequential quadratic programming solves at each point."""

from typing import NamedTuple

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.errors import Stuck
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot, norm
from thalweg.numerics.constrained.descent import next_radius
from thalweg.numerics.constrained.merit import Expansion, jacobian_at
from thalweg.numerics.constrained.polyhedron import Polyhedron
from thalweg.numerics.constrained.quadratic_programme import NEGLIGIBLE, Pivot, lowest_in, stationary_on


class Proposal(NamedTuple):
    """s minimises gᵀs + ½sᵀBs on the linearised constraints. B is ∇²L unless it was `repaired`."""

    s: Vector
    multipliers: Vector
    working: list[int]
    B: Matrix
    repaired: bool
    region: Polyhedron


class Subproblems:
    """One after another. Each begins with the working set of the last, which near the answer is right."""

    def __init__(self, constraints: Constraints, lengths: Vector) -> None:
        self.constraints, self.lengths, self._areas = constraints, lengths, np.outer(lengths, lengths)
        self._working: list[int] = np.flatnonzero(constraints.equality).tolist()
        self._radius = 1.0

    def plain(self, here: Expansion) -> Proposal:
        """With ∇²L as it is. Where that has no lowest point, this is Newton's step on the KKT equations."""
        g, H, region = self._scaled(here)
        found = stationary_on(g, H, region, self._working)
        if found is None:
            if (start := region.nearest()) is None:
                raise Stuck(Text("the linearised constraints contradict each other"))
            found = lowest_in(g, H, region, *start) or stationary_on(g, H, region, self._working, lowest=False)
        if found is None:
            raise Stuck(Text("the model has no lowest point on the linearised constraints"))
        return self._proposal(found, here.H, False, region)

    def convex(self, here: Expansion) -> Proposal | None:
        """With ∇²L made convex if need be. None if the linearised constraints contradict each other."""
        g, H, region = self._scaled(here)
        found = stationary_on(g, H, region, self._working)
        if found and (dot(found.x, H.dot(found.x)) >= 0 or dot(g, found.x) <= 0 or norm(found.x) < 1e-3):
            return self._proposal(found, here.H, False, region)
        if (start := region.nearest()) is None:
            return None
        bends, axes = np.linalg.eigh(H)
        flat = NEGLIGIBLE * bends[-1]
        found = lowest_in(g, H, region, *start) if bends[0] >= -flat else None
        # Where the model is straight, nothing in it says how far a curved edge can be trusted.
        if found and (bends[0] > flat or self.constraints.linear.all() or norm(found.x) <= self._radius):
            return self._proposal(found, here.H, False, region)
        # Mirror what curves down, and bend what is straight enough to end the step within the radius.
        bends = np.maximum(np.abs(bends), max(norm(g) / self._radius, 100 * NEGLIGIBLE * np.abs(bends).max()) or 1.0)
        B = (axes * bends).dot(axes.T)
        found = lowest_in(g, B, region, *start)
        return found and self._proposal(found, B / self._areas, True, region)

    def learn(self, proposal: Proposal, t: float) -> None:
        """From the share t of the step that the line search kept."""
        if proposal.repaired:
            self._radius = max(
                next_radius(self._radius, t, norm(proposal.s / self.lengths)), 4 * self._radius * (t == 1)
            )

    def correction(self, proposal: Proposal, errors: Vector) -> Vector:
        """The shortest step that undoes these errors of the linearisations, on the working set."""
        region, working = proposal.region, proposal.working
        return np.asarray(-region.face(working).inverse.dot((errors / region.sizes)[working]) * self.lengths)

    def _scaled(self, here: Expansion) -> tuple[Vector, Matrix, Polyhedron]:
        region = Polyhedron(here.p, here.c, here.J, self.constraints.equality, self.lengths)
        return here.g * self.lengths, here.H * self._areas, region

    def _proposal(self, found: Pivot, B: Matrix, repaired: bool, region: Polyhedron) -> Proposal:
        assert found.multipliers is not None
        self._working = found.working
        return Proposal(found.x * self.lengths, found.multipliers, found.working, B, repaired, region)


def least_squares_multipliers(constraints: Constraints, p: Vector, g: Vector) -> Vector:
    """The λ that best cancels g, from the constraints that are active or broken. No inequality's is negative."""
    region = Polyhedron(p, constraints.value(p), jacobian_at(constraints, p), constraints.equality, np.ones(len(p)))
    working = np.flatnonzero(constraints.equality | (region.b <= region.blur)).tolist()
    multipliers = np.zeros(len(constraints))
    multipliers[working] = -g.dot(region.face(working).inverse)
    return constraints.violation(multipliers / region.sizes)
