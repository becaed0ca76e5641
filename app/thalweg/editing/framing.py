"""A short look at where a scene's runs go, to frame a scene that has no window."""

from collections.abc import Generator

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Matrix, Vector, norm
from thalweg.editing.window import natural_window, shows, window_around, window_on
from thalweg.geometry.equal_axes import has_equal_axes
from thalweg.methods.gauss_newton import GaussNewton
from thalweg.methods.hessian_free import HessianFree
from thalweg.protocol.slices import SLICE_SECONDS
from thalweg.runs.cost import advance_within
from thalweg.runs.driver import driver_for
from thalweg.scene.plane import WHOLE_DIMENSIONS, Plane
from thalweg.scene.scene import Scene
from thalweg.scene.view import Window

ROOMIEST = 8
FRAMING_STEPS = 200
# In `Work`, for each run.
FRAMING_WORK, SKETCHING_WORK = 6e8, 1e8


def framing_points(scene: Scene) -> Generator[tuple[()], None, Matrix]:
    """Rows that are worth showing: the start first, and last the lowest place that a run settled on."""
    f = scene.objective
    finder = GaussNewton() if f.fits_data else HessianFree(product="exact")
    drivers = [driver_for(f, finder, scene.start_point, FRAMING_STEPS)]
    yield from advance_within(drivers[0], f, FRAMING_WORK, SLICE_SECONDS)
    # A likeness of each path is enough for a frame, and the first picture waits for this.
    sketch, steps = f.sketch(), min(scene.stop.max_steps, FRAMING_STEPS)
    for method in scene.methods:
        method = method.settled(f, scene.start_point, scene.stop.max_steps) if sketch is f else method
        drivers.append(driver_for(sketch, method, scene.start_point, steps, plane=scene.plane))
        yield from advance_within(drivers[-1], sketch, FRAMING_WORK if sketch is f else SKETCHING_WORK, SLICE_SECONDS)
    first = drivers[0].points[0]
    runs = [
        driver.rows() for driver in drivers if not (driver.verdict and driver.verdict.kind in ("diverged", "undefined"))
    ]
    runs = [
        run for run in runs if run.values[-1] <= run.values[0] or norm(run.points[-1] - first) < 10 * (1 + norm(first))
    ]
    if not runs:
        return first[None]
    settled = [
        d.points[-1] for d in drivers if d.verdict and d.verdict.kind in ("minimum", "flat", "saddle", "maximum")
    ]
    ends = sorted(runs, key=lambda run: -run.values[-1])
    last = settled[0] if settled else ends[-1].points[-1]
    points = np.vstack([first, *(run.points for run in runs[1:] or runs)])
    # A leap far away, as Newton makes, is left to an arrow at the edge.
    units = _spans(f, np.array([first, last]), np.eye(len(first))) if _has_units(f) else 1
    reach = max(norm((end - first) / units) for end in settled or [last])
    return np.vstack([points[np.linalg.norm((points - (first + last) / 2) / units, axis=1) <= 1.1 * reach], last])


def window_for(f: Objective, points: Matrix, plane: Plane) -> Window:
    """The window on the map's plane for what `framing_points` gave."""
    size = len(f.variables)
    places = plane.project(points) if 2 < size <= WHOLE_DIMENSIONS else points
    low, high = places.min(axis=0), places.max(axis=0)
    if _has_units(f):
        spans = _spans(f, points, plane.basis[:size])
        if has_equal_axes(f, spans):
            spans = np.maximum(spans, spans.max() / 2)
        return window_on(f, (low + high) / 2 - 0.9 * spans, (low + high) / 2 + 0.9 * spans)
    window = window_around(f, places)
    if size <= 2:
        # The function's own window also shows where the runs did not go, but it must not dwarf them.
        natural = natural_window(f)
        roomy = window is None or 1 < (natural[1] - natural[0]) / (window[1] - window[0]) < ROOMIEST
        if roomy and shows(natural, low) and shows(natural, high):
            return natural
    if window:
        return window
    radius = max(norm(places[0]) / 2, 2.0)
    return window_on(f, places[0] - radius, places[0] + radius)


def _has_units(f: Objective) -> bool:
    """A fit's parameters have units of their own. Above 10 of them, the runs keep only a projection."""
    return f.fits_data and len(f.variables) <= WHOLE_DIMENSIONS


@np.errstate(all="ignore")
def _spans(f: Objective, points: Matrix, axes: Matrix) -> Vector:
    """How far a fit's points reach along each axis or, if that is more, what it takes to move the curve visibly."""
    spans, (r, J) = np.ptp(points @ axes.T, axis=0), f.residuals(points[-1])
    effects = np.hypot.reduce(J @ axes.T, axis=0)
    visible = max(min((spans * effects).max(), norm(f.residuals(points[0])[0])) / 2, norm(r))
    sizes = abs(axes @ points[-1])
    # An axis on which the curve barely depends must not stretch without limit.
    spans = np.fmax(spans, np.fmin(visible / effects, np.where(spans > 0, 10 * np.maximum(spans, sizes), np.inf)))
    return np.where((spans > 1e-12 * sizes) & np.isfinite(spans), spans, np.where(sizes > 0, sizes, 1))
