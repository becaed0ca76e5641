"""Decides whether a request is taken on, and at which desk. A class shares one address, so none is rationed."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from itertools import count
from time import perf_counter, thread_time
from typing import Any, Literal

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.server.answers import Slice
from thalweg.server.desks import Desk, OwnDesk
from thalweg.server.jobs import Beginning, Work
from thalweg.server.refusals import BusyError
from thalweg.server.weighing import weigh
from thalweg.server.worker_desk import WorkerDesk

HEAVY_NICENESS = 19
# With so many jobs at its own desk, or so many sockets, the server has a class before it and starts the spares.
CROWDED_DESK, CROWDED_ROOM = 8, 30
SPARES = 2
# Weighing is a guess. After a slice this long at the server's own desk, a client counts as heavy for a while.
SLOW_SLICE_SECONDS = 0.08
SLOW_CLIENT_SECONDS = 10.0
# The same for a spare, whose slice can be timed only by the wall clock.
SLOW_SPARE_SECONDS = 0.4


@dataclass
class Client:
    """One socket. Every HTTP request is a new client with number 0, so all find their tables in the same worker."""

    number: int = 0
    heavy_until: float = 0.0


class Office:
    """Light work is done in this process, where it is soonest back, or by spare processes when there is a crowd.

    Heavy and background work goes to workers of low priority.
    """

    def __init__(self, workers: int) -> None:
        self._own = OwnDesk()
        self._spares = [WorkerDesk(niceness=0) for _ in range(SPARES)]
        self._workers = [WorkerDesk(HEAVY_NICENESS) for _ in range(workers)]
        for worker in self._workers:
            worker.wake()
        self._numbers = count()
        self._open = {"sockets": 0, "requests": 0}
        self._jobs = 0
        self._size = 0.0
        self._closed = False

    def new_client(self) -> Client:
        return Client(next(self._numbers))

    def load(self) -> dict[str, int]:
        return self._open | {"jobs": self._jobs}

    async def close(self) -> None:
        """Every answer that is under way ends with a refusal, which tells its client to try again."""
        self._closed = True
        for desk in (*self._spares, *self._workers):
            await desk.close()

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

    def _desk_for(self, client: Client, heavy: bool) -> Desk:
        if not self._workers:
            return self._own
        if heavy or perf_counter() < client.heavy_until:
            # Always the same one, which is where the client's large tables are kept.
            return self._workers[client.number % len(self._workers)]
        if all(spare.ready for spare in self._spares):
            # While this process computes it gives no orders, and a spare that has ended its slice stands idle.
            quiet = not any(desk.load for desk in (self._own, *self._spares))
            return self._own if quiet else min(self._spares, key=lambda spare: spare.load)
        if self._own.load >= CROWDED_DESK or self._open["sockets"] >= CROWDED_ROOM:
            for spare in self._spares:
                spare.wake()
        return self._own

    def _check_room(self, desk: Desk, heavy: bool, size: float) -> None:
        # Room is always left for light work, whatever the heavy work has taken.
        if heavy and self._jobs and self._size + size > limits.SERVER_SIZE:
            limit = f"{limits.SERVER_SIZE:,}"
            raise BusyError(Text("The server holds at most {limit} rows at once. Try again in a moment.", limit=limit))
        if desk.waiting >= limits.WAITING_REQUESTS:
            limit = f"{limits.WAITING_REQUESTS:,}"
            raise BusyError(Text("At most {limit} requests can wait. Try again in a moment.", limit=limit))
        # A worker's queue is late whenever its steps are long, and a slow client's light work waits there too.
        if not heavy and desk not in self._workers and desk.lateness > limits.WAITING_SECONDS:
            raise BusyError

    async def slices(
        self, work: Work, message: Any, length: int, *, background: bool = False, client: Client | None = None
    ) -> AsyncGenerator[Slice, None]:
        """The answer, a slice each time that the caller is ready for one. Raises `InputError`."""
        client, weight = client or Client(), weigh(message, length)
        heavy = weight.heavy or background
        desk = self._desk_for(client, heavy)
        self._check_room(desk, heavy, weight.size)
        number, served, arrived = next(self._numbers), 0.0, desk.now
        beginning: Beginning = (work, message)
        self._jobs += 1
        self._size += weight.size
        try:
            while not self._closed:
                await desk.wait_for_turn(number, served, arrived)
                began, computed = perf_counter(), thread_time()
                outcome, beginning = await desk.compute(number, beginning), None
                took = perf_counter() - began
                served += took
                slow_here = desk is self._own and thread_time() - computed > SLOW_SLICE_SECONDS
                if slow_here or (desk in self._spares and took > SLOW_SPARE_SECONDS):
                    client.heavy_until = perf_counter() + SLOW_CLIENT_SECONDS
                if isinstance(outcome, InputError):
                    # Raised itself, it would form a cycle with this frame, and keep the message in memory.
                    raise copy(outcome)
                yield outcome
                if outcome.finished:
                    return
            raise BusyError
        finally:
            self._jobs -= 1
            self._size -= weight.size
            desk.drop(number)
