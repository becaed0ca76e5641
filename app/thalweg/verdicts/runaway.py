"""The signs that a run is on its way to infinity, outwards or downwards."""

import math
from itertools import pairwise

from thalweg.core.vector import norm
from thalweg.verdicts import verdict
from thalweg.verdicts.shape import shape_at
from thalweg.verdicts.surroundings import in_pit, slopes_for_ever
from thalweg.verdicts.track import Track
from thalweg.verdicts.verdict import Verdict

# Multiples of 1 + ‖start‖. Good runs go far too, so distance counts only together with other signs.
FAR = 1e6
GONE = 1e12
# Past this, squares are about to overflow.
HUGE = 1e140
# Fewer steps than this do not show where a run is heading.
LONG_RUN = 32
# A run blows up if f has risen by this many times what its first slope gives over 1 + ‖start‖, and its steps grow
# by a factor that changes by less than this share. The first few steps of any run may do that by chance.
FAR_ABOVE = 100
STEADY_GROWTH = 0.05
FIRST_STEPS = 8


def horizon(track: Track) -> float:
    """How far from the origin is absurdly far."""
    return GONE * (1 + track.start_size)


def ran_away(track: Track) -> Verdict:
    return verdict.diverged(track.row, track.has_fallen)


def escape(track: Track) -> Verdict | None:
    """The verdict on a run that has ended far out and speeding up, or in a bottomless pit."""
    if running_away(track, 2):
        return ran_away(track)
    if track.has_fallen and in_pit(track.f, track.p, track.sizes()):
        return verdict.bottomless(track.row)
    return None


def endless_slope(track: Track) -> Verdict | None:
    """Steps of one length never get far enough to count as running away."""
    if track.row < LONG_RUN or len(track.trail) < 2 or not track.has_fallen:
        return None
    endless = slopes_for_ever(track.f, track.p, track.g, track.p - track.trail[-2], HUGE)
    return verdict.endless_slope(track.row) if endless else None


def blows_up(track: Track) -> bool:
    """A rate just above the stable one needs thousands of steps to get far, but shows its course early."""
    lengths, rise = track.step_lengths(), track.value - track.first_value
    if track.row < FIRST_STEPS or len(lengths) < 3:
        return False
    a, b, c = lengths
    # Short steps that grow may only be leaving a minimum for a cycle round it.
    grows = 1 < a < b < c and math.isclose(b / a, c / b, rel_tol=STEADY_GROWTH)
    return grows and rise > FAR_ABOVE * track.first_slope * (1 + track.start_size)


def has_strayed(track: Track) -> bool:
    """Whether the run is absurdly far out, or far out with nothing gained."""
    return norm(track.p) > horizon(track) or (_is_far(track) and track.value >= track.first_value)


def running_away(track: Track, steps: int) -> bool:
    """Whether the run is far out, with none of its last `steps` steps shorter than the one before."""
    if not _is_far(track):
        return False
    lengths = track.step_lengths()[-steps:]
    enough = len(lengths) == steps or steps < 3
    return enough and all(a <= b for a, b in pairwise(lengths)) and not sees_bottom(track)


def sees_bottom(track: Track) -> bool:
    """Whether the run is going down into a real bowl, however far off that is."""
    if not (track.has_fallen and math.isfinite(track.slope)):
        return False
    shape = shape_at(track.f, track.p, track.g)
    return shape.kind == "minimum" and shape.holds_at(shape.p + shape.step)


def _is_far(track: Track) -> bool:
    return norm(track.p) > FAR * (1 + track.start_size)
