"""What is kept of a run beside its rows: whole points, and steps with their explanations, in bounded memory."""

import gc
from collections.abc import Sequence
from copy import copy
from types import FunctionType, ModuleType
from typing import NamedTuple

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.validation import Model
from thalweg.core.vector import Vector
from thalweg.verdicts.verdict import Verdict

# A run keeps so many numbers of its whole points, but room for no fewer points than this.
POINT_ENTRIES, FEWEST_POINTS = 4_000_000, 16
FEWEST_STEPS = 4
ROWS_BETWEEN_WEIGHINGS = 32
OBJECT_BYTES = 100


class Reached(NamedTuple):
    """A run as it stood when it had so many rows. `recent` holds the last three whole points, oldest first."""

    row_count: int
    recent: Sequence[Vector]
    last_step: Step
    verdict: Verdict | None = None


class Checkpoints:
    """Whenever the points or the steps outgrow their room, every other one is dropped."""

    def __init__(self, room: float) -> None:
        self.points: dict[int, Vector] = {}
        self.steps: dict[int, Reached] = {}
        self._room, self._point_stride, self._step_stride = room, 1, 1
        self._point_bytes = self._step_bytes = self._most_inner = 0

    @property
    def size(self) -> int:
        """In bytes."""
        return len(self.points) * self._point_bytes + len(self.steps) * self._step_bytes

    def up_to(self, last: int) -> "Checkpoints":
        part = copy(self)
        part.points = {row: each for row, each in self.points.items() if row <= last}
        part.steps = {row: each for row, each in self.steps.items() if row <= last}
        return part

    def note(self, row: int, recent: Sequence[Vector], step: Step) -> None:
        if row % self._point_stride == 0:
            self.points[row], self._point_bytes = step.point, step.point.nbytes
            if len(self.points) > max(POINT_ENTRIES // len(step.point), FEWEST_POINTS):
                self._point_stride *= 2
                self.points = dict([*self.points.items()][::2])
        # Row 1 is reached by the first step, which is the one that the page opens on.
        if row == 0 or (row - 1) % self._step_stride:
            return
        self.steps[row] = reached = Reached(row + 1, tuple(recent), step)
        if row < 4 or len(self.steps) % ROWS_BETWEEN_WEIGHINGS == 0 or step.inner_steps > self._most_inner:
            self._most_inner = max(self._most_inner, step.inner_steps)
            # Neighbours share two of their three points.
            shared = 2 * step.point.nbytes * (self._step_stride == 1)
            self._step_bytes = max(self._step_bytes, _bytes_held(reached) - shared)
        while len(self.steps) > max(self._room / self._step_bytes, FEWEST_STEPS):
            self._step_bytes += 2 * step.point.nbytes * (self._step_stride == 1)
            self._step_stride *= 2
            self.steps = dict([*self.steps.items()][::2])


def _bytes_held(root: object) -> int:
    """An explanation is a closure, and only a walk through it tells how many arrays it keeps alive."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        each = waiting.pop()
        if id(each) in seen or isinstance(each, type | ModuleType | Model | Objective):
            continue
        seen.add(id(each))
        total += OBJECT_BYTES
        if isinstance(each, np.ndarray):
            total += each.nbytes if each.base is None else 0
            waiting.append(each.base)
        else:
            waiting += each.__closure__ or () if isinstance(each, FunctionType) else gc.get_referents(each)
    return total
