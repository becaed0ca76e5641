"""Finds the point beside a run where the KKT equations hold, and says of which kind it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from thalweg.core.vector import Matrix, Vector, dot, finite
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.kkt import KKT, kkt_at
from thalweg.verdicts.constrained.cone import curvature_signs
from thalweg.verdicts.constrained.elimination import Eliminated, Frame
from thalweg.verdicts.curvature import SINGULAR, STEADY, Kind
from thalweg.verdicts.digits import MARGIN
from thalweg.verdicts.finding import Faded, Finding
from thalweg.verdicts.local_model import model_at
from thalweg.verdicts.stationary import stationary_point
from thalweg.verdicts.surroundings import Surroundings

MOST_WORKING_SETS = 16
SIGNS = {"minimum": {1}, "maximum": {-1}, "saddle": {1, -1}, "flat": {0}}


@dataclass(frozen=True)
class ConstrainedFinding(Finding):
    """`multipliers` is None at a kink, at a cusp, or on an edge from which f is infinitely `steep`."""

    multipliers: Vector | None = None
    steep: bool = False


def kkt_points(here: KKT, around: Surroundings, reach: Vector) -> Iterator[ConstrainedFinding | Faded]:
    """What is found within about `reach`, for each guess at the constraints that hold the point."""
    constraints, tried = here.constraints, set()
    for wanted in islice(_working_sets(here), MOST_WORKING_SETS):
        along = Eliminated(around.f, constraints, wanted, around.p, here.J, around.lengths)
        if (rows := frozenset(along.rows)) not in tried:
            tried.add(rows)
            if found := _on(along, around, reach):
                yield found


def _working_sets(here: KKT) -> Iterator[list[int]]:
    """The constraints that push, and then the sets that differ least from them."""
    equality = here.constraints.equality
    equalities, touched = np.flatnonzero(equality).tolist(), np.flatnonzero(here.active & ~equality).tolist()
    pushing = {i for i in touched if here.cone_multipliers[i] > 0}
    for count in range(len(touched) + 1):
        for changed in combinations(touched, count):
            yield equalities + sorted(pushing.symmetric_difference(changed))


def _on(along: Eliminated, around: Surroundings, reach: Vector) -> ConstrainedFinding | Faded | None:
    if not (np.abs(along.frame(around.p[along.free]).p - around.p) <= 10 * reach).all():
        return None
    found = stationary_along(along, around, reach)
    if not isinstance(found, Finding):
        return found
    frame, signs = along.frame(found.point), SIGNS[found.kind] if along.free else set()
    error = along.error(frame, found.error)
    there = kkt_at(along.edges, frame.p, frame.g, MARGIN * error + 32 * around.rounding)
    if there.violated.any() or not finite(frame.g):
        return None
    if along.is_cusp:
        return ConstrainedFinding("minimum", frame.p, error) if _pushes_on_both_sides(along, frame, around) else None
    if not there.active.any():
        return ConstrainedFinding(found.kind, frame.p, error, multipliers=frame.multipliers)
    return _on_edge(along, frame, there, around, error, signs)


def stationary_along(along: Eliminated, around: Surroundings, reach: Vector) -> Finding | Faded | None:
    """The stationary point in the free coordinates."""
    if not along.free:
        return Finding("minimum", np.empty(0), np.empty(0))
    free, f = along.free, along if along.rows else around.f
    p, start, lengths = around.p[free], around.start[free], around.lengths[free]
    model = model_at(f, p, f.gradient(p))
    if along.is_cusp or not (np.abs(model.step) <= 10 * reach[free]).all():
        return None
    if along.rows and not model.g.any():
        # A level edge, as linear programmes often have, needs no search for where its slope begins.
        move = 1e-3 * lengths * generic_direction(len(p))
        if not any((np.abs(f.gradient(q)) > 0).any() for q in (p + move, p - move, start)):
            return Finding("flat", p, around.rounding[free])
    nearby = Surroundings(f, p, start, around.covered[free], around.change)
    nearby.lengths = lengths
    found = stationary_point(model, nearby)
    if along.rows and isinstance(found, Finding) and found.kind != "flat":
        return replace(found, error=found.error + along.hidden_step(found.point))
    return found


def _on_edge(
    along: Eliminated, frame: Frame, there: KKT, around: Surroundings, error: Vector, signs: set[int]
) -> ConstrainedFinding | None:
    """`signs` are those of f's curvature along the constraints that were solved."""
    (H, terms), equality = along.curvature(frame), along.edges.equality
    blur = MARGIN * (error + around.rounding)
    nudge = 30 * blur * generic_direction(len(blur))
    if not all(_is_smooth(along, frame, there, terms, move, around.change) for move in (nudge, -nudge)):
        return None
    if not _is_steady(along, frame, nudge, around.lengths):
        return None
    noise = np.zeros(len(equality))
    slopes = 32 * along.epsilon * frame.slope_terms + np.where(np.isfinite(terms), terms, 0).dot(blur)
    noise[along.rows] = slopes.dot(np.abs(frame.normals))
    multipliers = np.where(np.abs(frame.multipliers) <= noise, 0.0, frame.multipliers)
    held = equality | (multipliers != 0)
    touched = there.active & ~held
    # What is lowest on a larger set is lowest on the feasible one too.
    if touched[along.rows].any() or (touched.any() and signs - {1}):
        moved = (along.curvature(frame._replace(p=frame.p + move))[0] for move in (nudge, -nudge))
        doubt = SINGULAR * along.epsilon * terms + 10 * np.fmax(*(np.abs(each - H) for each in moved))
        units = np.outer(around.lengths, around.lengths)
        J = there.J * around.lengths
        signs = curvature_signs(H * units, doubt * units, J[held], J[touched])
    kind = _kind(signs, {*np.sign(multipliers[held & ~equality]).astype(int).tolist()})
    return kind and ConstrainedFinding(kind, frame.p, error, multipliers=multipliers)


def _kind(curvatures: set[int], pushes: set[int]) -> Kind | None:
    """f rises from an edge whose multiplier is positive. With a negative one, only a maximum is worth naming."""
    signs = curvatures | pushes
    if -1 in pushes:
        return "maximum" if signs == {-1} else None
    if {1, -1} <= signs:
        return "saddle"
    return "flat" if 0 in signs else "maximum" if -1 in signs else "minimum"


def _is_smooth(along: Eliminated, frame: Frame, there: KKT, H: Matrix, move: Vector, change: float) -> bool:
    """Whether f and the normals are much the same beside the point. Exactly on a kink, derivatives do not show it."""
    f, q, size = along.f, frame.p + move, np.abs(move)
    (value, g), level = f.value_and_gradient(q), f.value(frame.p)
    J, active = along.edges.jacobian(q), there.active
    # Comparisons with NaN are false, so a side on which f has no value passes.
    return not (
        (
            dot(np.abs(g - frame.g), size) > 1e-3 * dot(frame.slope_terms, size) + 10 * size.dot(H).dot(size)
            and dot(np.abs(g - frame.g), size) > 3 * dot(np.abs(f.hessian(q).dot(move)), size)
        )
        or abs(value - level) > 10 * dot(np.abs(g), size) + 1e4 * f.epsilon * abs(level) + 1e-9 * change
        or (np.abs(J - there.J)[active].dot(size) > 1e-2 * np.abs(there.J[active]).dot(size)).any()
        or (np.abs(along.edges.value(q) - there.c)[active] > 1e3 * np.abs(J[active]).dot(size)).any()
    )


def _pushes_on_both_sides(along: Eliminated, frame: Frame, around: Surroundings) -> bool:
    """Whether the tip of a cusp is a minimum. Where edges touch and part again, the multipliers change sign."""
    approach = around.p - frame.p
    d = 1e-5 * approach / np.abs(approach / around.lengths).max()
    inequalities = [i for i in along.rows if not along.edges.equality[i]]

    def presses_back(move: Vector) -> bool:
        beside = along.frame_at(frame.p + move)
        back = beside.normals.dot(along.edges.value(beside.p)[along.rows]) / around.lengths
        # Edges that coincide along a line do not lead back to one tip.
        return bool((beside.multipliers[inequalities] > 0).all()) and dot(back, move / around.lengths) > 1e-11

    return bool(inequalities) and presses_back(d) and presses_back(-d)


def _is_steady(along: Eliminated, frame: Frame, move: Vector, lengths: Vector) -> bool:
    """Whether the normals are independent by more than rounding."""
    here, beside = (each.normals.T / lengths for each in (frame, along.frame_at(frame.p + move)))
    return bool((np.abs(beside - here) <= STEADY * np.abs(here).max(axis=1, keepdims=True)).all())
