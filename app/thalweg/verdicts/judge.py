"""Decides when a run is over and what it came to. No method declares its own success."""

import math

import numpy as np

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm, peak, same
from thalweg.user_code.faults import MethodFault
from thalweg.verdicts import verdict
from thalweg.verdicts.cycles import CycleWatch
from thalweg.verdicts.runaway import (
    HUGE,
    blows_up,
    endless_slope,
    escape,
    has_strayed,
    horizon,
    ran_away,
    running_away,
    sees_bottom,
)
from thalweg.verdicts.shape import least_newton_step, shape_at
from thalweg.verdicts.stationary import examine
from thalweg.verdicts.surroundings import at_edge, in_pit, on_kink
from thalweg.verdicts.track import ROUNDING, Track
from thalweg.verdicts.underflow import underflow_at
from thalweg.verdicts.verdict import Verdict

# A run has arrived when Newton's step is this small a share of each coordinate. A small gradient alone
# would prove nothing. The looser share is accepted from a run that can get no further.
ARRIVED = 1e-8
NEARLY_ARRIVED = 1e-6
# A run that is out of steps is trapped by a kink if they are below this share, which is as near as `on_kink` looks.
CREEPING = 1e-7
MOST_REPEATS = 3
MOST_IDLE_STEPS = 2000

AT_REST = Stuck(Text("its steps no longer move the point"))
LOST_IN_ROUNDING = Stuck(Text("its steps are lost in rounding"))


class Judge:
    def __init__(self, f: Objective, start: Vector, needs_gradient: bool) -> None:
        self._track, self._needs_gradient = Track(f, start), needs_gradient
        self._horizon = horizon(self._track)
        self._repeats = self._idle_steps = 0
        # Looking at H is dear, so it waits for a small enough ‖g‖ or a certain row.
        self._look_below, self._look_at = math.inf, 0
        self._cycles = CycleWatch()

    def observe(self, p: Vector, value: float, g: Vector, slope: float, step: Step) -> Verdict | None:
        """Take in the next row, with `slope` = ‖g‖. The answer is None while the run should go on."""
        track = self._track
        trail, row = track.trail, track.row + 1
        track.row = row
        if value == track.value and same(p, trail[-1]):
            return self._observe_rest(step.idle)
        previous = trail[-1] if row else p
        trail.append(p)
        self._repeats = self._idle_steps = 0
        track.value, track.g, track.slope = value, g, slope
        if row == 0:
            track.first_value, track.first_slope = value, slope
        if not (math.isfinite(value) and math.isfinite(slope)):
            return self._without_value()
        if (slope <= self._look_below or row >= self._look_at) and (ending := self._look()):
            return ending
        if not (size := norm(p)) <= self._horizon and (not size <= HUGE or running_away(track, 3)):
            return ran_away(track)
        if step.passing:
            self._cycles.forget()
        elif period := self._cycles.period(row, p, previous, slope):
            return self.stuck(LOST_IN_ROUNDING) if track.barely_moves(track.sizes()) else verdict.cycle(row, period)
        return None

    def stuck(self, cause: Stuck) -> Verdict:
        """The verdict on a run that can get no further."""
        track = self._track
        if isinstance(cause, MethodFault):
            # Whatever the point is like, the author of the method must hear of the fault.
            return verdict.stalled(track.row, cause.reason)
        f, p, row, sizes = track.f, track.p, track.row, track.sizes()
        if ending := self._arrival(sizes, sizes, NEARLY_ARRIVED) or escape(track):
            return ending
        if has_strayed(track) and not sees_bottom(track):
            return ran_away(track)
        lacks_derivative = isinstance(cause, NoDerivative)
        if not (row == 0 and lacks_derivative) and on_kink(f, p, sizes):
            return verdict.kink(row)
        if lacks_derivative:
            return verdict.undefined(row, cause.reason)
        return verdict.edge(row) if at_edge(f, p, sizes) else verdict.stalled(row, cause.reason)

    def cut_short(self, ending: Verdict) -> Verdict:
        """The verdict on a run that has used up its steps or its time."""
        track = self._track
        sizes = track.sizes()
        if self._may_have_arrived(sizes) and (arrival := self._arrival(sizes, sizes, ARRIVED)):
            return arrival
        if track.value - track.first_value > ROUNDING * abs(track.first_value):
            ending = ran_away(track) if blows_up(track) else verdict.above_start(ending)
        return escape(track) or self._trapped(sizes, CREEPING) or endless_slope(track) or ending

    def _observe_rest(self, idle: bool) -> Verdict | None:
        self._idle_steps += 1
        self._repeats += not idle
        if self._repeats >= MOST_REPEATS or self._idle_steps >= MOST_IDLE_STEPS:
            return self.stuck(AT_REST)
        return None

    def _without_value(self) -> Verdict | None:
        track = self._track
        value, row = track.value, track.row
        if not norm(track.p) <= self._horizon or running_away(track, 2):
            return ran_away(track)
        # A gradient overflows a little before the value does.
        if row > 0 and abs(value) > max(1e100, abs(track.first_value)):
            return verdict.bottomless(row) if value < 0 else ran_away(track)
        if math.isinf(value):
            return verdict.undefined(row, Text("the function is too large to hold in a number"))
        if math.isnan(value):
            return verdict.undefined(row, Text("the function has no value"))
        return self.stuck(NoDerivative(Text("the gradient has no value"))) if self._needs_gradient else None

    def _look(self) -> Verdict | None:
        track = self._track
        sizes, row = track.sizes(), track.row
        if self._may_have_arrived(sizes) and (ending := self._arrival(sizes, track.shown_sizes(sizes), ARRIVED)):
            return ending
        if track.slope == 0 and row == 0 and self._needs_gradient:
            return self.stuck(AT_REST)
        if row < self._look_at:
            return None
        self._look_at = row + max(32, row // 8)
        return self._trapped(sizes, ROUNDING)

    def _trapped(self, sizes: Vector, within: float) -> Verdict | None:
        """A run can close in on a kink or a pole, or creep beside it, almost for ever."""
        track = self._track
        f, p = track.f, track.p
        if track.row >= 3 and track.barely_moves(sizes, within) and (on_kink(f, p, sizes) or in_pit(f, p, sizes)):
            return self.stuck(LOST_IN_ROUNDING)
        return None

    def _may_have_arrived(self, sizes: Vector) -> bool:
        """A cheap test that rules out most points."""
        track = self._track
        if track.slope == 0:
            return True
        distance = least_newton_step(track.f, track.p, track.g) / norm(sizes)
        self._plan_look(distance)
        return not distance > ARRIVED

    def _plan_look(self, distance: float) -> None:
        """Look again when ‖g‖ has fallen about as far as the distance must, and before H can change too much."""
        share = ARRIVED / distance if distance > ARRIVED else 1.0
        self._look_below = self._track.slope * min(max(share, 1e-4), 0.5)

    def _arrival(self, sizes: Vector, units: Vector, tolerance: float) -> Verdict | None:
        """The verdict if Newton's step is within `tolerance` of `units`, and f bears the model out."""
        track = self._track
        if not math.isfinite(track.slope):
            return None
        f, p, row = track.f, track.p, track.row
        shape = shape_at(f, p, track.g, tolerance * norm(units))
        distance = peak(np.abs(shape.step / units))
        self._plan_look(distance)
        if not distance <= tolerance or (kind := examine(shape, sizes)) is None:
            return None
        if kind == "flat" and has_strayed(track):
            return ran_away(track)  # So far out, it is rounding that has flattened f.
        if kind == "flat" and (ground := underflow_at(shape, sizes, track.start)):
            return verdict.endless_tail(row) if ground == "tail" and track.has_fallen else verdict.plateau(row)
        # A model does not show in which order its parameters come.
        return verdict.stationary(kind, p, units, row, f.variables if f.fits_data else None)
