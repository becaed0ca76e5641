"""The first local minimum along a line, to near machine precision."""

import math

import numpy as np

from thalweg.core.vector import norm, peak, tolerance
from thalweg.core.work_budget import step_evaluations
from thalweg.numerics.line import Line, Trial, rounding

# A steep exponential takes about one trial for each factor of e that it falls by.
MOST_TRIALS = 1000
# Small strides, so that the first dip is not stepped over.
FIRST_STRIDE = 0.01
GROWTH = 3.0
# Where f has not been a parabola so far, it may ripple. Far from p the strides grow fast again.
WARY_GROWTH = 1.3
WARY_WITHIN = 10
# A line that still falls this many times ‖p‖ away is taken to fall for ever.
HORIZON = 1e20


def exact(line: Line, guess: float) -> Trial:
    """Walk downhill until the slope turns, then find its root: values alone would give only 8 digits."""
    reach = (1 + norm(line.p)) / norm(line.d)
    moving = line.d.nonzero()
    resolution = -peak(-np.abs(line.p[moving] / line.d[moving]))
    # f falls all the way from 0 to `near`. `ahead` holds the trials beyond it, the nearest last.
    near = earlier = line.start
    latest = line.trial(min(guess, FIRST_STRIDE * reach))
    ahead = [latest]
    strides = (math.inf, math.inf)
    seen_noise, most_noise = 0.0, None
    noise_share, level = tolerance(1e-9, line.epsilon), -tolerance(1e-6, line.epsilon) * line.start.slope
    for _ in range(min(MOST_TRIALS, step_evaluations(line.f))):
        # Where f is a difference of large terms, its rounding is far above its own last digit.
        noise = rounding(near.value, line.epsilon) + noise_share * abs(line.start.value - near.value)
        if ahead and (unexplained := _unexplained(near, ahead[-1])) > noise and unexplained > seen_noise:
            most_noise = _most_noise(line, reach) if most_noise is None else most_noise
            seen_noise = unexplained if unexplained < most_noise else seen_noise
        noise += 4 * seen_noise
        while ahead and _falls_throughout(near, ahead[-1], noise):
            near = ahead.pop()
        width = 4 * line.epsilon * (near.t + resolution)
        t = _slope_root(earlier, latest)
        settled = abs(t - latest.t) <= width and abs(latest.slope) <= level
        if settled and latest.value <= near.value + noise:
            return latest
        if ahead:
            far = ahead[-1]
            if far.t - near.t <= width:
                return far if far.value <= near.value and not abs(far.slope) > -near.slope else near
            # Brent's guard: bisect unless the secant steps are shrinking fast.
            if not (near.t < t < far.t and abs(t - latest.t) < strides[0] / 2):
                t = (near.t + far.t) / 2
            strides = (strides[1], abs(t - latest.t))
        elif near.t > HORIZON * reach:
            break
        else:
            bold = near.t > WARY_WITHIN * reach or _like_a_parabola(line.start, near, noise, 0.01)
            farthest = near.t * (GROWTH if bold else WARY_GROWTH)
            if not near.t + width < t < farthest:
                t = farthest
        earlier, latest = latest, line.trial(t)
        ahead.append(latest)
    return near


def _slope_root(a: Trial, b: Trial) -> float:
    if b.slope == 0:
        return b.t
    if not (a.defined and b.defined) or a.slope == b.slope:
        return math.nan
    return b.t - (b.t - a.t) * (b.slope / (b.slope - a.slope))


def _falls_throughout(a: Trial, b: Trial, noise: float) -> bool:
    """Whether f seems to have no dip between two trials."""
    if not (b.slope < 0 and b.t > a.t and b.defined):
        return False
    # The cubic through both has this slope half way. Were it much flatter than the ends, a dip could hide.
    mean = (b.value - a.value - noise) / (b.t - a.t)
    middle = 1.5 * mean - (a.slope + b.slope) / 4
    return middle <= max(a.slope, b.slope) / 2 and _like_a_parabola(a, b, noise, 0.05)


def _unexplained(a: Trial, b: Trial) -> float:
    """The change in f that two nearly equal slopes cannot account for. It is rounding, or else a jump."""
    if not abs(a.slope - b.slope) <= -0.1 * a.slope:
        return 0.0
    predicted = (b.t - a.t) * (a.slope + b.slope) / 2
    miss = abs(b.value - a.value - predicted)
    return miss if miss > -0.05 * predicted else 0.0


def _most_noise(line: Line, reach: float) -> float:
    """Rounding is tiny beside the change in f over a whole stride. A step or a pole is not."""
    change = abs(line.f.value(line.p - FIRST_STRIDE * reach * line.d) - line.start.value)
    return tolerance(1e-7, line.epsilon) * change if math.isfinite(change) else 0.0


def _like_a_parabola(a: Trial, b: Trial, noise: float, within: float) -> bool:
    """Whether the slopes at two trials predict the fall between them, to `within` this share of it."""
    rise = b.value - a.value
    return abs(rise - (b.t - a.t) * (a.slope + b.slope) / 2) <= within * abs(rise) + noise
