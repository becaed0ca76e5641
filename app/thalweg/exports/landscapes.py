"""The map's landscape for a replay, which cannot know the shape of its frame or where it will be zoomed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from time import perf_counter

import numpy as np

from thalweg.core.vector import Vector
from thalweg.geometry.equal_axes import widened
from thalweg.geometry.map_plane import Cut
from thalweg.panels.feasible import FeasibleRequest
from thalweg.panels.landmarks import LandmarksRequest
from thalweg.panels.landscape import LandscapeRequest
from thalweg.protocol.request import gathered
from thalweg.protocol.slices import Sliced
from thalweg.scene.scene import Scene
from thalweg.scene.view import Window

# Width over height of the frames that a map is likely to get.
ASPECTS = (1.3, 2.0, 0.8, 3.2)
ZOOMS_OUT = (2.0, 5.0, 12.0)
ZOOMS_IN = (0.5, 0.15)
MARGIN = 1.02
GRID = 220
SECONDS = 4.0


@dataclass(frozen=True)
class RecordedMap:
    """The answers to the map's requests for one window."""

    window: Window
    landscape: object
    landmarks: object | None
    feasible: object | None


def _around(centre: Vector, half: Vector) -> Window:
    (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
    return left, right, bottom, top


def _parts(window: Window) -> tuple[Vector, Vector]:
    """The centre, and half of each side."""
    edges = np.reshape(window, (2, 2))
    return edges.mean(axis=1), np.ptp(edges, axis=1) / 2


def _windows(window: Window, ends: Sequence[Vector]) -> Iterator[Window]:
    """The most useful first."""
    centre, half = _parts(window)
    halves = [MARGIN * _parts(widened(window, aspect))[1] for aspect in ASPECTS]
    yield from (_around(centre, each) for each in (halves[0], MARGIN * half, *halves[1:]))
    yield from (_around(centre, zoom * halves[1]) for zoom in ZOOMS_OUT)
    yield _around(centre, ZOOMS_OUT[0] * half)
    spots = [centre]
    for end in ends:
        if (np.abs(end - centre) < half).all() and all((np.abs(end - spot) > half / 20).any() for spot in spots):
            spots.append(end)
    yield from (_around(spot, zoom * halves[0]) for spot in spots[:3] for zoom in ZOOMS_IN)


def record_maps(
    scene: Scene, cut: Cut | None, window: Window, ends: Sequence[Vector], brief: bool
) -> Sliced[list[RecordedMap]]:
    """`ends` is where the runs end on the map, which is where people zoom in."""
    maps: list[RecordedMap] = []
    deadline = perf_counter() + SECONDS
    for each in islice(_windows(window, ends), 1 + len(ASPECTS) if brief else None):
        if maps and perf_counter() > deadline:
            break
        request = LandscapeRequest(scene=scene, cut=cut, window=each, columns=GRID, rows=GRID)
        landscapes = yield from gathered(request)
        landmarks = None
        if {"field", "stationary"} & set(scene.view.layers):
            landmarks = (yield from gathered(LandmarksRequest(scene=scene, cut=cut, window=each)))[-1]
        feasible = yield from gathered(FeasibleRequest(scene=scene, cut=cut, window=each))
        maps.append(RecordedMap(each, landscapes[-1], landmarks, feasible[-1] if feasible else None))
    return maps
