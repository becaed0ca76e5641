"""A search that weighs f against the violation of the constraints."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import EPSILON, Matrix, Vector, dot, finite, norm
from thalweg.numerics.constrained.changed import curvature_at, violation_of
from thalweg.numerics.constrained.descent import SHORT, Move, descend, noise_of, until_settled
from thalweg.numerics.constrained.units import Units, units_at
from thalweg.numerics.line import USUAL, rounding

NOTHING_FEASIBLE = Text("it found no point nearby that comes closer to meeting the constraints")
NO_LOWER_MERIT = Text("the line search found no better point")
# From outside, a search that keeps less of its step than this shows that the linearisations mislead.
CRAWL = 1e-3


class Expansion(NamedTuple):
    """f and the constraints about p. H is the Hessian of the Lagrangian."""

    p: Vector
    g: Vector
    H: Matrix
    c: Vector
    J: Matrix

    @classmethod
    def at(
        cls, f: Objective, constraints: Constraints, p: Vector, multipliers: Vector, H: Matrix | None = None
    ) -> "Expansion":
        g, c, J = gradient_at(f, p), constraints.value(p), jacobian_at(constraints, p)
        H = (f.hessian(p) if H is None else H) + curvature_at(constraints, p, multipliers)
        # x^1.5 has a slope at 0 but no curvature. The search guards a step that does without.
        return cls(p, g, H if finite(H) else np.where(np.isfinite(H), H, 0), c, J)


def gradient_at(f: Objective, p: Vector) -> Vector:
    if not finite(g := f.gradient(p)):
        raise NoDerivative(Text("the gradient has no value"))
    return g


def into_domain(f: Objective, constraints: Constraints, p: Vector) -> Iterator[Move]:
    """Newton's steps away from the edges, for a start at which f has no gradient, as √x has none at 0."""
    if finite(f.gradient(p)):
        return
    lengths, sizes, _ = units_at(constraints, p)
    for move in until_settled(descend(violation_of(f, constraints, p, sizes, 0.01), p, lengths), lengths):
        yield move
        if finite(f.gradient(move.point)):
            return


def jacobian_at(constraints: Constraints, p: Vector) -> Matrix:
    """An inequality with room to spare can do without its gradient, as √(x² + y²) ≤ 1 must at its centre."""
    J = constraints.jacobian(p)
    if finite(J):
        return J
    lacking = np.asarray(~np.isfinite(J).all(axis=1))
    for i in np.flatnonzero(lacking & (constraints.equality | ~(constraints.value(p) < 0))).tolist():
        raise NoDerivative(Text("{constraint} has no gradient", constraint=constraints.names[i]))
    return np.where(lacking[:, None], 0, J)


class Search(NamedTuple):
    """The share t of a step that was kept, or 0. Each trial is a t with its point and its merit."""

    t: float
    point: Vector
    merit: float
    trials: list[tuple[float, Vector, float]]
    corrected: bool = False


class Merit:
    """The weights w of f + Σwᵢ|v(cᵢ)|, and what to do when no step along the linearised constraints lowers that."""

    def __init__(self, f: Objective, constraints: Constraints, units: Units) -> None:
        self.f, self.constraints, self.units = f, constraints, units
        self.weights = np.zeros(len(constraints))
        self._curved, self._restored = not constraints.linear.all(), math.inf

    def slope(self, here: Expansion, multipliers: Vector, slope: float, gaps: Vector) -> float:
        """Set the weights for a step that closes these `gaps`, and add their part to its `slope`.

        They stay above the multipliers, which makes the constrained minimum a minimum of the merit, and come down
        by halves (Powell, 1978). None is 0, or a step could break an inactive constraint at no cost.
        """
        least = np.maximum(1.5 * np.abs(multipliers), norm(here.g * self.units.lengths) / 10 / self.units.sizes)
        self.weights = np.maximum(least, (self.weights + least) / 2)
        if 0 < (gain := dot(self.weights, gaps)) < 1.5 * slope and self.outside(here):
            self.weights, gain = self.weights * (1.5 * slope / gain), 1.5 * slope
        return slope - gain

    def search(
        self,
        here: Expansion,
        s: Vector,
        slope: float,
        merit: Callable[[Vector, float], float],
        correct: Callable[[Vector], Vector],
        t: float = 1.0,
    ) -> Search:
        """Halve t until the merit falls enough. Along a curved edge even a good step raises it (Maratos's effect),
        so a trial that fails is first tried again, `correct`ed back towards the edges."""
        p, lengths, length = here.p, self.units.lengths, norm(s / self.units.lengths)
        start, trials = merit(p, 0.0), list[tuple[float, Vector, float]]()
        noise = noise_of(start, p, here.g, here.H, length, self.f.epsilon)
        if length <= SHORT:
            noise += rounding(dot(self.weights, np.abs(here.J).dot(np.abs(p) + lengths)), EPSILON)
        while length < math.inf and t * length > EPSILON**2 and len(trials) < 100:
            point, enough = p + t * s, start + USUAL.c1 * t * min(slope, 0) + noise
            trials.append((t, point, value := merit(point, t)))
            # The next step needs a gradient, which √x lacks on the edge x = 0.
            if value <= enough and finite(self.f.gradient(point)):
                return Search(t if t == trials[0][0] or value < start else 0.0, point, start, trials)
            if self._curved and enough < value < math.inf:
                back = correct(self.constraints.value(point) - here.c - t * here.J.dot(s))
                if norm(back / lengths) < t * length and (value := merit(point := point + back, t)) <= enough:
                    return Search(t, point, start, [*trials, (t, point, value)], corrected=True)
            t /= 2
        return Search(0.0, p, start, trials)

    def outside(self, here: Expansion) -> bool:
        """Whether the point breaks a constraint by far more than rounding."""
        blur = 1e-12 * (np.abs(here.J).dot(np.abs(here.p) + self.units.lengths))
        return bool(np.count_nonzero(np.abs(self.constraints.violation(here.c)) > blur))

    def restore(self, p: Vector) -> Iterator[Move]:
        """Newton's steps on the violation alone, until it is far below where any earlier call left it."""
        violation = violation_of(self.f, self.constraints, p, self.units.sizes)
        self.weights = 0 * self.weights
        value = first = violation.value(p)
        goal = max(min(first, self._restored) / 100, 1e-24)
        for move in _descend_or_probe(violation, p, self.units.lengths):
            yield move
            before, value = value, violation.value(move.point)
            if value <= goal:
                self._restored = value
                return
            if before - value <= 1e-12 * value:
                break
        raise Stuck(NOTHING_FEASIBLE)


def _descend_or_probe(violation: Objective, p: Vector, lengths: Vector) -> Iterator[Move]:
    """Where the violation has neither slope nor curvature, as that of xyz = 1 at 0, a step is tried blindly."""
    if not (violation.gradient(p).any() or violation.hessian(p).any()):
        ways = lengths * np.where(np.tri(len(p) + 1, len(p), -1, bool), -1.0, 1.0)
        if (s := next((s for s in ways if violation.value(p + s) < violation.value(p)), None)) is not None:
            yield Move(p, s, 1.0, p := p + s, repaired=True)
    yield from descend(violation, p, lengths)
