"""Decides whether a request is taken on, and at which desk."""

from collections.abc import AsyncGenerator
from itertools import count
from time import perf_counter
from typing import Any

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.server.answers import Slice
from thalweg.server.capacity import BusyError, weigh
from thalweg.server.desks import Desk, OwnDesk, WorkerDesk
from thalweg.server.jobs import Work


class Office:
    """Light work is done in this process, where it is soonest back. Heavy and background work goes to workers."""

    def __init__(self, workers: int) -> None:
        self.sockets = 0
        self._own = OwnDesk()
        self._workers = [WorkerDesk() for _ in range(workers)]
        self._numbers = count()
        self._jobs = 0
        self._size = 0.0

    def new_client(self) -> int:
        return next(self._numbers)

    def load(self) -> dict[str, int]:
        return {"sockets": self.sockets, "jobs": self._jobs}

    async def close(self) -> None:
        for worker in self._workers:
            await worker.close()

    async def slices(
        self, work: Work, message: Any, length: int, *, background: bool = False, client: int = 0
    ) -> AsyncGenerator[Slice, None]:
        """The answer, a slice each time that the caller is ready for one. Raises `InputError`.

        A client always gets the same worker, which is where its large tables are kept.
        """
        weight = weigh(message, length)
        desk: Desk = self._own
        if self._workers and (weight.heavy or background):
            desk = self._workers[client % len(self._workers)]
        # Room is always left for light work, whatever the heavy work has taken.
        full = weight.heavy and self._size + weight.size > limits.SERVER_SIZE
        if full or desk.waiting >= limits.WAITING_REQUESTS:
            raise BusyError
        number, served = next(self._numbers), 0.0
        beginning: tuple[Work, Any] | None = (work, message)
        self._jobs += 1
        self._size += weight.size
        try:
            while True:
                await desk.wait_for_turn(served)
                began = perf_counter()
                outcome, beginning = await desk.compute(number, beginning), None
                served += perf_counter() - began
                if isinstance(outcome, InputError):
                    raise outcome
                yield outcome
                if outcome.finished:
                    return
        finally:
            self._jobs -= 1
            self._size -= weight.size
            desk.drop(number)
