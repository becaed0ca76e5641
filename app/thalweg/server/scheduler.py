"""Decides whether a job is taken on, and in which process.

Every job but a background one begins as light. One that proves heavy, by the processor time that it takes, starts again
in a worker of low priority. Requests are not limited by IP address, because a class often shares one.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from itertools import count
from math import inf
from time import perf_counter
from typing import Literal, TypeAlias

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.dispatch.answers import Computation
from thalweg.dispatch.session import Slices
from thalweg.protocol.errors import BusyError
from thalweg.server.memory import size_of
from thalweg.server.worker import LIGHT_SLICE_SECONDS, Order
from thalweg.server.worker_process import OwnProcess, OwnThread, WorkerProcess

LIGHT_WORKERS = 2
# Processor time. A job is heavy once it has had this much, which is also the most that moving it can waste.
LIGHT_JOB_SECONDS = 0.25
# A client's jobs of one type that each take longer than this count as one long job, and so give way to others.
LONG_JOB_SECONDS = 0.02
# For so long, what a client's jobs took decides how its next ones begin.
REMEMBERED_SECONDS = 10.0
# More than one page has waiting at a time.
BUSY_QUEUE = 4
# A job of up to so many rows always has room, whatever the large ones have taken.
SMALL_SIZE = 100_000

Process: TypeAlias = OwnProcess | WorkerProcess


@dataclass
class _Placement:
    owner: str | None
    size: float
    process: Process


class _History:
    """The processor time of each client's latest jobs, by type of request. It is infinite after a heavy one."""

    def __init__(self) -> None:
        # With the time at which each is forgotten, soonest first.
        self._spent: dict[tuple[str, str | None], tuple[float, float]] = {}

    def spent(self, work: Computation) -> float:
        keys = [(work.owner, work.message["type"]), (work.owner, None)] if work.owner else []
        entries = (self._spent[key] for key in keys if key in self._spent)
        return max((seconds for seconds, until in entries if perf_counter() < until), default=0.0)

    def note(self, work: Computation, seconds: float, *, any_type: bool = False) -> None:
        if work.owner and not work.background:
            key, now = (work.owner, None if any_type else work.message["type"]), perf_counter()
            self._spent.pop(key, None)
            self._spent[key] = seconds, now + REMEMBERED_SECONDS
            while self._spent[oldest := next(iter(self._spent))][1] < now:
                del self._spent[oldest]


class Scheduler:
    """With no workers, everything is computed in one thread of the server's own process."""

    def __init__(self, heavy_workers: int) -> None:
        self._own = OwnProcess() if heavy_workers else OwnThread()
        self._light = [WorkerProcess(heavy=False) for _ in range(LIGHT_WORKERS if heavy_workers else 0)]
        self._heavy = [WorkerProcess(heavy=True) for _ in range(heavy_workers)]
        self._numbers = count()
        self._open = {"sockets": 0, "requests": 0}
        self._jobs: dict[int, _Placement] = {}
        self._history = _History()
        self._closed = False

    async def started(self) -> None:
        for worker in (*self._light, *self._heavy):
            await asyncio.shield(worker.started)

    def load(self) -> dict[str, int]:
        return self._open | {"jobs": len(self._jobs)}

    async def close(self) -> None:
        """Every answer that is under way ends with a refusal, which tells its client to try again."""
        self._closed = True
        self._own.close()
        for worker in (*self._light, *self._heavy):
            await worker.close()

    @contextmanager
    def admitting(self, kind: Literal["sockets", "requests"]) -> Iterator[None]:
        """Counts a socket or an HTTP request for as long as it is open. Raises `BusyError`."""
        if self._open[kind] >= limits.SOCKETS:
            text = Text("The server takes {limit} sockets and as many requests at once.", limit=f"{limits.SOCKETS:,}")
            raise BusyError(text)
        self._open[kind] += 1
        try:
            yield
        finally:
            self._open[kind] -= 1

    async def compute(self, work: Computation) -> Slices:
        """The answer, a slice each time that the caller is ready for one. Raises `InputError`."""
        number, size, earlier = next(self._numbers), size_of(work.message), self._history.spent(work)
        sent: list[bytes] = []
        for heavy in (True,) if work.background or earlier == inf else (False, True):
            with self._placing(number, work.owner, size, heavy) as process:
                order, queue = Order(number, work, tuple(sent)), process.queue
                served, arrived, movable = 0.0, queue.now, bool(self._heavy) and not heavy
                while True:
                    await queue.wait_for_turn(number, served + (0 if heavy else earlier), arrived)
                    busy = process is not self._own and (heavy or queue.waiting >= BUSY_QUEUE)
                    outcome, seconds = await process.take_turn(order._replace(busy=busy))
                    order, served = Order(number), served + seconds
                    if self._closed:
                        raise BusyError
                    long_slice = outcome is None or seconds > LIGHT_SLICE_SECONDS
                    if proved_heavy := bool(self._heavy) and (long_slice or served > LIGHT_JOB_SECONDS):
                        # The cause of a long slice, such as a large table, is usually in all of the client's requests.
                        self._history.note(work, inf, any_type=long_slice)
                    elif not heavy:
                        self._history.note(work, earlier + served if served > LONG_JOB_SECONDS else 0)
                    if isinstance(outcome, InputError):
                        # Raised itself, it would form a cycle with this frame, and keep the message in memory.
                        raise copy(outcome)
                    if outcome is not None:
                        yield outcome
                        if outcome.finished:
                            return
                        sent += outcome.replies if movable else ()
                    if proved_heavy and movable:
                        break

    @contextmanager
    def _placing(self, number: int, owner: str | None, size: float, heavy: bool) -> Iterator[Process]:
        process = self._process_for(owner, heavy)
        self._check_room(process, size, heavy)
        self._jobs[number] = _Placement(owner, size, process)
        try:
            yield process
        finally:
            del self._jobs[number]
            process.drop(number)

    def _process_for(self, owner: str | None, heavy: bool) -> Process:
        if heavy and self._heavy:
            # A client keeps to one, which has its table read and its formula compiled.
            return self._heavy[hash(owner) % len(self._heavy)] if owner else min(self._heavy, key=_load)
        # Before the workers have started, the first visitor is served here.
        if not any(worker.started.done() for worker in self._light):
            return self._own
        ready = [worker for worker in self._light if worker.ready] or self._light
        # One client's requests share a queue, so that they are answered in order.
        beside = (job.process for job in self._jobs.values() if owner and job.owner == owner and job.process in ready)
        return next(beside, None) or min(ready, key=_load)

    def _check_room(self, process: Process, size: float, heavy: bool) -> None:
        held = (job.size for job in self._jobs.values())
        if size > SMALL_SIZE and self._jobs and size + sum(held) > limits.SERVER_SIZE:
            limit = f"{limits.SERVER_SIZE:,}"
            raise BusyError(Text("The server holds at most {limit} rows at once. Try again in a moment.", limit=limit))
        if process.queue.waiting >= limits.WAITING_REQUESTS:
            limit = f"{limits.WAITING_REQUESTS:,}"
            raise BusyError(Text("At most {limit} requests can wait. Try again in a moment.", limit=limit))
        # A queue of heavy jobs is late whenever their steps are long.
        if not heavy and process.queue.lateness > limits.WAITING_SECONDS:
            raise BusyError


def _load(process: Process) -> int:
    return process.queue.load
