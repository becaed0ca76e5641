"""The signs that a run is on its way to infinity, outwards or downwards."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from thalweg.core.vector import Vector, dot, norm
from thalweg.verdicts.history import History

# A run is far out at this many times its first step. Good runs go far too, so that counts only with other signs.
FAR = 1e6
# Times 1 + ‖start‖. This decides only when a run that shows those signs is stopped.
HORIZON = 1e12
# Past this, squares are about to overflow.
HUGE = 1e140
# Fewer steps than this do not show where a run is heading.
LONG_RUN = 32
# A run blows up if its steps have grown by this factor, and by one that changes by less than this share at each.
# The first few steps of any run may do that by chance.
GROWN = 10
STEADY_GROWTH = 0.05
FIRST_STEPS = 8


def horizon(start: Vector) -> float:
    return HORIZON * (1 + norm(start))


def is_far(run: History) -> bool:
    return norm(run.p - run.start) > FAR * run.first_step or not norm(run.p) <= horizon(run.start)


def running_away(run: History, steps: int) -> bool:
    """Whether the run is far out with no bottom ahead, and its last `steps` steps have not shortened."""
    lengths = run.step_lengths()[-steps:]
    speeds_up = (len(lengths) == steps or steps < 3) and all(a <= b for a, b in pairwise(lengths))
    return speeds_up and is_far(run) and (not run.is_falling or falls_ahead(run))


def has_strayed(run: History) -> bool:
    """Whether a run that has stopped is far out with nothing gained, or past the horizon with no bottom in sight."""
    if not run.has_fallen:
        return is_far(run)
    return not norm(run.p) <= horizon(run.start) and (not run.is_falling or falls_ahead(run))


def falls_ahead(run: History) -> bool:
    """Whether f never rises along the run's heading, as far out as numbers go."""
    lowest, d = run.value, _heading(run)
    for value in (run.f.value(run.p + move) for move in moves_along(d)):
        if lowest < -HUGE * max(1.0, abs(run.first_value)):
            break  # Terms are about to overflow, and their sum may then have either sign.
        if value > lowest + 1e4 * run.f.epsilon * abs(lowest):
            return False
        lowest = min(lowest, value)
    return bool(d.any())


def endless_slope(run: History) -> bool:
    """Whether f keeps its slope along the run's heading. Steps of one length never get far enough to run away."""
    if run.row < LONG_RUN or len(run.trail) < 2 or not run.has_fallen:
        return False

    def keeps_slope(move: Vector) -> bool:
        (value, g), fall = run.f.value_and_gradient(run.p + move), -dot(run.g, move)
        return fall > 0 and abs(dot(g, move) + fall) <= 0.1 * fall and value <= run.value - fall / 2

    d = _heading(run)
    return dot(run.g, d) < 0 and all(map(keeps_slope, moves_along(d)))


def blows_up(run: History) -> bool:
    """A rate just above the stable one needs thousands of steps to get far, but shows its course early."""
    lengths = run.step_lengths()
    if run.row < FIRST_STEPS or len(lengths) < 3:
        return False
    a, b, c = lengths
    if not (a < b < c and c > GROWN * run.first_step and math.isclose(b / a, c / b, rel_tol=STEADY_GROWTH)):
        return False
    # Where the walls grow less steep than a parabola's, the run settles into a cycle.
    d = run.p - run.trail[-2]
    return all(dot(run.f.gradient(run.p + t * d) - run.g, d) >= t * dot(run.g, d) > 0 for t in (1e1, 1e3, 1e6, 1e12))


def _heading(run: History) -> Vector:
    """The last step, less the coordinates that are settling: far out, what is left of them would climb a wall."""
    steps = [b - a for a, b in pairwise(run.trail)]
    if len(steps) < 2:
        return run.p - run.start
    going = np.abs(steps[-1]) >= 1e-3 * np.abs(run.p - run.start) / run.row
    return np.where(going & (steps[-1] * steps[-2] > 0), steps[-1], 0.0)


def moves_along(d: Vector) -> Iterator[Vector]:
    t = 1.0
    while 0 < t * norm(d) < HUGE:
        yield t * d
        t *= max(2.0, t**0.25)
