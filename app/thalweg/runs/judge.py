"""Decides when a run is over and what it came to. No method declares its own success."""

import math
from collections import deque
from itertools import pairwise

import numpy as np

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import EPSILON, Vector, norm, same
from thalweg.runs import verdict
from thalweg.runs.stationary import Curvature, classify, on_kink
from thalweg.runs.verdict import Verdict

# A run has arrived when Newton's step is this small a share of each coordinate. A small gradient alone
# would prove nothing. The looser share is accepted from a run that can get no further.
ARRIVED = 1e-8
NEARLY_ARRIVED = 1e-6
# Multiples of 1 + ‖start‖. Good runs go far too, so distance counts only together with growing steps.
FAR = 1e6
GONE = 1e12
MOST_REPEATS = 3
MOST_IDLE_STEPS = 2000


class Judge:
    def __init__(self, f: Objective, start: Vector, needs_gradient: bool) -> None:
        self._f = f
        self._needs_gradient = needs_gradient
        self._start_size = norm(start)
        self._gone = GONE * (1 + self._start_size)
        self._row = -1
        self._recent: deque[Vector] = deque(maxlen=4)
        self._value = self._slope = self._first_value = math.nan
        self._repeats = self._idle_steps = 0
        # Looking at H is dear, so it waits for a small enough ‖g‖ or a certain row.
        self._look_below, self._look_at = math.inf, 0
        self._cycles = _CycleWatch()

    def observe(self, p: Vector, value: float, g: Vector, slope: float, idle: bool) -> Verdict | None:
        """Take in the next row, with `slope` = ‖g‖. The answer is None while the run should go on."""
        row = self._row = self._row + 1
        unmoved = value == self._value and same(p, self._recent[-1])
        if unmoved:
            return self._observe_rest(idle)
        self._repeats = self._idle_steps = 0
        self._recent.append(p)
        self._value, self._g, self._slope = value, g, slope
        if row == 0:
            self._first_value = value
        if not math.isfinite(value + slope) and (ending := self._without_value()):
            return ending
        if (slope <= self._look_below or row >= self._look_at) and self._distance() <= ARRIVED:
            return self._arrival()
        if norm(p) > self._gone and (norm(p) > 1e140 or self._speeding_up(3)):
            return self._runaway()
        if period := self._cycles.period(row, p, value, slope):
            lap = norm(p - self._recent[-2])
            if lap <= 1e3 * EPSILON * norm(p):
                return self.stuck(Stuck(Text("its steps are lost in rounding")))
            return verdict.cycle(row, period)
        return None

    def stuck(self, cause: Stuck) -> Verdict:
        """The verdict on a run that can get no further."""
        if self._running_away():
            return self._runaway()
        if self._distance() <= NEARLY_ARRIVED:
            return self._arrival()
        if self._row > 0 and on_kink(self._f, self._recent[-1], self._unit):
            return verdict.kink(self._row)
        if isinstance(cause, NoDerivative):
            return verdict.undefined(self._row, cause.reason)
        return verdict.stalled(self._row, cause.reason)

    def cut_short(self, ending: Verdict) -> Verdict:
        """The verdict on a run that has used up its steps or its time."""
        if self._distance() <= ARRIVED:
            return self._arrival()
        return self._runaway() if self._running_away() else ending

    def _observe_rest(self, idle: bool) -> Verdict | None:
        self._idle_steps += 1
        self._repeats += not idle
        if self._repeats >= MOST_REPEATS or self._idle_steps >= MOST_IDLE_STEPS:
            return self.stuck(Stuck(Text("its steps no longer move the point")))
        return None

    def _without_value(self) -> Verdict | None:
        overflowed = math.isinf(self._value) or (math.isinf(self._slope) and abs(self._value) > 1e100)
        if self._row > 0 and (overflowed or self._running_away()):
            return self._runaway()
        if math.isinf(self._value):
            return verdict.undefined(self._row, Text("the function is too large to hold in a number"))
        if math.isnan(self._value):
            return verdict.undefined(self._row, Text("the function has no value"))
        return self.stuck(NoDerivative(Text("the gradient has no value"))) if self._needs_gradient else None

    @property
    def _unit(self) -> float:
        """The length that counts as 1 near the origin. It shrinks for a problem that lives on a small scale."""
        return min(1.0, max(self._start_size, norm(self._recent[-1]), 1e-6))

    def _distance(self) -> float:
        """Newton's step from here, as the largest share of a coordinate's size."""
        p, slope = self._recent[-1], self._slope
        if slope == 0:
            return 0.0
        self._look_at = self._row + max(32, self._row // 8)
        curvature = Curvature(self._f.hessian(p))
        if not (curvature.known and math.isfinite(slope)):
            self._look_below = slope / 2
            return math.inf
        sizes = self._unit + np.abs(p)
        distance = float((np.abs(curvature.newton_step(self._g)) / sizes).max())
        # While H holds, no gradient above this bound can belong to a point that has arrived.
        bound = 10 * ARRIVED * norm(np.abs(curvature.H).dot(sizes))
        self._look_below = max(min(bound, 0.9 * slope), 1e-3 * slope)
        return distance if distance == distance else math.inf

    def _arrival(self) -> Verdict:
        p, unit = self._recent[-1], self._unit
        if on_kink(self._f, p, unit):
            return verdict.kink(self._row)
        return verdict.stationary(classify(self._f, p, unit), p, unit, self._row)

    def _speeding_up(self, steps: int) -> bool:
        """Whether each of the last `steps` steps was no shorter than the one before."""
        points = list(self._recent)[-steps - 1 :]
        lengths = [norm(b - a) for a, b in pairwise(points)]
        return len(lengths) == steps and all(a <= b for a, b in pairwise(lengths))

    def _running_away(self) -> bool:
        size = norm(self._recent[-1])
        if not math.isfinite(size):
            return True
        return size > FAR * (1 + self._start_size) and self._speeding_up(min(2, len(self._recent) - 1))

    def _runaway(self) -> Verdict:
        return verdict.diverged(self._row, self._value < self._first_value)


class _CycleWatch:
    """Brent's idea: remember a point now and then, and see whether the run comes back to it."""

    def __init__(self) -> None:
        self._next = 0
        self._value = self._slope = math.nan
        self._since = self._first_return = 0

    def period(self, row: int, p: Vector, value: float, slope: float) -> int | None:
        """The cycle's length, once the run has gone round it twice. Once could be chance."""
        if abs(slope - self._slope) <= 1e-9 * slope and abs(value - self._value) <= 1e-9 * abs(value):
            stride = norm(p - self._previous)
            if norm(p - self._point) <= 1e-12 * stride + 4 * EPSILON * norm(p):
                if row - self._since == 2 * self._first_return:
                    return self._first_return
                self._first_return = self._first_return or row - self._since
        if row >= self._next:
            self._point: Vector = p
            self._value, self._slope = value, slope
            self._since, self._first_return, self._next = row, 0, row + max(8, row // 4)
        self._previous: Vector = p
        return None
