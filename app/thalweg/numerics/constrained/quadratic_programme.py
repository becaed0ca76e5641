"""The least gᵀx + ½xᵀHx on a polyhedron. Nocedal and Wright, chapter 16. H may be singular, or 0."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Matrix, Vector, dot, norm
from thalweg.numerics.constrained.polyhedron import DEPENDENT, Face, Polyhedron

# A curvature, slope or multiplier below this share of the largest is taken for rounding.
NEGLIGIBLE = 1e-13


class Pivot(NamedTuple):
    """One iteration, which ends at x with this `working` set.

    It moves by t·d, perhaps until a constraint is `added`. t is infinite where nothing ends the fall, and x is then
    where the ray begins. Or else it finds `multipliers`, and a constraint is `dropped` unless x is the answer.
    """

    x: Vector
    working: list[int]
    d: Vector | None = None
    t: float = 0.0
    added: int | None = None
    multipliers: Vector | None = None
    dropped: int | None = None


def pivots(g: Vector, H: Matrix, region: Polyhedron, x: Vector, working: list[int]) -> Iterator[Pivot]:
    """The primal active-set method (algorithm 16.3), from a feasible x. If H curves down, its minimum is local."""
    at_bottom = degenerate = False
    face, steepest = region.face(working), float(np.abs(H).max())
    for _ in range(100 + 50 * len(region.b)):
        slope, noise = g + H.dot(x), NEGLIGIBLE * (norm(g) + steepest * norm(x))
        d, longest = (None, 0.0) if at_bottom else _direction(slope, H, face, noise, NEGLIGIBLE * steepest)
        if d is not None:
            t, added = _first_edge(region, x, d, longest)
            if t == math.inf:
                yield Pivot(x, working, d, t)
                return
            if added is not None:
                working = [*working, added]
                face = region.face(working)
            x, at_bottom, degenerate = region.onto(face, working, x + t * d) if t else x, added is None, t == 0
            yield Pivot(x, working, d, t, added)
            continue
        multipliers = _multipliers(region, face, working, slope)
        wrong = np.flatnonzero(region.inequality & (multipliers * region.sizes < -10 * noise)).tolist()
        if not wrong:
            yield Pivot(x, working, multipliers=multipliers)
            return
        # Bland's rule, the first in order, cannot cycle where more edges meet than there are coordinates.
        dropped = wrong[0 if degenerate else multipliers[wrong].argmin()]
        working, at_bottom = [i for i in working if i != dropped], False
        face = region.face(working)
        yield Pivot(x, working, multipliers=multipliers, dropped=dropped)


def lowest_in(g: Vector, H: Matrix, region: Polyhedron, x: Vector, working: list[int]) -> Pivot | None:
    """The last of the `pivots`, or None if the model falls without bound."""
    *_, last = pivots(g, H, region, x, region.independent(working))
    return None if last.multipliers is None else last


def stationary_on(g: Vector, H: Matrix, region: Polyhedron, working: list[int], lowest: bool = True) -> Pivot | None:
    """The answer in one solve, if `working` is the right guess. Unless it must be `lowest`, it may be a maximum."""
    face = region.face(working)
    x, Z = face.inverse.dot(region.b.take(working)), face.tangents
    if Z.size:
        bends, axes = np.linalg.eigh(Z.T.dot(H).dot(Z))
        if not (bends[0] if lowest else np.abs(bends).min()) > NEGLIGIBLE * np.abs(H).max():
            return None
        axes = Z.dot(axes)
        x = x - axes.dot((g + H.dot(x)).dot(axes) / bends)
    x = region.onto(face, working, x)
    multipliers = _multipliers(region, face, working, g + H.dot(x))
    if np.count_nonzero(multipliers[region.inequality] < 0) or not region.contains(x):
        return None
    return Pivot(x, working, multipliers=multipliers)


def _multipliers(region: Polyhedron, face: Face, working: list[int], slope: Vector) -> Vector:
    """For the constraints as they were given, before their rows were scaled."""
    multipliers = np.zeros(len(region.b))
    multipliers[working] = -slope.dot(face.inverse)
    return np.asarray(multipliers / region.sizes)


def _direction(slope: Vector, H: Matrix, face: Face, noise: float, flat: float) -> tuple[Vector | None, float]:
    """The way down along a face, and the multiple of it at which the fall ends. None at the bottom."""
    Z = face.tangents
    if not Z.size:
        return None, 0.0
    bends, axes = np.linalg.eigh(Z.T.dot(H).dot(Z))
    axes = Z.dot(axes)
    pulls = -slope.dot(axes)
    if bends[0] < -flat:
        return math.copysign(1, pulls[0]) * axes[:, 0], math.inf
    straight = bends <= flat
    if (pull := norm(pulls[straight])) > noise:
        return axes.dot(pulls * straight) / pull, math.inf
    return axes.dot(pulls / np.where(straight, math.inf, bends)) if norm(pulls) > noise else None, 1.0


def _first_edge(region: Polyhedron, x: Vector, d: Vector, longest: float) -> tuple[float, int | None]:
    """How far x can go along d, and the constraint that stops it: of several at once, the first in order."""
    rates, room = region.A.dot(d), region.b - region.A.dot(x)
    room[room <= region.blur + NEGLIGIBLE * math.sqrt(dot(x, x))] = 0
    ahead = np.flatnonzero(region.inequality & (rates > DEPENDENT * norm(d))).tolist()
    t, edge = min(((float(room[i] / rates[i]), i) for i in ahead), default=(math.inf, None))
    return (t, edge) if t < longest else (longest, None)
