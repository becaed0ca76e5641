"""The order in which one process's jobs take turns, a slice each."""

import asyncio
import heapq
from time import perf_counter

# A job keeps its place in the queue for this much time, since taking turns would make all short jobs late.
SHORT_JOB_SECONDS = 0.03
# After that it lets those pass that come within so many times the time that it has had, but never starves.
YIELDING = 2
LONGEST_YIELD_SECONDS = 0.5
# A turn that lasts longer was stalled, as by another program, which says nothing of how long the next will take.
LONGEST_COUNTED_TURN = 0.1


class TurnQueue:
    """Jobs go in order of arrival, but a long one gives way, so a drag never waits behind a long run."""

    def __init__(self) -> None:
        self._turns: list[tuple[float, int, asyncio.Future[None]]] = []
        self._taken = False
        self._earlier_turns, self._turn_began = 0.0, perf_counter()

    @property
    def now(self) -> float:
        """The queue's own clock, which leaves out stalls."""
        return self._earlier_turns + min(perf_counter() - self._turn_began, LONGEST_COUNTED_TURN)

    @property
    def waiting(self) -> int:
        return len(self._turns)

    @property
    def load(self) -> int:
        return self.waiting + self._taken

    @property
    def lateness(self) -> float:
        """For how many seconds the next job's turn has been due."""
        return self.now - self._turns[0][0] if self._turns else 0.0

    async def wait_for_turn(self, number: int, served: float, arrived: float) -> None:
        """`served` is the seconds that the job has had, and `arrived` is by the queue's clock."""
        if self._taken:
            turn = asyncio.get_running_loop().create_future()
            giving_way = self.now + min(YIELDING * served, LONGEST_YIELD_SECONDS)
            heapq.heappush(self._turns, (arrived if served < SHORT_JOB_SECONDS else giving_way, number, turn))
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self._pass_on()
                raise
        self._taken = True
        self._earlier_turns, self._turn_began = self.now, perf_counter()

    def end_turn(self, passes: int = 1) -> None:
        """After so many passes of the event loop, so that what has arrived meanwhile can take its place."""
        if passes:
            asyncio.get_running_loop().call_soon(self.end_turn, passes - 1)
        else:
            self._pass_on()

    def _pass_on(self) -> None:
        while self._turns:
            *_, turn = heapq.heappop(self._turns)
            if not turn.cancelled():
                return turn.set_result(None)
        self._taken = False
        return None
