"""The paths on the map's plane above 10 dimensions, with what the plane hides of them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.objective import Objective
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, norm
from thalweg.geometry.projection import BLOCK_ENTRIES, ended_runs, fitted_plane
from thalweg.geometry.shapes import Finite
from thalweg.panels.landscape import heights
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.protocol.slices import Sliced
from thalweg.runs.kept import KeptRun
from thalweg.runs.result import Column, Points
from thalweg.scene.plane import Plane
from thalweg.scene.view import Window

# f on the plane is found under as many of a run's rows as this much `Work` allows, within these bounds.
WORK, FEWEST_ROWS, MOST_ROWS = 1e8, 16, 2000
MARGIN = 0.16


@dataclass(frozen=True)
class ProjectedPath:
    """For the `rows` whose whole points were kept: where each falls, how far off it is, and f where it falls."""

    rows: Finite
    places: Points
    distances: Column
    plane_values: Column


@dataclass(frozen=True)
class Projection:
    paths: list[ProjectedPath]
    share: float
    axes: tuple[str, str]
    window: Window
    note: str
    type: Literal["projection"] = "projection"


class ProjectionRequest(Request):
    type: Literal["projection"] = "projection"
    scene: RunnableScene

    def answer(self) -> Job:
        if len(self.scene.start_point) < 2:
            raise InputError(Text("A plane needs at least two coordinates."), "scene")
        runs = yield from ended_runs(self.scene)
        fitted = yield from fitted_plane(self.scene, runs)
        paths, shown = [], [np.zeros((1, 2)), np.outer([-1, 1], [fitted.reach] * 2) / (1 + 2 * MARGIN)]
        for index, run in enumerate(runs):
            paths.append((yield from _projected(self.scene.objective, fitted.plane, run)))
            shown.append(paths[-1].places if index in fitted.counted else paths[-1].places[:1])
        note = Text("Holds {share}% of the paths' variance", share=number(100 * fitted.share, 3))
        yield [Projection(paths, fitted.share, fitted.plane.names, _window(np.vstack(shown)), note)]


def _projected(f: Objective, plane: Plane, run: KeptRun) -> Sliced[ProjectedPath]:
    whole = run.whole_points()
    points, count = [*whole.values()], 1 + BLOCK_ENTRIES // len(plane.origin)
    places, distances = np.empty((len(points), 2)), np.empty(len(points))
    for first in range(0, len(points), count):
        part = slice(first, first + count)
        block = np.array(points[part])
        places[part] = plane.project(block)
        distances[part] = [*map(norm, block - plane.lift(places[part]))]
        yield ()
    count = int(np.clip(WORK / f.work.point, FEWEST_ROWS, MOST_ROWS))
    chosen = np.unique(np.linspace(0, len(points) - 1, count).round().astype(int))
    values = np.full(len(points), np.nan)
    values[chosen] = yield from heights(f, plane, places[chosen])
    return ProjectedPath(np.array([*whole]), places, distances, values)


def _window(places: Matrix) -> Window:
    places = places[np.isfinite(places).all(axis=1)]
    low, high = places.min(axis=0), places.max(axis=0)
    size = (high - low).max() or 4.0
    margin = np.maximum(MARGIN * size, (0.6 * size - (high - low)) / 2)
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return left, right, bottom, top
