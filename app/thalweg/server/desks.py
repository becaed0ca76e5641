"""A desk is a process at which jobs queue and take turns, a slice each. `OwnDesk` is this process."""

import asyncio
import heapq
from abc import ABC, abstractmethod
from time import perf_counter

from thalweg.core.errors import InputError
from thalweg.server.answers import Slice
from thalweg.server.jobs import Beginning, Jobs, Order

# Long enough for the details of a step to come whole, and so before the paths that they belong to.
OWN_SLICE_SECONDS = 0.008
# A job keeps its place in the queue for this much time, since taking turns would make all short jobs late.
SHORT_JOB_SECONDS = 0.03
# After that it lets those pass that come within so many times the time that it has had, but never starves.
YIELDING = 2
LONGEST_YIELD_SECONDS = 0.5
# A turn that lasts longer was stalled, as by another program, which says nothing of how long the next will take.
LONGEST_COUNTED_TURN = 0.1
# Of the event loop: enough for a new request to reach the queue, and for a worker to be given its next order.
PASSES_BETWEEN_SLICES = 10


class Desk(ABC):
    """Jobs go in order of arrival, but a long one gives way, so a drag never waits behind a long run."""

    def __init__(self) -> None:
        self._queue: list[tuple[float, int, asyncio.Future[None]]] = []
        self._taken = False
        self._earlier_turns, self._turn_began = 0.0, perf_counter()

    @property
    def now(self) -> float:
        """The desk's own clock, which leaves out stalls."""
        return self._earlier_turns + min(perf_counter() - self._turn_began, LONGEST_COUNTED_TURN)

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @property
    def load(self) -> int:
        return self.waiting + self._taken

    @property
    def lateness(self) -> float:
        """For how many seconds the next job's turn has been due."""
        return self.now - self._queue[0][0] if self._queue else 0.0

    async def wait_for_turn(self, number: int, served: float, arrived: float) -> None:
        """`served` is the seconds that the job has had, and `arrived` is by the desk's clock."""
        if self._taken:
            turn = asyncio.get_running_loop().create_future()
            giving_way = self.now + min(YIELDING * served, LONGEST_YIELD_SECONDS)
            heapq.heappush(self._queue, (arrived if served < SHORT_JOB_SECONDS else giving_way, number, turn))
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self._pass_on()
                raise
        self._taken = True
        self._earlier_turns, self._turn_began = self.now, perf_counter()

    def _end_turn(self, passes: int = 1) -> None:
        """After so many passes of the event loop, so that what has arrived meanwhile can take its place."""
        if passes:
            asyncio.get_running_loop().call_soon(self._end_turn, passes - 1)
        else:
            self._pass_on()

    def _pass_on(self) -> None:
        while self._queue:
            *_, turn = heapq.heappop(self._queue)
            if not turn.cancelled():
                return turn.set_result(None)
        self._taken = False
        return None

    @abstractmethod
    async def compute(self, number: int, beginning: Beginning) -> Slice | InputError:
        """One slice, by whoever has the turn. This ends the turn."""

    @abstractmethod
    def drop(self, number: int) -> None:
        """Free whatever a job holds."""


class OwnDesk(Desk):
    def __init__(self) -> None:
        super().__init__()
        self._jobs = Jobs()

    async def compute(self, number: int, beginning: Beginning) -> Slice | InputError:
        self._end_turn(PASSES_BETWEEN_SLICES)
        return self._jobs.obey(Order(number, OWN_SLICE_SECONDS, beginning, []), eager=True)

    def drop(self, number: int) -> None:
        self._jobs.drop(number)
