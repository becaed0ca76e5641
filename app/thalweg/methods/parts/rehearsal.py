"""A trial run, to see whether a rate descends."""

import math
from collections.abc import Callable, Iterator
from itertools import repeat

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.vector import Matrix, Vector, norm

Descend = Callable[[Vector, Iterator[tuple[float, Objective]]], Iterator[Step]]

# A rehearsal ends early once a step is this share of the first: the run has as good as arrived.
SETTLED = 1e-9
STEPS_BETWEEN_LOOKS = 16


class _Watched(Objective):
    """f, keeping the value that comes with each gradient, so that a step takes one evaluation."""

    latest: float

    def __init__(self, f: Objective) -> None:
        self.variables, self._f = f.variables, f

    def value(self, p: Vector) -> float:
        return self._f.value(p)

    def gradient(self, p: Vector) -> Vector:
        self.latest, g = self._f.value_and_gradient(p)
        return g

    def hessian(self, p: Vector) -> Matrix:
        return self._f.hessian(p)


def descends(f: Objective, p: Vector, descend: Descend, rate: float, steps: int, monotone: bool) -> bool:
    """Whether f never rises in so many steps or, if they need not be `monotone`, never rises above its start."""
    watched = _Watched(f)
    run = descend(p, repeat((rate, watched), steps + 1))
    point = next(run).point
    first = ceiling = watched.latest
    stride = norm(point - p)
    if not math.isfinite(first + stride):
        return True  # No rate can help, and the driver will say why.
    # A step asks about the point that it leaves, so each shows how the one before it ended.
    for index, step in enumerate(run):
        value = watched.latest
        if not value <= ceiling + 1e-14 * (abs(first) + abs(ceiling)):
            return False
        if monotone:
            ceiling = value
        if index % STEPS_BETWEEN_LOOKS == 0 and norm(step.point - point) <= SETTLED * stride:
            break
        if value < -1e100 * (1 + abs(first)):
            break  # f falls without bound, and would only overflow.
        point = step.point
    return True
