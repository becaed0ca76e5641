"""Whether the constraints let a run go on for ever."""

from dataclasses import replace

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, dot, finite, norm
from thalweg.numerics.constrained.polyhedron import Polyhedron
from thalweg.numerics.kkt import KKT, kkt_at
from thalweg.verdicts.runaway import moves_along


def has_endless_slope(f: Objective, here: KKT, p: Vector, heading: Vector) -> bool:
    """Whether f keeps its slope along a feasible ray from p.

    The steepest way down that approaches no edge is tried first, which settles it for a linear programme.
    """
    value = f.value(p)

    def goes_on(move: Vector) -> bool:
        fall, c = -dot(here.g, move), here.constraints.value(p + move)
        allowed = here.tolerance + 1e3 * f.epsilon * np.abs(here.J).dot(np.abs(move))
        is_feasible = (np.abs(here.constraints.violation(c)) <= allowed).all()
        return bool(is_feasible) and fall > 0 and f.value(p + move) <= value - fall / 2

    for active in (np.ones_like(here.active), here.active | here.constraints.linear):
        kkt = replace(here, active=active)
        d = -kkt.left_over(kkt.cone_multipliers) * here.lengths
        d = np.where(np.abs(d) > 1e-12 * np.abs(here.g * here.lengths).max(), d, 0.0)
        if d.any() and finite(d) and all(map(goes_on, moves_along(d / np.abs(d).max() * here.lengths))):
            return True
    return bool(heading.any()) and finite(heading) and all(map(goes_on, moves_along(heading)))


def has_endless_slope_beside(f: Objective, here: KKT, p: Vector) -> bool:
    """The same from the nearest feasible point, for a run that slides along just outside some straight edges."""
    constraints, lengths = here.constraints, here.lengths * np.ones(len(p))
    if not (constraints.linear.all() and finite(here.c)):
        return False
    found = Polyhedron(p, here.c, here.J, constraints.equality, lengths).nearest()
    if found is None or not norm(move := found[0] * lengths) <= 1e-3 * norm(p):
        return False
    there = kkt_at(constraints, p + move, f.gradient(p + move), 1e-6 * np.abs(move), lengths)
    return has_endless_slope(f, there, p + move, 0 * p)


def is_blocked(here: KKT, heading: Vector) -> bool:
    """Whether a straight edge lies ahead."""
    ahead = here.J.dot(heading) > 1e-6 * np.abs(here.J).dot(np.abs(heading))
    return bool((ahead & here.constraints.linear & ~here.active).any())
