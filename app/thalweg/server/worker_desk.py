"""The server's end of a worker process."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.server.answers import Slice
from thalweg.server.desks import Desk
from thalweg.server.jobs import Beginning, Order
from thalweg.server.refusals import BusyError
from thalweg.server.worker import HEADER_BYTES, framed

# Long enough to pay for the journey to another process.
WORKER_SLICE_SECONDS = 0.015
NO_JOB = -1

T = TypeVar("T")


class WorkerDesk(Desk):
    """Another process, started when it is first needed. If it dies or hangs, a new one takes its place."""

    def __init__(self, niceness: int) -> None:
        super().__init__()
        self.ready = False
        self._niceness = niceness
        self._abandoned: list[int] = []
        self._errands: set[asyncio.Task[Any]] = set()
        self._process: asyncio.subprocess.Process | None = None
        self._waking = self._closed = False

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
            with suppress(OSError):
                # Its own `kill` would reap a process that has just died, which asyncio then logs as unknown.
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    async def _bury(self) -> None:
        self._kill()
        process, self._process, self.ready = self._process, None, False
        if process is not None:
            assert process.stdout is not None
            await process.stdout.read()
            await process.wait()

    async def compute(self, number: int, beginning: Beginning) -> Slice | InputError:
        # The answer must be read even if whoever asked has gone, or the next job would get it.
        return await asyncio.shield(self._errand(self._exchange(number, beginning)))

    async def _exchange(self, number: int, beginning: Beginning) -> Slice | InputError:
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
                self.wake()
            await self._bury()
            if isinstance(error, TimeoutError):
                limit = f"{limits.STEP_SECONDS:g}"
                return TooLargeError(Text("One step took over {limit} seconds, which is the limit.", limit=limit))
            return BusyError()
        finally:
            self._end_turn()

    def drop(self, number: int) -> None:
        self._abandoned.append(number)
        self.wake()

    def wake(self) -> None:
        """See that the process is running, and has heard what is abandoned."""
        if not (self._waking or self._closed):
            self._waking = True
            self._errand(self._empty_order())

    async def _empty_order(self) -> None:
        if self.ready:
            # Any order will do, and another may come.
            await asyncio.sleep(0.1)
        await self.wait_for_turn(NO_JOB, 0, self.now)
        self._waking = False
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
