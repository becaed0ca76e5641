"""Places where slices are computed, one at a time: this process, or a worker."""

import asyncio
import heapq
import os
import pickle
import sys
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from contextlib import suppress
from itertools import count
from typing import Any, TypeVar

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.server.answers import Slice
from thalweg.server.capacity import BusyError
from thalweg.server.jobs import Jobs, Order, Work
from thalweg.server.worker import HEADER_BYTES, framed

# Long enough to pay for the journey to another process.
WORKER_SLICE_SECONDS = 0.015
NO_JOB = -1

T = TypeVar("T")


class Desk(ABC):
    """The job that has had the least time goes first, so a drag never waits behind a long run."""

    def __init__(self) -> None:
        self._queue: list[tuple[float, int, asyncio.Future[None]]] = []
        self._tickets = count()
        self._taken = False

    @property
    def waiting(self) -> int:
        return len(self._queue)

    async def wait_for_turn(self, served: float) -> None:
        if self._taken:
            turn = asyncio.get_running_loop().create_future()
            heapq.heappush(self._queue, (served, next(self._tickets), turn))
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self._pass_on()
                raise
        self._taken = True

    def _end_turn(self) -> None:
        # A pass through the event loop first, so that what has arrived meanwhile can take its place in the queue.
        asyncio.get_running_loop().call_soon(self._pass_on)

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
        self._end_turn()
        return self._jobs.obey(Order(number, 0.002, beginning, []))

    def drop(self, number: int) -> None:
        self._jobs.drop(number)


class WorkerDesk(Desk):
    """A process of low priority. If it dies or hangs, another takes its place."""

    def __init__(self) -> None:
        super().__init__()
        self._abandoned: list[int] = []
        self._errands: set[asyncio.Task[Any]] = set()
        self._process = asyncio.create_task(self._spawn())

    async def _spawn(self) -> asyncio.subprocess.Process:
        # Threads in the linear algebra would take the core that this desk exists to leave free.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        command, pipe = [sys.executable, "-P", "-m", "thalweg.server.worker"], asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, env=environment, limit=2**22)

    async def close(self) -> None:
        for errand in self._errands:
            errand.cancel()
        await self._kill()

    async def _kill(self) -> None:
        process = await self._process
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()

    async def compute(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        # The answer must be read even if whoever asked has gone, or the next job would get it.
        return await asyncio.shield(self._errand(self._exchange(number, beginning)))

    async def _exchange(self, number: int, beginning: tuple[Work, Any] | None) -> Slice | InputError:
        try:
            process = await self._process
            assert process.stdin is not None and process.stdout is not None
            abandoned, self._abandoned = self._abandoned, []
            async with asyncio.timeout(limits.STEP_SECONDS):
                process.stdin.write(framed(Order(number, WORKER_SLICE_SECONDS, beginning, abandoned)))
                length = int.from_bytes(await process.stdout.readexactly(HEADER_BYTES))
                outcome: Slice | InputError = pickle.loads(await process.stdout.readexactly(length))
            return outcome
        except (TimeoutError, asyncio.IncompleteReadError) as error:
            await self._kill()
            self._process = asyncio.create_task(self._spawn())
            if isinstance(error, TimeoutError):
                limit = f"{limits.STEP_SECONDS:g}"
                return TooLargeError(Text("One step took over {limit} seconds, which is the limit.", limit=limit))
            return BusyError()
        except RecursionError:
            return InputError(Text("The message is nested too deeply."))
        finally:
            self._end_turn()

    def drop(self, number: int) -> None:
        self._abandoned.append(number)
        if len(self._abandoned) == 1:
            self._errand(self._tell_of_abandoned())

    async def _tell_of_abandoned(self) -> None:
        """Any order carries the news, so this matters only when no other comes."""
        await asyncio.sleep(0.1)
        if self._abandoned:
            await self.wait_for_turn(0)
            await self._exchange(NO_JOB, None)

    def _errand(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        # The event loop holds its tasks only weakly.
        task = asyncio.create_task(work)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)
        return task
