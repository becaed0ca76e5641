"""The map's plane above 10 dimensions, which may depend on the runs and is too large to send to the page."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from thalweg.core import limits
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot, norm
from thalweg.geometry.map_plane import Cut, plane_of
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.kept import KeptRun, kept_run
from thalweg.scene.plane import WHOLE_DIMENSIONS, Plane, orthonormal_pair
from thalweg.scene.scene import Scene

# So many iterates stand for each path.
SAMPLES = 32
# The samples are never stacked whole, but so many of their numbers at a time.
BLOCK_ENTRIES = 2**18
PRINCIPAL_AXES = Text("component 1"), Text("component 2")
RANDOM_AXES = Text("random 1"), Text("random 2")


@dataclass(frozen=True)
class FittedPlane:
    """`share` is the part of the variance that lies along the plane, of the runs whose indexes are `counted`.

    `reach` is the length of a random direction.
    """

    plane: Plane
    share: float
    counted: list[int]
    reach: float


_RECENT: deque[tuple[object, FittedPlane]] = deque(maxlen=4)


def follows_runs(scene: Scene) -> bool:
    """Whether the map's plane is known only once the runs have ended."""
    return len(scene.start_point) > WHOLE_DIMENSIONS and scene.view.projection != "start"


def shown_plane(scene: Scene, cut: Cut | None) -> Sliced[Plane]:
    """The plane that the map shows, in any dimension."""
    if not follows_runs(scene):
        return plane_of(scene, cut)
    return (yield from fitted_plane(scene, (yield from ended_runs(scene)))).plane


def ended_runs(scene: Scene) -> Sliced[list[KeptRun]]:
    runs = []
    for index in range(len(scene.methods)):
        runs.append(run := kept_run(scene, index, limits.RUN_SECONDS))
        while run.reach(math.inf, SLICE_SECONDS) is None:
            yield ()
    return runs


def fitted_plane(scene: Scene, runs: Sequence[KeptRun]) -> Sliced[FittedPlane]:
    values = [run.driver.rows(run.driver.row_count - 1).values[0] for run in runs]
    ends = [(run.key, run.driver.row_count, str(value)) for run, value in zip(runs, values, strict=True)]
    key = scene.view.projection, ends, scene.problem, scene.start, scene.seed
    if known := next((fitted for each, fitted in tuple(_RECENT) if each == key), None):
        return known
    start, staying = scene.start_point, {index: values[index] for index, run in enumerate(runs) if _stays(run)}
    origin = runs[min(staying, key=staying.__getitem__)].driver.recent[-1] if staying else start
    points: list[Vector] = []
    for index in staying:
        points += yield from _evenly_spaced([*runs[index].whole_points().values()])
    points, reach = points or [start], 0.0
    if scene.view.projection == "paths":
        axes = orthonormal_pair((yield from principal_directions(points)))
        plane = Plane(origin, _facing(axes, [start, *points], origin), PRINCIPAL_AXES)
    elif scene.view.projection == "random":
        directions = filter_normalised(scene.objective, origin, scene.seed)
        plane, reach = Plane(origin, orthonormal_pair(directions), RANDOM_AXES), norm(directions[0])
    else:
        plane = plane_of(scene, None)
    fitted = FittedPlane(plane, (yield from share_held(points, plane.basis)), [*staying], reach)
    _RECENT.append((key, fitted))
    return fitted


def _stays(run: KeptRun) -> bool:
    """A run that flies off would have the plane to itself."""
    kind, values = run.driver.verdict and run.driver.verdict.kind, run.driver.rows().values
    return kind in ("minimum", "saddle", "maximum") or (kind != "diverged" and -math.inf < values[-1] <= values[0])


def _evenly_spaced(path: Sequence[Vector]) -> Sliced[list[Vector]]:
    """By length along the path, so that a run of 20 steps counts as much as one of 5,000."""
    lengths = [0.0]
    for row in range(1, len(path)):
        lengths.append(lengths[-1] + norm(path[row] - path[row - 1]))
        if row % (1 + BLOCK_ENTRIES // (500 + len(path[0]))) == 0:
            yield ()
    rows = np.interp(np.linspace(0, lengths[-1], SAMPLES), lengths, np.arange(len(path)))
    return [path[row] for row in np.rint(np.nan_to_num(rows)).astype(int)]


def _centred_blocks(points: Sequence[Vector]) -> Iterator[tuple[slice, Matrix]]:
    """The points less their mean, some coordinates at a time, in a unit in which their squares do not overflow."""
    width = BLOCK_ENTRIES // len(points)
    unit = max(norm(p - points[0]) for p in points[:: SAMPLES // 4 - 1]) or 1.0
    for first in range(0, len(points[0]), width):
        part = slice(first, first + width)
        block = (np.array([p[part] for p in points]) - points[0][part]) / unit
        yield part, block - block.mean(axis=0)


def principal_directions(points: Sequence[Vector]) -> Sliced[list[Vector]]:
    """The first two, from the points' inner products with each other. Points on one line have only one."""
    gram = np.zeros((len(points), len(points)))
    for _, block in _centred_blocks(points):
        gram += block @ block.T
        yield ()
    variances, mixtures = np.linalg.eigh(gram)
    leading = [mixtures[:, -k] for k in (1, 2)[: len(points)] if variances[-k] > 1e-14 * variances[-1]]
    directions = np.zeros((2, len(points[0])))
    for part, block in _centred_blocks(points):
        directions[: len(leading), part] = np.reshape(leading, (-1, len(points))) @ block
        yield ()
    return [*directions]


def _facing(axes: Matrix, points: Sequence[Vector], origin: Vector) -> Matrix:
    """An eigenvector's sign is arbitrary. With these the first point lies to the left, and the points mostly above."""
    height = sum(dot(axes[1], p - origin) for p in points[:: SAMPLES // 4 - 1])
    return np.asarray(axes * np.copysign(1, [[dot(axes[0], origin - points[0])], [height]]))


def share_held(points: Sequence[Vector], basis: Matrix) -> Sliced[float]:
    places, whole = np.zeros((len(points), 2)), 0.0
    for part, block in _centred_blocks(points):
        places += block @ basis[:, part].T
        whole += np.vdot(block, block)
        yield ()
    return min(float(np.vdot(places, places) / whole), 1.0) if whole else 1.0


def filter_normalised(f: Objective, p: Vector, seed: int) -> list[Vector]:
    """Two normal directions in which each filter is as long as it is in p, and biases are 0.

    Li, Xu, Taylor, Studer and Goldstein (2018), "Visualizing the loss landscape of neural nets".
    Where f has no filters, all of p is one.
    """
    shapes = f.filters if any(len(shape) > 1 for shape in f.filters) else [(1, len(p))]
    directions, first = [*np.random.default_rng([seed, 3]).standard_normal((2, len(p)))], 0
    for shape in shapes:
        part = slice(first, first := first + math.prod(shape))
        for d in directions:
            if len(shape) < 2:
                d[part] = 0
                continue
            own, theirs = d[part].reshape(shape[0], -1), p[part].reshape(shape[0], -1)
            own *= (np.linalg.norm(theirs, axis=1) / np.linalg.norm(own, axis=1))[:, None]
    return directions
