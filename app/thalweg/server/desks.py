"""Places where slices are computed, one at a time: this process, or a worker."""

import asyncio
import heapq
import os
import pickle
import sys
from abc import ABC, abstractmethod
from asyncio.subprocess import PIPE
from collections.abc import Coroutine
from contextlib import suppress
from time import perf_counter
from typing import Any, TypeVar

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.server.answers import Slice
from thalweg.server.jobs import Jobs, Order, Work
from thalweg.server.refusals import BusyError
from thalweg.server.worker import HEADER_BYTES, framed

# Long enough to pay for the journey to another process.
WORKER_SLICE_SECONDS = 0.015
# Long enough for the details of a step to come whole, and so before the paths that they belong to.
OWN_SLICE_SECONDS = 0.008
NO_JOB = -1
# A job keeps its place in the queue for this much time, since taking turns would make all short jobs late.
SHORT_JOB_SECONDS = 0.03
# After that it lets those pass that come within so many times the time that it has had, but never starves.
YIELDING = 2
LONGEST_YIELD_SECONDS = 0.5
# A turn that lasts longer was stalled, as by another program, which says nothing of how long the next will take.
LONGEST_COUNTED_TURN = 0.1
# Of the event loop: enough for a new request to reach the queue, and for a worker to be given its next order.
PASSES_BETWEEN_SLICES = 10

T = TypeVar("T")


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
    async def compute(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        """One slice, by whoever has the turn. This ends the turn."""

    @abstractmethod
    def drop(self, number: int) -> None:
        """Free whatever a job holds."""


class OwnDesk(Desk):
    def __init__(self) -> None:
        super().__init__()
        self._jobs = Jobs()

    async def compute(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        self._end_turn(PASSES_BETWEEN_SLICES)
        return self._jobs.obey(Order(number, OWN_SLICE_SECONDS, beginning, []), eager=True)

    def drop(self, number: int) -> None:
        self._jobs.drop(number)


class WorkerDesk(Desk):
    """Another process, started when it is first needed. If it dies or hangs, a new one takes its place."""

    def __init__(self, niceness: int) -> None:
        super().__init__()
        self.ready = False
        self._niceness = niceness
        self._abandoned: list[int] = []
        self._errands: set[asyncio.Task[Any]] = set()
        self._process: asyncio.subprocess.Process | None = None
        self._calling = self._closed = False

    async def _running(self) -> asyncio.subprocess.Process:
        if not self._closed and (self._process is None or self._process.returncode is not None):
            # Threads in the linear algebra would take the core that this desk exists to leave free.
            environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
            command = [sys.executable, "-P", "-m", "thalweg.server.worker", str(self._niceness)]
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, env=environment, limit=2**22
            )
        if self._closed or self._process is None:
            raise ProcessLookupError
        return self._process

    async def close(self) -> None:
        """Whoever is at this desk, or waiting for it, is told to try again."""
        self._closed = True
        self._kill()
        await asyncio.gather(*self._errands)
        await self._bury()

    def _kill(self) -> None:
        if self._process is not None and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _bury(self) -> None:
        self._kill()
        process, self._process, self.ready = self._process, None, False
        if process is not None:
            assert process.stdout is not None
            await process.stdout.read()
            await process.wait()

    async def compute(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        # The answer must be read even if whoever asked has gone, or the next job would get it.
        return await asyncio.shield(self._errand(self._exchange(number, beginning)))

    async def _exchange(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        try:
            order = framed(Order(number, WORKER_SLICE_SECONDS, beginning, self._abandoned))
            self._abandoned = []
            process = await self._running()
            assert process.stdin is not None and process.stdout is not None
            async with asyncio.timeout(limits.STEP_SECONDS):
                process.stdin.write(order)
                length = int.from_bytes(await process.stdout.readexactly(HEADER_BYTES))
                outcome: Slice | InputError = pickle.loads(await process.stdout.readexactly(length))
            self.ready = True
            return outcome
        except RecursionError:
            return TooLargeError(Text("That is nested too deeply."))
        # uvloop raises RuntimeError on writing to a closed pipe.
        except (OSError, EOFError, RuntimeError) as error:
            # One that never answered is not replaced until it is needed, since that could go on for ever.
            if self.ready:
                self.call()
            await self._bury()
            if isinstance(error, TimeoutError):
                limit = f"{limits.STEP_SECONDS:g}"
                return TooLargeError(Text("One step took over {limit} seconds, which is the limit.", limit=limit))
            return BusyError()
        finally:
            self._end_turn()

    def drop(self, number: int) -> None:
        self._abandoned.append(number)
        self.call()

    def call(self) -> None:
        """See that the process is running, and has heard what is abandoned."""
        if not (self._calling or self._closed):
            self._calling = True
            self._errand(self._empty_order())

    async def _empty_order(self) -> None:
        if self.ready:
            # Any order will do, and another may come.
            await asyncio.sleep(0.1)
        await self.wait_for_turn(NO_JOB, 0, self.now)
        self._calling = False
        if self._abandoned or not self.ready:
            await self._exchange(NO_JOB, None)
        else:
            self._end_turn()

    def _errand(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        # The event loop holds its tasks only weakly.
        task = asyncio.create_task(work)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)
        return task
