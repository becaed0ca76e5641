"""Each stochastic run again, with other batches and other noise."""

from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from thalweg.core import limits
from thalweg.geometry.map_plane import Cut
from thalweg.geometry.projection import shown_plane
from thalweg.geometry.shapes import Finite
from thalweg.methods.base.method import Method
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.driver import drive
from thalweg.runs.kept import methods_within
from thalweg.runs.result import Column, Points
from thalweg.scene.plane import WHOLE_DIMENSIONS, Plane
from thalweg.scene.scene import Scene

# Each seed sends its first rows, and as many again from the rest.
FIRST_ROWS = 120


@dataclass(frozen=True)
class Repeat:
    """Some `rows` of one run under another seed. Above 10 dimensions `points` are places on the map's plane."""

    run: int
    rows: Finite
    points: Points
    values: Column
    gradient_norms: Column


@dataclass(frozen=True)
class Repeats:
    """All that have been computed so far."""

    repeats: list[Repeat]
    type: Literal["repeats"] = "repeats"


def is_stochastic(method: Method) -> bool:
    return any(getattr(each, name, None) for each in methods_within(method) for name in ("noise", "batch_size"))


class SeedsRequest(Request):
    background: ClassVar[bool] = True
    type: Literal["seeds"] = "seeds"
    scene: RunnableScene
    cut: Cut | None = None

    def answer(self) -> Job:
        scene, methods, repeats = self.scene, {}, []
        for index, method in enumerate(scene.methods):
            # Settled once, so that every seed has the same rate.
            if is_stochastic(settled := method.settled(scene.objective, scene.start_of(method), scene.stop.max_steps)):
                methods[index] = settled
            yield ()
        large = len(scene.start_point) > WHOLE_DIMENSIONS
        plane = (yield from shown_plane(scene, self.cut)) if large and methods else None
        for count in range(1, scene.view.seeds):
            for index, method in methods.items():
                repeats.append((yield from _repeat(scene, index, method, scene.seed + count, plane)))
            if count.bit_count() == 1 and count < scene.view.seeds - 1:
                yield [Repeats([*repeats])]
        yield [Repeats(repeats)]


def _repeat(scene: Scene, index: int, method: Method, seed: int, plane: Plane | None) -> Sliced[Repeat]:
    start, steps = scene.start_of(method), scene.stop.max_steps
    # Data that is drawn on first use must come from the scene's own seed.
    scene.objective.value(start)
    f = copy(scene.objective)
    f.seed = seed
    other = copy(scene)
    vars(other).update(objective=f, plane=plane)
    driver = drive(other, index, limits.RUN_SECONDS / scene.view.seeds, method)
    while driver.verdict is None:
        driver.advance(SLICE_SECONDS)
        yield ()
    run, last = driver.rows(), driver.row_count - 1
    rows = np.union1d(np.arange(FIRST_ROWS), np.linspace(0, steps, FIRST_ROWS).astype(int))
    rows = np.append(rows[rows < last], last)
    return Repeat(index, rows, run.points[rows], run.values[rows], run.gradient_norms[rows])
