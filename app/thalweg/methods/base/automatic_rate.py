"""A trial run, to see whether a rate descends."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, repeat

from thalweg.core.errors import Stuck
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import rounded
from thalweg.core.vector import Vector, norm, tolerance
from thalweg.core.work_budget import trial_run_evaluations
from thalweg.core.wrapper import Wrapper

Descend = Callable[[Vector, Iterator[tuple[float, Objective]]], Iterator[Step]]

# A trial run ends early once a step is this share of the first: the run has as good as arrived.
SETTLED = 1e-9
STEPS_BETWEEN_LOOKS = 16
# Fewer steps than this cannot tell a swing that lasts from one that dies away.
LONG_ENOUGH = 200
FEWEST_STEPS = 2
# A noisy run is calm if it ends up wandering within this share of its fall above its lowest value.
CALM = 0.05
CALMING_HALVINGS = 6


class _ValueKeeper(Wrapper):
    """f, keeping the value that comes with each gradient, so that a step takes one evaluation."""

    latest: float
    count = 0

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        self.count += 1
        self.latest, g = self.objective.value_and_gradient(p)
        return self.latest, g

    def gradient(self, p: Vector) -> Vector:
        return self.value_and_gradient(p)[1]

    def smooth_gradient(self, p: Vector) -> Vector:
        self.count += 1
        value, g = self.smooth.value_and_gradient(p)
        self.latest = value + (self.regulariser.value(p) if self.regulariser else 0.0)
        return g


def first_that_descends(
    f: Objective, p: Vector, descend: Descend, rates: Iterable[float], steps: int, monotone: bool
) -> float | None:
    """The trial runs share one allowance, and each may use half of what is left of it."""
    keeper, allowance = _ValueKeeper(f), trial_run_evaluations(f)
    for rate in rates:
        affordable = max((allowance - keeper.count) // 2, FEWEST_STEPS)
        if _descends(keeper, p, descend, rate, min(steps, affordable), monotone):
            return rate
    return None


def calm_rate(f: Objective, p: Vector, run_at: Callable[[float], Iterator[Step]], rate: float, steps: int) -> float:
    """Halve the rate until a trial run with its noise is calm, for as long as that makes it end lower."""
    steps = min(steps, LONG_ENOUGH, trial_run_evaluations(f) // 4)
    if steps < STEPS_BETWEEN_LOOKS:
        return rate
    first, best, best_level = f.value(p), rate, math.inf
    for each in (rounded(rate / 2**halvings, 2) for halvings in range(CALMING_HALVINGS + 1)):
        values = [first]
        with suppress(Stuck, ArithmeticError):
            values += [f.value(step.point) for step in islice(run_at(each), 3 * steps // 4, steps)]
        level, lowest = sum(values[1:]) / (len(values) - 1) if len(values) > 1 else math.nan, min(values)
        if level < best_level:
            best, best_level = each, level
        elif best_level < first:
            break
        if level - lowest <= CALM * (first - lowest):
            break
    return best


def _descends(keeper: _ValueKeeper, p: Vector, descend: Descend, rate: float, steps: int, monotone: bool) -> bool:
    """Whether f never rises or, if it need not be `monotone`, stays below its start and calms down."""
    run = descend(p, repeat((rate, keeper), steps + 1))
    point = next(run).point
    first = ceiling = keeper.latest
    stride = norm(point - p)
    if not math.isfinite(first + stride):
        return True  # No rate can help, and the driver will say why.
    values, before, last = [], p, p
    size = abs(first)
    unbounded = -1e100 * (1 + size)
    noise, settled = tolerance(1e-14, keeper.epsilon), tolerance(SETTLED, keeper.epsilon) * stride
    # A step asks about the point that it leaves, so each shows how the one before it ended.
    for index, step in enumerate(run):
        values.append(value := keeper.latest)
        if not (value <= ceiling or value <= ceiling + noise * (size + abs(ceiling))):
            return False
        if monotone:
            ceiling = value
        if index % STEPS_BETWEEN_LOOKS == 0 and norm(step.point - point) <= settled:
            return True
        if value < unbounded:
            return True  # f falls without bound, and would only overflow.
        before, last, point = last, point, step.point
    # Hopping to and fro across a soft valley need not raise f at all.
    hops = norm(point - before) < 0.02 * norm(point - last)
    return steps < LONG_ENOUGH or (not hops and (monotone or _calms_down(first, values)))


def _calms_down(first: float, values: list[float]) -> bool:
    """Whether the swings of f in the last quarter of a run are absent, negligible, or smaller than before."""
    quarter = len(values) // 4
    before, last, lowest = values[-2 * quarter : -quarter], values[-quarter:], min(values)
    if last == sorted(last, reverse=True):
        return True
    return max(last) - lowest <= max(0.75 * (max(before) - lowest), 1e-4 * (first - lowest))
