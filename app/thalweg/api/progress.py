"""Runs a scene for Python and the command line: it shows progress, and Ctrl+C keeps the rows so far."""

import sys
from math import inf
from time import perf_counter

from thalweg.core.text import Text, number
from thalweg.exports.result_text import for_console
from thalweg.runs.driver import Driver, drive, result_of
from thalweg.runs.kept import kept_run
from thalweg.runs.result import SceneResult
from thalweg.scene.scene import Scene

# On a screen one line is rewritten. A log gets a new line each time, and so gets them less often.
FIRST_SECONDS, SCREEN_SECONDS, LOG_SECONDS = 1.0, 0.2, 5.0
# Sooner than this, Ctrl+C is meant for the loop round many quick runs, and not for one of them.
LEAST_SECONDS = 0.25
# And so is one that comes this soon after the last, or a loop of slow runs could never be stopped.
AGAIN_SECONDS = 5
_interrupted_at = -inf


class ProgressLine:
    def __init__(self, scene: Scene, shown: bool) -> None:
        self._scene, self._shown, self._width = scene, shown, 0
        in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        # A notebook would keep a red box where stderr was written.
        self._stream = sys.stdout if in_notebook else sys.stderr
        self._on_screen = bool(shown and self._stream and (in_notebook or self._stream.isatty()))
        self._due = perf_counter() + (FIRST_SECONDS if self._on_screen else LOG_SECONDS)

    def show(self, index: int, driver: Driver) -> None:
        if not self._shown or perf_counter() < self._due:
            return
        self._due, row = perf_counter() + (SCREEN_SECONDS if self._on_screen else LOG_SECONDS), driver.row_count - 1
        line = Text(
            "{method}, run {run} of {runs}: step {row} of at most {last}, f = {value}",
            method=driver.method.shown_name(),
            run=index + 1,
            runs=len(self._scene.methods),
            row=row,
            last=self._scene.stop.max_steps,
            value=number(driver.rows(row).values[0], 4),
        )
        self._write(for_console(line))

    def clear(self) -> None:
        if self._on_screen and self._width:
            self._write("")
            print(end="\r", file=self._stream, flush=True)

    def _write(self, line: str) -> None:
        print(f"\r{line:{self._width}}" if self._on_screen else f"{line}\n", end="", file=self._stream, flush=True)
        self._width = len(line)


def run_with_progress(scene: Scene, shown: bool = True) -> tuple[SceneResult, Scene]:
    """The result, and its scene: another one after Ctrl+C. A method not begun by then has only its start."""
    global _interrupted_at
    began, line = perf_counter(), ProgressLine(scene, shown)
    drivers: list[Driver] = []
    try:
        for index in range(len(scene.methods)):
            drivers.append(driver := _driver(scene, index, settled=False))
            while driver.verdict is None:
                driver.advance(SCREEN_SECONDS)
                line.show(index, driver)
    except KeyboardInterrupt:
        ended = sum(each.verdict is not None for each in drivers)
        drivers = [each for each in drivers if each.stop()]
        if not drivers or perf_counter() < max(began + LEAST_SECONDS, _interrupted_at + AGAIN_SECONDS):
            raise
        _interrupted_at = perf_counter()
        for index in range(len(drivers), len(scene.methods)):
            drivers.append(driver := _driver(scene, index, settled=True))
            driver.advance(to_row=0)
            driver.stop()
        scene = _stopped(scene, drivers, ended)
        line.clear()
        message = Text("Interrupted. The result has the steps so far. To stop a loop of runs, interrupt again now.")
        print(message, file=sys.stderr)
    finally:
        line.clear()
    return result_of(scene, [driver.finish() for driver in drivers]), scene


def _stopped(scene: Scene, drivers: list[Driver], ended: int) -> Scene:
    """The scene that stops where these runs have. The first so many had `ended` by themselves."""
    after = (*[scene.stop.max_steps] * ended, *(driver.row_count - 1 for driver in drivers[ended:]))
    scene = scene.model_copy(update={"stop": scene.stop.model_copy(update={"after": after})})
    for index in range(ended, len(drivers)) if _is_kept(scene) else ():
        # The new scene takes the run over. For the old one it cannot go on.
        kept_run(scene, index, settled=drivers[index].method)
        drivers[index].broken = True
    return scene


def _is_kept(scene: Scene) -> bool:
    """A notebook's picture shows the very run of a network or of the user's own code, and does not make it again."""
    return scene.objective.is_own_code or scene.objective.is_network


def _driver(scene: Scene, index: int, settled: bool) -> Driver:
    method = scene.methods[index] if settled else None
    if _is_kept(scene):
        return kept_run(scene, index, afresh=True, settled=method).driver
    return drive(scene, index, settled=method)
