"""The rows of a scene's runs, handed out as they are computed."""

from collections.abc import Generator
from dataclasses import dataclass
from time import perf_counter
from typing import Literal

from thalweg.core import limits
from thalweg.runs.driver import Driver, drive
from thalweg.runs.result import Rows
from thalweg.runs.scene import Scene
from thalweg.runs.verdict import Verdict
from thalweg.views.convergence import Comparison, compare
from thalweg.views.request import SLICE_SECONDS, Job, Request, RunnableScene

# A drag may leave time for nothing but the first slice, so that one is as long as a frame allows.
FIRST_SLICE_SECONDS = 0.009


@dataclass(frozen=True)
class Steps(Rows):
    """The next rows of one run, from row `first` on. Its last message carries the verdict."""

    run: int
    first: int
    verdict: Verdict | None
    type: Literal["steps"] = "steps"


@dataclass(frozen=True)
class Done:
    comparison: Comparison | None = None
    type: Literal["done"] = "done"


class RunRequest(Request):
    type: Literal["run"] = "run"
    scene: RunnableScene
    compare: bool = False

    def answer(self) -> Job:
        drivers = [drive(self.scene, index, limits.RUN_SECONDS) for index in range(len(self.scene.methods))]
        sent = [0] * len(drivers)
        seconds = FIRST_SLICE_SECONDS
        while True:
            going = [index for index, driver in enumerate(drivers) if driver.verdict is None]
            _share([drivers[index] for index in going], seconds)
            batch: list[object] = []
            for index in going:
                driver = drivers[index]
                batch.append(
                    Steps(**vars(driver.rows(sent[index])), run=index, first=sent[index], verdict=driver.verdict)
                )
                sent[index] = driver.row_count
            if all(driver.verdict for driver in drivers):
                yield [*batch, Done(compare(self.scene, drivers) if self.compare else None)]
                return
            yield batch
            seconds = SLICE_SECONDS


def _share(drivers: list[Driver], seconds: float) -> None:
    """Give each run an equal part of the time, and what the quick ones leave to the rest."""
    deadline = perf_counter() + seconds
    while drivers:
        for turn, driver in enumerate(drivers):
            driver.advance((deadline - perf_counter()) / (len(drivers) - turn))
        drivers = [driver for driver in drivers if driver.verdict is None and perf_counter() < deadline]


def advanced(
    scene: Scene, index: int, to_row: float, seconds: float = limits.RUN_SECONDS
) -> Generator[tuple[()], None, Driver]:
    """One run taken as far as a row, in slices. For use with `yield from` in a job."""
    driver = drive(scene, index, seconds)
    while True:
        driver.advance(SLICE_SECONDS, to_row)
        if driver.verdict is not None or driver.row_count > to_row:
            return driver
        yield ()
