"""Each trial prints its rows of the table, and says whether it met its target."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from time import perf_counter, process_time

from bench.load.clients import Tally, heavy_user, student, visitor
from bench.load.host import Host
from bench.load.scenes import Message, busiest_landscapes, heaviest
from thalweg.core import limits

HEADER = "| Trial | Requests | Errors | Median | 95% | Slowest | Target | Cores: server, clients |\n|" + " --- |" * 8
TARGET = 0.1
TARGET_BESIDE_HEAVY = 0.25
# For the sockets to open before the first scene is due.
SETTLING = 2.0
SEARCH_STEP = 25


@dataclass
class Trials:
    host: Host
    seed: int
    students: int
    seconds: float
    soak_seconds: float
    mixed: bool
    _classes = 0

    def _clocks(self) -> tuple[float, float, float]:
        return perf_counter(), self.host.cpu_seconds(), process_time()

    def _report(self, name: str, tally: Tally, before: tuple[float, ...], target: float | None) -> bool:
        wall, server, clients = (now - then for now, then in zip(self._clocks(), before, strict=True))
        met = not tally.errors and (target is None or tally.quantile(0.95) <= target)
        waits = " | ".join(f"{1000 * tally.quantile(share):,.0f} ms" for share in (0.5, 0.95, 1))
        errors = "; ".join(f"{count} × {error}" for error, count in tally.errors.items()) or "0"
        verdict = "" if target is None else f"{1000 * target:g} ms, {'met' if met else 'missed'}"
        cores = f"{server / wall:.2f}, {clients / wall:.2f}"
        print(f"| {name} | {len(tally.waits):,} | {errors} | {waits} | {verdict} | {cores} |", flush=True)
        return met

    async def _class(self, size: int, seconds: float, heavy: Sequence[Message] = ()) -> Tally:
        tally, began, port = Tally(), perf_counter() + SETTLING, self.host.port
        self._classes += 1
        randoms = (Random(f"{self.seed} {self._classes} {number}") for number in range(size))
        await asyncio.gather(
            *(student(port, random, began, seconds, tally, self.mixed) for random in randoms),
            *(heavy_user(port, message, SETTLING + seconds, tally) for message in heavy),
        )
        return tally

    async def _timed(self, size: int, seconds: float, heavy: Sequence[Message] = ()) -> bool:
        beside = f", {len(heavy)} heavy users" if heavy else ""
        name, before = f"{size} students{beside}, {seconds:g} s", self._clocks()
        tally = await self._class(size, seconds, heavy)
        return self._report(name, tally, before, TARGET_BESIDE_HEAVY if heavy else TARGET)

    async def warm_up(self) -> None:
        """The gallery's formulas are compiled."""
        await self._class(self.students, 4)

    async def pages(self) -> bool:
        tally, before = Tally(), self._clocks()
        await asyncio.gather(*(visitor(self.host.port, tally) for _ in range(self.students)))
        return self._report(f"{self.students} cold page loads at once", tally, before, None)

    async def light(self) -> bool:
        return await self._timed(self.students, self.seconds)

    async def heavy(self) -> bool:
        return await self._timed(self.students, self.seconds, heaviest())

    async def landscapes(self) -> bool:
        met = await self._timed(self.students, self.seconds, busiest_landscapes())
        self._report_memory("afterwards")
        return met

    async def largest(self) -> bool:
        """By bisection, up to the limit on sockets."""
        holds, fails = 0, limits.SOCKETS // SEARCH_STEP + 1
        while fails - holds > 1:
            middle = (holds + fails) // 2
            holds, fails = (middle, fails) if await self._timed(middle * SEARCH_STEP, self.seconds) else (holds, middle)
        print(f"| The largest class that holds: {holds * SEARCH_STEP} |" + " |" * 7, flush=True)
        return holds * SEARCH_STEP >= self.students

    async def soak(self) -> bool:
        trial = asyncio.create_task(self._timed(self.students, self.soak_seconds, heaviest()))
        began = perf_counter()
        while not trial.done():
            self._report_memory(f"after {perf_counter() - began:.0f} s")
            await asyncio.wait([trial], timeout=max(self.soak_seconds / 10, 1))
        await asyncio.sleep(SETTLING)
        self._report_memory("once all have left")
        return trial.result()

    def _report_memory(self, when: str) -> None:
        server, *workers = (f"{size:.0f}" for size in self.host.megabytes())
        print(f"| Memory {when}: server {server} MB, workers {' + '.join(workers)} MB |" + " |" * 7, flush=True)
