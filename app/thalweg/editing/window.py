"""Where to look, and where to start, for a function that nobody has framed by hand."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Array, Matrix, Vector, norm
from thalweg.editing.feasible_window import with_feasible_set
from thalweg.geometry.map_plane import UNNAMED
from thalweg.panels.landmarks import constrained_minima, stationary_points
from thalweg.panels.landscape import corners_of, nodes
from thalweg.protocol.slices import finished
from thalweg.scene.plane import Plane
from thalweg.scene.view import Window

USUAL_RADIUS = 2.5
NEAR_RADII = (1e-6, 1e-3, 0.3, 1.0, 2.5, 5.0)
FAR_RADII = (1.0, 30.0, 1e3, 1e6)
FARTHEST = 1e290
MOST_LANDMARKS = 9
# The margin around a feasible set, as a share of it. The KKT arrows point out of the set.
ARROW_ROOM = 0.3
# Odd angles, so that no seed lies on a line of symmetry.
TURN = 0.2 + np.arange(16) * np.pi / 8
COMPASS = np.column_stack([np.cos(TURN), np.sin(TURN)])
# Where starts are tried, as shares of the way from the window's middle to its edges.
STARTS = np.array([[-0.72, 0.45], [0.72, 0.45], [-0.72, -0.45], [0.72, -0.45], [0.4, 0.7], [-0.3, 0.2], [0.3, 0.2]])


@lru_cache(maxsize=1)
def natural_window(f: Objective) -> Window:
    """A window on f's own features or, with constraints, on the minimum that they leave and the set around it."""
    window = _free_window(f)
    if not f.constraints:
        return window
    size = len(f.variables)
    box = np.reshape(window, (2, 2))[:size]
    middle, sides = box.mean(axis=1), np.ptp(box, axis=1)
    places = finished(constrained_minima(f, middle + STARTS[-2:, :size] * sides))
    if len(places):
        sides = np.maximum(sides, np.abs(places - middle).max())
    plane = Plane(np.zeros(size), np.eye(2, size), UNNAMED)
    places = with_feasible_set(f.constraints, plane, places if len(places) else middle[None], sides.max())
    return window_around(f, places, ARROW_ROOM) or window


def _free_window(f: Objective) -> Window:
    """A window on the stationary points nearest the origin, as large as the features around them."""
    points = next((found for each in _searches(f) if len(found := _landmarks(f, each))), None)
    if points is None:
        points = _lowest_place(f)[None]
    distances = np.linalg.norm(points, axis=1)
    usual = max(distances.min(), np.sort(distances)[:2].max() if len(points) > 1 else 0)
    points = points[np.argsort(distances)[:MOST_LANDMARKS]]
    points = points[np.linalg.norm(points, axis=1) <= 8 * usual]
    centre, spread = (points.max(axis=0) + points.min(axis=0)) / 2, float(np.ptp(points, axis=0).max())
    if len(points) > 2 or (len(points) == 2 and spread > 1e-3 * norm(centre)):
        radius = spread * (0.72 if len(points) > 3 else 1.1)
    else:
        radius = _feature_radius(f, centre, max(USUAL_RADIUS, 0.9 * norm(centre)))
        if radius == USUAL_RADIUS:
            centre = centre / 2  # People expect to see the origin.
    return window_on(f, centre - radius, centre + radius)


def _searches(f: Objective) -> Iterator[Matrix]:
    """Stationary points, from the likeliest seeds first."""
    if not np.isfinite(f.value(np.zeros(len(f.variables)))):
        # They may crowd towards a singularity without end, as those of sin(1/x) do.
        found = _search(f, NEAR_RADII[2:], 1.0)
        yield found[np.linalg.norm(found, axis=1) > NEAR_RADII[2] / 10]
    yield _search(f, NEAR_RADII, 1.0)
    # A seed with so long a stride arrives only roughly, or beside a pole.
    if len(far := _search(f, FAR_RADII, 1e3)):
        yield stationary_points(f, far, 1e-2 * (1 + np.linalg.norm(far, axis=1)))


def _landmarks(f: Objective, points: Matrix) -> Matrix:
    """The stationary points that say something about f. Where in a level valley or plain a seed ends does not."""
    if len(points) == 0:
        return points
    points = points[np.argsort(np.linalg.norm(points, axis=1))]
    curvatures = np.abs(np.linalg.eigvalsh(np.nan_to_num([f.hessian(p) for p in points])))
    level = curvatures.min(axis=1) <= 1e-9 * curvatures.max(axis=1)
    # The edge of a level floor may curve on its other side.
    level[0] |= len(points) > 1 and level[1] and not f.gradient(points[:2].mean(axis=0)).any()
    # Beyond a valley f rises again. Beyond a place where it has levelled off it stays the same.
    values = f.values(points)
    outwards, *inwards = (np.abs(f.values(factor * points) - values) for factor in (2, 1e-3, 1e-9))
    rounding = 1e-12 * np.abs(values) * (np.linalg.norm(points, axis=1) > USUAL_RADIUS)
    keep = ~(level & (outwards < 1e-6 * np.fmax(*inwards) + rounding))
    points, level = points[keep], level[keep]
    if len(points) and level[0]:
        # The nearest stands for its valley, as far as the first point that stands alone.
        distances = np.linalg.norm(points - points[0], axis=1)
        return np.asarray(points[(distances == 0) | (distances >= distances[~level].min(initial=np.inf))])
    return np.asarray(points)


def _search(f: Objective, radii: tuple[float, ...], stride: float) -> Matrix:
    """The stationary points found from four seeds on each circle, in steps of up to `stride` radii."""
    sizes = np.repeat(radii, 4)
    seat = np.arange(len(sizes))
    return stationary_points(
        f, sizes[:, None] * COMPASS[(4 * seat + seat // 4) % 16, : len(f.variables)], sizes * stride
    )


def _lowest_place(f: Objective) -> Vector:
    """For kinks, which Newton cannot find: the first grid about the origin that is lowest inside."""
    size = len(f.variables)
    fallback = None
    for radius in (USUAL_RADIUS, 30, 1e3, 1e5, 1e7, 0.1, 1e-3):
        places = nodes(corners_of((-radius, radius, -radius, radius)), 25, 25 if size == 2 else 1)[:, :size]
        values = np.nan_to_num(f.values(places), nan=np.inf, posinf=np.inf)
        inside = np.abs(places).max(axis=1) < 0.9 * radius
        lowest = values[inside].min()
        if lowest + 1e-12 * min(abs(lowest), FARTHEST) < values[~inside].min() and np.isfinite(values[~inside]).any():
            return np.asarray(places[np.argmin(values)])
        if fallback is None and np.isfinite(values).any():
            fallback = places[np.isfinite(values)].mean(axis=0)
    return np.zeros(size) if fallback is None else fallback


def _feature_radius(f: Objective, centre: Vector, usual: float) -> float:
    """`usual`, unless at that distance f has levelled off or exploded, or has not yet left its parabola."""
    radii = usual * 2.0 ** np.arange(-40, 31)
    places = centre + radii[:, None, None] * COMPASS[:, : len(centre)]
    rises = np.abs(f.values(places.reshape(-1, len(centre))).reshape(len(radii), -1) - f.value(centre))
    # How f grows from one radius to the next, as a power of the radius.
    rises = np.fmax.reduce(rises, axis=1)
    powers = np.diff(np.log2(rises), prepend=0)
    lively = (powers > 0.05) & (powers < 24)
    here = 40
    if (rises[:here] > 1.5 * rises[here]).any():
        return usual  # The centre is beside a pole, which has no size.
    if not lively[here]:
        inner = np.flatnonzero(lively[1:here] & (powers[1:here] > 0.4))
        return float(radii[inner[-1] + 1] * 1.5) if len(inner) else usual
    if abs(powers[here] - 2) < 0.003:
        beyond = np.flatnonzero(~(np.abs(powers[here:] - 2) < 0.6))
        if len(beyond) and powers[here + beyond[0]] < 2:
            return float(radii[here + beyond[0]] * 1.5)
    return usual


def window_on(f: Objective, low: Vector, high: Vector) -> Window:
    """The box with these corners, in round numbers. With one variable its height is that of the curve."""
    if len(low) == 1:
        values = f.values(np.linspace(low, high, 200))
        values = values[np.abs(values) < 1e290] if np.any(np.abs(values) < 1e290) else np.zeros(1)
        bottom, lower, upper, top = np.quantile(values, [0, 0.1, 0.7, 1])
        bottom, top = max(bottom, lower - 2 * (upper - lower)), min(top, upper + 2 * (upper - lower))
        height = top - bottom or abs(top) or 1.0
        low, high = np.array([low[0], bottom - 0.25 * height]), np.array([high[0], top + 0.1 * height])
    (left, right), (bottom, top) = (_rounded(*ends) for ends in zip(low.tolist(), high.tolist(), strict=True))
    return left, right, bottom, top


def _rounded(low: float, high: float) -> tuple[float, float]:
    low, high = (min(max(end, -FARTHEST), FARTHEST) for end in (low, high))
    width = max(high - low, 1e-10 * abs(high), 1e-200)
    digits = 1 - math.floor(math.log10(width))
    return round(low, digits), round(low + width, digits)


def window_around(f: Objective, places: Matrix, room: float = 0.15) -> Window | None:
    """A window with room around these places, or None if they are all one."""
    low, high = places.min(axis=0), places.max(axis=0)
    spread = high - low
    if not 1e-9 * norm(high) < spread.max() < 1e290:
        return None
    margin = np.maximum(room * spread.max(), (0.5 * spread.max() - spread) / 2)
    return window_on(f, low - margin, high + margin)


def telling_start(f: Objective, window: Window) -> Vector:
    """A round point in the window with a value and a slope, and well up from the bottom."""
    size = len(f.variables)
    box = np.reshape(window, (2, 2))[:size]
    digits = 1 - math.floor(math.log10(np.ptp(box, axis=1).min()))
    grid = np.linspace(-0.9, 0.9, 12)
    shares = np.vstack([STARTS, STARTS / 2, [[x, y] for x in grid for y in grid]])[:, :size]
    places: Array = np.round(box.mean(axis=1) + shares * np.ptp(box, axis=1) / 2, digits)
    if f.constraints:
        # Those inside come first, and those where a constraint has no value last.
        c = f.constraints.values(places)
        places = places[np.lexsort((~(c < 0)[:, ~f.constraints.equality].all(axis=1), np.isnan(c).any(axis=1)))]
    values = f.values(places)
    if not np.isfinite(values).any():
        return np.asarray(places[0])
    relief = np.ptp(np.quantile(values[np.isfinite(values)], [0, 0.5]))
    steep = (p for p in places if relief / 20 < norm(f.gradient(p)) * np.ptp(box[0]) < math.inf)
    return np.asarray(next(steep, places[np.isfinite(values)][0]))


def shows(window: Window, p: Vector) -> bool:
    box = np.reshape(window, (2, 2))[: len(p)]
    return bool(((box[:, 0] <= p) & (p <= box[:, 1])).all())
