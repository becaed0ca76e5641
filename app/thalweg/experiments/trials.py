"""Runs an experiment's trials, and keeps notes from which it can be taken up again."""

from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Sequence
from struct import Struct
from struct import error as StructError
from typing import Literal, NamedTuple, get_args

from thalweg.core.errors import InputError
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.experiments.arrival import arrival_row
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.cost import advance_within, in_gradients, prices
from thalweg.runs.driver import Driver

# In `Work`. One run may not use up the time of the whole experiment.
TRIAL_WORK = 8e9

Ending = Literal[
    "arrived",
    "minimum",
    "flat",
    "saddle",
    "maximum",
    "diverged",
    "cycle",
    "stalled",
    "undefined",
    "limit",
    "infeasible",
]
ENDINGS: tuple[Ending, ...] = get_args(Ending)
_NOTE = Struct("<B5d")


class Outcome(NamedTuple):
    """How a run ended, what it had spent by then, and its first and last coordinate there.

    `gradients` counts a Hessian as n of them, and `cost` also counts the values of f.
    """

    ending: Ending
    steps: float
    gradients: float
    cost: float
    x: float
    y: float


class TrialLog:
    """An experiment asks for the same trials in the same order every time, so its notes can stand in for them.

    The page holds the notes, and the server nothing.
    """

    def __init__(self, notes: Sequence[str] = ()) -> None:
        try:
            rows = _NOTE.iter_unpack(b"".join(b64decode(part, validate=True) for part in notes))
            self._known = deque(Outcome(ENDINGS[ending], *numbers) for ending, *numbers in rows)
        except (ValueError, IndexError, StructError):
            raise InputError(Text("The experiment's notes are damaged."), "notes") from None
        self._fresh = bytearray()
        self.count = 0

    @property
    def replaying(self) -> bool:
        return bool(self._known)

    def run(self, trial: Callable[[], Sliced[Outcome]]) -> Sliced[Outcome]:
        yield ()
        if self._known:
            outcome = self._known.popleft()
        else:
            outcome = yield from trial()
            self._fresh += _NOTE.pack(ENDINGS.index(outcome.ending), *outcome[1:])
        self.count += 1
        return outcome

    def take_notes(self) -> tuple[int, str]:
        """Those on the trials since the last time, after the number of the first."""
        fresh, self._fresh = self._fresh, bytearray()
        return self.count - len(fresh) // _NOTE.size, b64encode(fresh).decode()


def to_verdict(f: Objective, driver: Driver) -> Sliced[Outcome]:
    yield from advance_within(driver, f, TRIAL_WORK, SLICE_SECONDS / 2)
    return _outcome(driver, driver.verdict.kind if driver.verdict else "limit", driver.row_count - 1)


def to_arrival(f: Objective, driver: Driver) -> Sliced[Outcome]:
    """Only the run's end shows whether it had arrived."""
    end = yield from to_verdict(f, driver)
    row = yield from arrival_row(f, driver)
    return end if row is None else _outcome(driver, "arrived", row)


def _outcome(driver: Driver, ending: Ending, row: int) -> Outcome:
    cost, point = driver.rows(row).cost, driver.points[row]
    size = len(driver.recent[-1])
    gradients = cost.gradients[0] + prices(size).hessians * cost.hessians[0]
    return Outcome(ending, row, float(gradients), float(in_gradients(cost, size)[0]), float(point[0]), float(point[-1]))
