"""A trial run, to see whether a rate descends."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat

from thalweg.core.effort import rehearsal_evaluations
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.vector import Matrix, Vector, norm

Descend = Callable[[Vector, Iterator[tuple[float, Objective]]], Iterator[Step]]

# A rehearsal ends early once a step is this share of the first: the run has as good as arrived.
SETTLED = 1e-9
STEPS_BETWEEN_LOOKS = 16
# Fewer steps than this cannot tell a swing that lasts from one that dies away.
LONG_ENOUGH = 200
FEWEST_STEPS = 2


class _Watched(Objective):
    """f, keeping the value that comes with each gradient, so that a step takes one evaluation."""

    latest: float

    def __init__(self, f: Objective) -> None:
        self.variables, self._f = f.variables, f
        self.count = 0

    def value(self, p: Vector) -> float:
        return self._f.value(p)

    def gradient(self, p: Vector) -> Vector:
        self.count += 1
        self.latest, g = self._f.value_and_gradient(p)
        return g

    def hessian(self, p: Vector) -> Matrix:
        return self._f.hessian(p)


def first_that_descends(
    f: Objective, p: Vector, descend: Descend, rates: Iterable[float], steps: int, monotone: bool
) -> float | None:
    """The rehearsals share one allowance, and each may use half of what is left of it."""
    watched, allowance = _Watched(f), rehearsal_evaluations(f)
    for rate in rates:
        affordable = max((allowance - watched.count) // 2, FEWEST_STEPS)
        if _descends(watched, p, descend, rate, min(steps, affordable), monotone):
            return rate
    return None


def _descends(watched: _Watched, p: Vector, descend: Descend, rate: float, steps: int, monotone: bool) -> bool:
    """Whether f never rises or, if it need not be `monotone`, stays below its start and calms down."""
    run = descend(p, repeat((rate, watched), steps + 1))
    point = next(run).point
    first = ceiling = watched.latest
    stride = norm(point - p)
    if not math.isfinite(first + stride):
        return True  # No rate can help, and the driver will say why.
    values, before, last = [], p, p
    size = abs(first)
    abyss = -1e100 * (1 + size)
    # A step asks about the point that it leaves, so each shows how the one before it ended.
    for index, step in enumerate(run):
        values.append(value := watched.latest)
        if not (value <= ceiling or value <= ceiling + 1e-14 * (size + abs(ceiling))):
            return False
        if monotone:
            ceiling = value
        if index % STEPS_BETWEEN_LOOKS == 0 and norm(step.point - point) <= SETTLED * stride:
            return True
        if value < abyss:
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
