"""Decides when a run with constraints is over and what it came to."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from thalweg.core import limits
from thalweg.core.constraints import Constraints
from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import Vector, finite, norm, same
from thalweg.methods.base.method import Method
from thalweg.numerics.constrained.units import units_at
from thalweg.numerics.kkt import KKT, kkt_at
from thalweg.user_code.faults import MethodFault, is_built_in
from thalweg.verdicts import digits, runaway, verdict
from thalweg.verdicts.constrained.kinks import kink_minimum
from thalweg.verdicts.constrained.rays import has_endless_slope, has_endless_slope_beside, is_blocked
from thalweg.verdicts.constrained.smooth import ConstrainedFinding, kkt_points
from thalweg.verdicts.constrained.steep_edge import steep_minimum
from thalweg.verdicts.judge import ARRIVED, LOST_IN_ROUNDING, NEARLY_ARRIVED, TRAPPED, ZERO, Judge
from thalweg.verdicts.kinks import in_pit
from thalweg.verdicts.regularised import held_point
from thalweg.verdicts.surroundings import VISIBLE, Surroundings
from thalweg.verdicts.training import judge_for
from thalweg.verdicts.verdict import ConstrainedVerdict, Verdict

# Each of the first rows is looked at. Later ones are looked at every so many of the rows so far.
LOOKS = 16
# The way travelled counts up to this many times the distance from the start, or the lengths of the problem there.
LEAP = 10


class ConstrainedJudge(Judge):
    def __init__(self, f: Objective, constraints: Constraints, start: Vector) -> None:
        super().__init__(f, start, needs_gradient=False)
        self._constraints = constraints
        # A path may climb to get inside, so every row that is looked at counts, unlike in what the run has `covered`.
        self._travelled = np.zeros(len(start))
        # A minimum that was found before the run had quite reached it.
        self._ahead: ConstrainedFinding | None = None

    def observe(self, p: Vector, value: float, g: Vector, gradient_norm: float, step: Step) -> Verdict | None:
        run = self._run
        row = run.row = run.row + 1
        if row and same(p, run.p):
            is_first = not self._idle_steps
            return self._observe_rest(step.idle) or (self._arrived(ARRIVED) if is_first and not step.idle else None)
        previous = run.p if row else p
        self._move_to(p, value, g, gradient_norm)
        self._repeats = self._idle_steps = 0
        if not math.isfinite(value):
            # Outside the feasible set f need have no value, and a method may still find its way in.
            if finite(p) and math.isnan(value) and self._may_come_in():
                return None
            return self._at_end(self._without_value() or self._ran_away())
        if row >= self._look_at:
            self._look_at = row + 1 + row // LOOKS
            if ending := self._arrived(ARRIVED):
                return ending
        if not (size := norm(p)) <= self._horizon:
            # A penalty that is still to grow may bring a run back from far outside.
            may_return = step.passing and self._kkt(NEARLY_ARRIVED * np.abs(p)).violated.any()
            if not size <= runaway.HUGE or (not may_return and self._is_running_away(3)):
                return self._at_end(self._ran_away())
        if step.passing:
            self._cycles.forget()
        elif period := self._cycles.period(row, p, previous, gradient_norm):
            return (
                self.stuck(LOST_IN_ROUNDING)
                if run.barely_moves(TRAPPED)
                else self.cut_short(verdict.cycle(row, period))
            )
        return None

    def stuck(self, cause: Stuck) -> Verdict:
        run = self._run
        if isinstance(cause, MethodFault):
            return self._with_multipliers(verdict.stalled(run.row, cause.reason))
        if not math.isfinite(run.value):
            return self._at_end(verdict.undefined(run.row, Text("the function has no value")))
        stopped = verdict.undefined if isinstance(cause, NoDerivative) else verdict.stalled
        arrival = self._arrived(NEARLY_ARRIVED, is_over=True)
        return arrival or self._at_end(self._unbounded() or stopped(run.row, cause.reason))

    def cut_short(self, ending: Verdict) -> Verdict:
        is_long = ending.kind == "limit" and self._run.row >= runaway.LONG_RUN
        return self._arrived(ARRIVED, is_over=True) or self._at_end((self._unbounded() if is_long else None) or ending)

    def _may_come_in(self) -> bool:
        here = self._kkt(0.0)
        return bool(here.violated.any() or (self._run.row == 0 and (here.active & ~self._constraints.equality).any()))

    def _move_to(self, p: Vector, value: float, g: Vector, gradient_norm: float) -> None:
        run = self._run
        run.move_to(p, value, g, gradient_norm)
        run.first_value = run.first_value if math.isfinite(run.first_value) else value
        if run.row < self._look_at:
            return
        away = np.abs(p - run.start)
        self._travelled = np.fmax(self._travelled, away)
        # A weak penalty leaps far out and comes back. That must not loosen what counts as arriving.
        if np.count_nonzero(self._travelled > LEAP * away):
            self._travelled = np.fmin(self._travelled, LEAP * np.fmax(away, self._start_lengths))

    @cached_property
    def _blur(self) -> Vector:
        """Solving for all coordinates at once leaves rounding in one that should stay 0."""
        return 32 * self._run.f.epsilon * self._start_lengths

    @cached_property
    def _start_lengths(self) -> Vector:
        f, start = self._run.f, self._run.start
        return units_at(self._constraints, start, f.gradient(start), f.hessian(start)).lengths

    def _kkt(self, reach: Vector | float) -> KKT:
        run, travelled = self._run, self._travelled * (self._travelled > self._blur)
        lengths = travelled if travelled.all() else np.where(travelled > 0, travelled, travelled.max() or 1.0)
        return kkt_at(self._constraints, run.p, run.g, reach + self._blur, lengths)

    def _surroundings(self) -> Surroundings:
        run = self._run
        around = run.surroundings()
        # After a wild leap the way travelled says nothing of the lengths that matter.
        if (self._travelled > VISIBLE * run.f.epsilon * np.abs(run.p) + 1e6 * self._blur).all() and (
            1e3 * around.covered > self._travelled
        ).all():
            around.lengths = self._travelled
        else:
            # Along a coordinate that only the constraints depend on, f alone would give an endless length.
            units = units_at(self._constraints, run.p, run.g, run.f.hessian(run.p)).lengths
            longest = np.fmax(np.fmax(around.covered, LEAP * units), VISIBLE * run.f.epsilon * np.abs(run.p))
            shortest = units * (around.covered <= self._blur)
            around.lengths = np.fmin(np.fmax(around.lengths, shortest), longest)
        return around

    def _arrived(self, share: float, is_over: bool = False) -> Verdict | None:
        """The verdict if the run is on a point where the KKT equations hold, or on a kink that is a minimum."""
        run = self._run
        reach = 10 * share * self._travelled + 32 * run.f.epsilon * np.abs(run.p)
        if (ahead := self._ahead) and not is_over and (np.abs(run.p - ahead.point) <= 10 * reach).all():
            around = self._surroundings()
            is_there = math.isfinite(run.value) and self._is_on(ahead, around, share, is_over)
            return self._reached_constrained(ahead, around) if is_there else None
        here = self._kkt(reach)
        stride = np.abs(run.p - run.trail[-2]) if len(run.trail) > 1 else np.inf
        # On a cusp or a kink the equations do not hold, and only the steps show that the run has settled.
        may_be_cusp = np.count_nonzero(here.active) >= max(2, len(reach)) and not self._constraints.linear.all()
        has_settled = (stride <= (10 if may_be_cusp else 1e-3) * reach).all()
        if not math.isfinite(run.value) or not (is_over or has_settled or self._is_near(here, reach)):
            return None
        around = self._surroundings()
        if is_over:
            here = self._kkt(reach := reach + 10 * share * around.lengths)
        if here.violated.any():
            return None
        other: Verdict | None = None
        if (held := held_point(around, reach + self._blur)) and self._is_on(held, around, share, is_over):
            other = verdict.with_zeros(self._reached_constrained(held, around), held.point, run.f.variables)
            if held.kind == "minimum":
                return other
        for found in (
            () if self._is_by_kink(reach) else kkt_points(here, around, reach + self._blur + 1e3 * around.rounding)
        ):
            if isinstance(found, str):
                is_tail = found == "tail" and run.has_fallen and not is_blocked(here, run.p - run.start)
                ending = verdict.endless_tail(run.row) if is_tail else verdict.plateau(run.row)
                other = other or self._with_multipliers(ending)
            elif self._is_on(found, around, share, is_over):
                if found.kind == "minimum":
                    return self._reached_constrained(found, around)
                other = other or self._reached_constrained(found, around)
            elif found.kind == "minimum" and found.multipliers is not None and not is_over:
                self._ahead = found
                return None
        if is_due := is_over or run.row >= self._review_at:
            self._review_at = run.row + max(32, run.row // 8)
        searches = (steep_minimum, kink_minimum) if is_due and not (other or held) else ()
        for sharp in filter(None, (search(here, around, reach) for search in searches)):
            return self._reached_constrained(sharp, around) if self._is_on(sharp, around, share, is_over) else None
        # A method may only pass through a point that is no minimum, as active_set does through corners.
        return other if is_over or self._idle_steps or (stride <= 1e3 * reach).all() else None

    def _is_by_kink(self, reach: Vector) -> bool:
        regulariser = self._run.f.regulariser
        return bool(regulariser and regulariser.on_kink(self._run.p, reach + self._blur).any())

    def _is_near(self, here: KKT, reach: Vector) -> bool:
        """A quick test that rules out most rows: ∇L must be no more than a move within reach could remove."""
        run = self._run
        if here.violated.any():
            return False
        multipliers, size = here.cone_multipliers, np.abs(run.g * here.lengths).max()
        left = np.abs(here.left_over(multipliers) * here.lengths).max()
        if left <= 1e-11 * size:
            return True
        if self._is_by_kink(reach):
            return len(run.trail) > 1 and bool((np.abs(run.p - run.trail[-2]) <= reach + self._blur).all())
        H = run.f.hessian(run.p) + self._constraints.hessian(run.p, multipliers)
        return bool(left <= (np.abs(H).dot(reach) * here.lengths).max())

    def _is_on(self, found: ConstrainedFinding, around: Surroundings, share: float, is_over: bool) -> bool:
        p, gap = self._run.p, np.abs(self._run.p - found.point) - digits.MARGIN * found.error
        gap -= 32 * self._run.f.epsilon * np.abs(p) + self._blur
        # Rounding of the constraints keeps a method further from the tip of a cusp.
        share = NEARLY_ARRIVED if found.multipliers is None else share * (10 if found.kind == "flat" else 1)
        if (gap <= share * self._travelled).all() and digits.agrees(p, found, ZERO):
            return True
        return is_over and bool((gap <= share * np.maximum(around.covered, 1e-2 * around.lengths)).all())

    def _reached_constrained(self, found: ConstrainedFinding, around: Surroundings) -> Verdict:
        ending = self._reached(
            replace(found, kink=False), replace(around, covered=np.maximum(around.covered, 1e-2 * around.lengths))
        )
        if found.steep:
            return verdict.on_steep_edge(ending, len(self._constraints))
        return verdict.constrained(ending, self._constraints.names, found.multipliers, found.kink)

    def _is_running_away(self, steps: int) -> bool:
        run = self._run
        return runaway.running_away(run, steps) and not is_blocked(self._kkt(0.0), run.p - run.start)

    def _unbounded(self) -> Verdict | None:
        run = self._run
        here = self._kkt(NEARLY_ARRIVED * run.covered())
        if not here.violated.any():
            if has_endless_slope(run.f, here, run.p, run.p - run.trail[0]):
                return verdict.endless_slope(run.row)
            if run.has_fallen and in_pit(run.surroundings(), run.p):
                return verdict.bottomless(run.row)
        elif run.has_fallen and has_endless_slope_beside(run.f, here, run.p):
            return verdict.endless_slope(run.row)
        return self._ran_away() if run.row and run.has_fallen and self._is_running_away(2) else None

    def _at_end(self, ending: Verdict, outside_wins: bool = False) -> Verdict:
        """The verdict on a run that has not arrived, with the constraints that its last point fails."""
        violated = self._kkt(ARRIVED * self._run.covered()).violated
        if violated.any() and finite(self._run.p):
            keeps_kind = ending.kind in ("diverged", "undefined") and not outside_wins
            names = [self._constraints.names[i] for i in np.flatnonzero(violated).tolist()]
            ending = replace(verdict.infeasible(ending, names), kind=ending.kind if keeps_kind else "infeasible")
        return self._with_multipliers(ending)

    def _with_multipliers(self, ending: Verdict) -> Verdict:
        multipliers = self._kkt(NEARLY_ARRIVED * self._run.covered()).multipliers.tolist()
        return ConstrainedVerdict(ending.kind, ending.message, [x if math.isfinite(x) else None for x in multipliers])


class IgnoringJudge(ConstrainedJudge):
    """For a method that cannot honour constraints. Its run ends as it would without them, and is then held to them."""

    def __init__(self, f: Objective, constraints: Constraints, start: Vector, method: Method) -> None:
        super().__init__(f, constraints, start)
        self._plain, self._title = judge_for(f, method, start), method.acting(limits.STEPS).title

    def observe(self, p: Vector, value: float, g: Vector, gradient_norm: float, step: Step) -> Verdict | None:
        self._run.row += 1
        self._move_to(p, value, g, gradient_norm)
        ending = self._plain.observe(p, value, g, gradient_norm, step)
        return ending and self._held_to_constraints(ending)

    def stuck(self, cause: Stuck) -> Verdict:
        return self._held_to_constraints(self._plain.stuck(cause))

    def cut_short(self, ending: Verdict) -> Verdict:
        return self._held_to_constraints(self._plain.cut_short(ending))

    def _held_to_constraints(self, ending: Verdict) -> Verdict:
        run, self.found = self._run, self._plain.found
        is_stationary = ending.kind in ("minimum", "saddle", "maximum", "flat")
        here = self._kkt(NEARLY_ARRIVED * run.covered())
        if is_stationary and here.active.any() and (arrival := self._arrived(NEARLY_ARRIVED, is_over=True)):
            return verdict.ignored(arrival, self._title)
        stopped = verdict.stopped(run.row)
        if self._kkt(ARRIVED * run.covered()).violated.any():
            ending = stopped if is_stationary else ending
        elif ending.kind == "saddle" and here.active.any():
            ending = stopped
        elif ending.kind == "diverged" and not has_endless_slope(run.f, here, run.p, run.p - run.trail[0]):
            is_ray = runaway.endless_slope(run) and not runaway.is_far(run)
            ending = verdict.out_of_steps(run.row) if is_ray else ending
        return verdict.ignored(self._at_end(ending, outside_wins=True), self._title)


def constrained_judge(f: Objective, constraints: Constraints, method: Method, start: Vector) -> Judge:
    """A user's own method may read the constraints without saying so. A hybrid goes by the method that ends it."""
    last = method.acting(limits.STEPS)
    if last.honours_constraints or not is_built_in(type(last).__module__):
        return ConstrainedJudge(f, constraints, start)
    return IgnoringJudge(f, constraints, start, method)
