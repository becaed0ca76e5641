"""Decides when a run is over and what it came to. No method declares its own success."""

import math
from collections import deque
from itertools import pairwise

import numpy as np

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import EPSILON, Vector, norm, peak, same
from thalweg.own_faults import MethodFault
from thalweg.runs import verdict
from thalweg.runs.curvature import least_newton_step, shape_at
from thalweg.runs.cycles import CycleWatch
from thalweg.runs.stationary import examine
from thalweg.runs.surroundings import at_edge, in_pit, on_kink, slopes_for_ever
from thalweg.runs.underflow import underflow_at
from thalweg.runs.verdict import Verdict

# A run has arrived when Newton's step is this small a share of each coordinate. A small gradient alone
# would prove nothing. The looser share is accepted from a run that can get no further.
ARRIVED = 1e-8
NEARLY_ARRIVED = 1e-6
# Multiples of 1 + ‖start‖. Good runs go far too, so distance counts only together with other signs.
FAR = 1e6
GONE = 1e12
# Past this, squares are about to overflow.
HUGE = 1e140
# Shares of each coordinate. Steps below the first are rounding. A run that is out of steps is trapped by a kink
# if they are below the second, which is as near as `on_kink` looks.
ROUNDING = 1e3 * EPSILON
CREEPING = 1e-7
# Fewer steps than this do not show where a run is heading.
LONG_RUN = 32
# A run blows up if f has risen by this many times what its first slope gives over 1 + ‖start‖, and its steps grow
# by a factor that changes by less than this share. The first few steps of any run may do that by chance.
FAR_ABOVE = 100
STEADY_GROWTH = 0.05
FIRST_STEPS = 8
MOST_REPEATS = 3
MOST_IDLE_STEPS = 2000

AT_REST = Stuck(Text("its steps no longer move the point"))
LOST_IN_ROUNDING = Stuck(Text("its steps are lost in rounding"))


class Judge:
    _g: Vector

    def __init__(self, f: Objective, start: Vector, needs_gradient: bool) -> None:
        self._f, self._start, self._needs_gradient = f, start, needs_gradient
        self._start_size = norm(start)
        self._gone = GONE * (1 + self._start_size)
        self._row = -1
        # A coordinate that starts at 0 has no size of its own to show.
        self._shown_at_start = np.where(start, np.minimum(np.abs(start), 1.0), math.inf)
        # The last few points that differ.
        self._trail: deque[Vector] = deque(maxlen=4)
        self._value = self._slope = self._first_value = self._first_slope = math.nan
        self._repeats = self._idle_steps = 0
        # Looking at H is dear, so it waits for a small enough ‖g‖ or a certain row.
        self._look_below, self._look_at = math.inf, 0
        self._cycles = CycleWatch()

    def observe(self, p: Vector, value: float, g: Vector, slope: float, step: Step) -> Verdict | None:
        """Take in the next row, with `slope` = ‖g‖. The answer is None while the run should go on."""
        row = self._row = self._row + 1
        trail = self._trail
        if value == self._value and same(p, trail[-1]):
            return self._observe_rest(step.idle)
        previous = trail[-1] if row else p
        trail.append(p)
        self._repeats = self._idle_steps = 0
        self._value, self._g, self._slope = value, g, slope
        if row == 0:
            self._first_value, self._first_slope = value, slope
        if not (math.isfinite(value) and math.isfinite(slope)):
            return self._without_value()
        if (slope <= self._look_below or row >= self._look_at) and (ending := self._look()):
            return ending
        if not (size := norm(p)) <= self._gone and (not size <= max(HUGE, self._gone) or self._running_away(3)):
            return self._runaway()
        if step.passing:
            self._cycles.forget()
        elif period := self._cycles.period(row, p, previous, slope):
            return self.stuck(LOST_IN_ROUNDING) if self._barely_moves(self._sizes()) else verdict.cycle(row, period)
        return None

    def stuck(self, cause: Stuck) -> Verdict:
        """The verdict on a run that can get no further."""
        if isinstance(cause, MethodFault):
            # Whatever the point is like, the author of the method must hear of the fault.
            return verdict.stalled(self._row, cause.reason)
        f, p, row, sizes = self._f, self._trail[-1], self._row, self._sizes()
        if ending := self._arrival(sizes, NEARLY_ARRIVED) or self._escape():
            return ending
        if self._has_strayed() and not self._sees_bottom():
            return self._runaway()
        lacks_derivative = isinstance(cause, NoDerivative)
        if not (row == 0 and lacks_derivative) and on_kink(f, p, sizes):
            return verdict.kink(row)
        if lacks_derivative:
            return verdict.undefined(row, cause.reason)
        return verdict.edge(row) if at_edge(f, p, sizes) else verdict.stalled(row, cause.reason)

    def cut_short(self, ending: Verdict) -> Verdict:
        """The verdict on a run that has used up its steps or its time."""
        sizes = self._sizes()
        if self._may_have_arrived(sizes) and (arrival := self._arrival(sizes, ARRIVED)):
            return arrival
        if self._value - self._first_value > ROUNDING * abs(self._first_value):
            ending = self._runaway() if self._blows_up() else verdict.above_start(ending)
        return self._escape() or self._trapped(sizes, CREEPING) or self._endless_slope() or ending

    def _observe_rest(self, idle: bool) -> Verdict | None:
        self._idle_steps += 1
        self._repeats += not idle
        if self._repeats >= MOST_REPEATS or self._idle_steps >= MOST_IDLE_STEPS:
            return self.stuck(AT_REST)
        return None

    def _without_value(self) -> Verdict | None:
        value, row = self._value, self._row
        if not norm(self._trail[-1]) <= self._gone or self._running_away(2):
            return self._runaway()
        # A gradient overflows a little before the value does.
        if row > 0 and abs(value) > max(1e100, abs(self._first_value)):
            return verdict.bottomless(row) if value < 0 else self._runaway()
        if math.isinf(value):
            return verdict.undefined(row, Text("the function is too large to hold in a number"))
        if math.isnan(value):
            return verdict.undefined(row, Text("the function has no value"))
        return self.stuck(NoDerivative(Text("the gradient has no value"))) if self._needs_gradient else None

    @property
    def _unit(self) -> float:
        """The length that counts as 1 near the origin. It shrinks for a problem that lives on a small scale."""
        return min(1.0, max(self._start_size or 1e-6, norm(self._trail[-1]), 1e-100))

    def _sizes(self) -> Vector:
        """What an error in each coordinate is measured against."""
        return self._unit + np.abs(self._trail[-1])

    def _strict_sizes(self, sizes: Vector) -> Vector:
        """While a run can go on, a coordinate counts for no more than the run has shown of it.

        Else a start within 10⁻⁸ of a saddle, or 3 away from a minimum at 10⁹, would be taken for the end.
        """
        p = self._trail[-1]
        shown = self._shown_at_start + np.abs(p - self._start) + 1e-6 * np.abs(p)
        return np.asarray(np.minimum(sizes, shown))

    def _look(self) -> Verdict | None:
        sizes = self._sizes()
        if self._may_have_arrived(sizes) and (ending := self._arrival(sizes, ARRIVED, strict=True)):
            return ending
        if self._slope == 0 and self._row == 0 and self._needs_gradient:
            return self.stuck(AT_REST)
        if self._row < self._look_at:
            return None
        self._look_at = self._row + max(32, self._row // 8)
        return self._trapped(sizes, ROUNDING)

    def _trapped(self, sizes: Vector, within: float) -> Verdict | None:
        """A run can close in on a kink or a pole, or creep beside it, almost for ever."""
        f, p = self._f, self._trail[-1]
        if self._row >= 3 and self._barely_moves(sizes, within) and (on_kink(f, p, sizes) or in_pit(f, p, sizes)):
            return self.stuck(LOST_IN_ROUNDING)
        return None

    def _barely_moves(self, sizes: Vector, within: float = ROUNDING) -> bool:
        p = self._trail[-1]
        return all(norm((q - p) / sizes) <= within * math.sqrt(len(p)) for q in self._trail)

    def _blows_up(self) -> bool:
        """A rate just above the stable one needs thousands of steps to get far, but shows its course early."""
        lengths, rise = self._step_lengths(), self._value - self._first_value
        if self._row < FIRST_STEPS or len(lengths) < 3:
            return False
        a, b, c = lengths
        # Short steps that grow may only be leaving a minimum for a cycle round it.
        grows = 1 < a < b < c and math.isclose(b / a, c / b, rel_tol=STEADY_GROWTH)
        return grows and rise > FAR_ABOVE * self._first_slope * (1 + self._start_size)

    def _step_lengths(self) -> list[float]:
        return [norm(b - a) for a, b in pairwise(self._trail)]

    def _endless_slope(self) -> Verdict | None:
        """Steps of one length never get far enough to count as running away."""
        trail = self._trail
        if self._row < LONG_RUN or len(trail) < 2 or not self._value < self._first_value:
            return None
        endless = slopes_for_ever(self._f, trail[-1], self._g, trail[-1] - trail[-2], HUGE)
        return verdict.endless_slope(self._row) if endless else None

    def _may_have_arrived(self, sizes: Vector) -> bool:
        """A cheap test that rules out most points."""
        if self._slope == 0:
            return True
        distance = least_newton_step(self._f, self._trail[-1], self._g) / norm(sizes)
        self._plan_look(distance)
        return not distance > ARRIVED

    def _plan_look(self, distance: float) -> None:
        """Look again when ‖g‖ has fallen about as far as the distance must, and before H can change too much."""
        share = ARRIVED / distance if distance > ARRIVED else 1.0
        self._look_below = self._slope * min(max(share, 1e-4), 0.5)

    def _arrival(self, sizes: Vector, tolerance: float, *, strict: bool = False) -> Verdict | None:
        if not math.isfinite(self._slope):
            return None
        p = self._trail[-1]
        units = self._strict_sizes(sizes) if strict else sizes
        shape = shape_at(self._f, p, self._g, tolerance * norm(units))
        distance = peak(np.abs(shape.step / units))
        self._plan_look(distance)
        if not distance <= tolerance or (kind := examine(shape, sizes)) is None:
            return None
        if kind == "flat" and self._has_strayed():
            return self._runaway()  # So far out, it is rounding that has flattened f.
        if kind == "flat" and (ground := underflow_at(shape, sizes, self._start)):
            ran_down = ground == "tail" and self._value < self._first_value
            return verdict.endless_tail(self._row) if ran_down else verdict.plateau(self._row)
        # A model does not show in which order its parameters come.
        return verdict.stationary(kind, p, units, self._row, self._f.variables if self._f.fits_data else None)

    def _escape(self) -> Verdict | None:
        """The verdict on a run that has ended on its way to infinity, outwards or downwards."""
        if self._running_away(2):
            return self._runaway()
        if self._value < self._first_value and in_pit(self._f, self._trail[-1], self._sizes()):
            return verdict.bottomless(self._row)
        return None

    def _is_far(self) -> bool:
        return norm(self._trail[-1]) > FAR * (1 + self._start_size)

    def _has_strayed(self) -> bool:
        """Whether the run is absurdly far out, or far out with nothing gained."""
        return norm(self._trail[-1]) > self._gone or (self._is_far() and self._value >= self._first_value)

    def _running_away(self, steps: int) -> bool:
        """Whether the run is far out, with none of its last `steps` steps shorter than the one before."""
        if not self._is_far():
            return False
        lengths = self._step_lengths()[-steps:]
        enough = len(lengths) == steps or steps < 3
        return enough and all(a <= b for a, b in pairwise(lengths)) and not self._sees_bottom()

    def _sees_bottom(self) -> bool:
        """Whether the run is going down into a real bowl, however far off that is."""
        if not (self._value < self._first_value and math.isfinite(self._slope)):
            return False
        shape = shape_at(self._f, self._trail[-1], self._g)
        return shape.kind == "minimum" and shape.holds_at(shape.p + shape.step)

    def _runaway(self) -> Verdict:
        return verdict.diverged(self._row, self._value < self._first_value)
