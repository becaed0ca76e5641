"""What the map draws at the current step: the step's marks, the model and its eigenvectors."""

from collections.abc import Iterator, Sequence

import numpy as np

from thalweg.core.marks import Arrow, Ball, Conjugacy, Dot, Mark, Polygon, Probe, Product, Quadratic, Tangent, Trail
from thalweg.core.objective import Batch, Objective
from thalweg.core.text import Text, number
from thalweg.core.vector import Array, Vector, dot, norm
from thalweg.geometry.boundaries import boundaries
from thalweg.geometry.conics import Conic
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.shapes import Chart, Shape, Tone, shape
from thalweg.methods.base.method import Method
from thalweg.panels.landscape import corners_of, curve_of, first_grid, nodes, quantile_levels, traced
from thalweg.protocol.slices import finished
from thalweg.scene.plane import WHOLE_DIMENSIONS
from thalweg.scene.view import View

TURN = np.linspace(0, 2 * np.pi, 97)
# Of the window.
SMALL_STEP = 0.1
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])
# In `Work`, for the contours of a mini-batch in many dimensions.
BATCH_WORK = 4e7


def marks_in_view(current: CurrentStep, method: Method, view: View) -> Sequence[Mark]:
    """dᵀHd₊, and the earlier direction that it is about, are left out where the method has no use for them."""
    marks = current.shown.marks
    if view.conjugacy or method.aims_at_conjugacy or not any(current.marks(Conjugacy)):
        return marks
    return [
        mark
        for mark in marks
        if not (isinstance(mark, Conjugacy) or (isinstance(mark, Arrow) and mark.role == "memory"))
    ]


def shows_model(current: CurrentStep, method: Method, view: View) -> bool:
    """Whether the view asks for f's quadratic model, or leaves that to the method and this step uses it."""
    used = method.uses_model and current.following is not None and not any(current.marks(Quadratic))
    return "model" in view.layers or ("auto" in view.layers and used)


def mark_shapes(current: CurrentStep, marks: Sequence[Mark]) -> list[Shape]:
    return [each for mark in marks for each in _shapes(current, mark)]


def _shapes(current: CurrentStep, mark: Mark) -> Iterator[Shape]:
    match mark:
        case Arrow(start, end, label, role):
            yield shape("arrow", role, _level(current, [start, end]), label)
        case Dot(point, label, role):
            yield shape("dots", role, _on_graph(current, [point]), label)
        case Trail(points, label):
            yield shape("trail", "step", _level(current, points), label)
        case Polygon(corners, label, role):
            yield shape("outline", role, _on_graph(current, [*corners, corners[0]]), label)
        case Ball(centre, radius, label):
            ring = CIRCLE if len(centre) > 1 else np.array([[-1, 0], [1, 0]])
            yield shape("outline", "aside", _level(current, [centre]) + radius * ring, label)
        case Tangent(point, value, gradient, label) if len(point) == 1:
            yield shape("dots", "memory", _level(current, [point - value / gradient]), label)
        case Tangent(point, value, gradient, label) if size := norm(normal := current.plane.basis @ gradient):
            foot = current.plane.project(point) - value / size * normal / size
            along = np.array([-normal[1], normal[0]]) / size * current.span / 3
            yield shape("line", "memory", [foot - along, foot + along], label)
        case Quadratic(point, gradient, curvature, label) if len(point) == 1:
            yield from _parabola(current, "memory", gradient[0], curvature(np.ones(1))[0], label)
        case Quadratic(point, gradient, curvature, label):
            if own := Conic.on(current.plane, point, gradient, curvature):
                yield from own.shapes("memory", [], current.reach, label)
        case Probe(origin, direction, trials, _, decrease) if current.inner or (decrease and len(trials) > 1):
            tried = [origin + t * direction for t, _ in trials]
            yield shape("line", "aside", _level(current, [origin, *tried]))
            yield shape("dots", "aside", _on_graph(current, tried))
        case Product(point, direction, _, epsilon) if epsilon and epsilon * norm(direction) > current.span / 200:
            yield shape("dots", "gradient", _on_graph(current, [point + epsilon * direction]), "p + εd")
        case Batch():
            yield from _batch_contours(current, mark)


def _level(current: CurrentStep, points: Sequence[Vector]) -> Array:
    """Points on the map. Over a curve they are drawn at the height of the current point."""
    places = current.plane.project(np.array(points))
    return places + np.array([0, current.value]) if len(current.p) == 1 else places


def _on_graph(current: CurrentStep, points: Sequence[Vector]) -> Array:
    """Points on the map. Over a curve they lie on it."""
    if len(current.p) > 1:
        return current.plane.project(np.array(points))
    return np.column_stack([points, current.f.values(np.array(points))])


def _batch_contours(current: CurrentStep, batch: Batch) -> Iterator[Shape]:
    f, plane, corners = batch.cost, current.plane, corners_of(current.window)
    if len(current.p) == 1:
        curve = finished(curve_of(f, plane, np.linspace(*current.window[:2], 200)))
        yield shape("line", "memory", curve, Text("this batch"))
        return
    size = 64 if len(batch.rows) <= 256 else 24
    if len(current.p) > WHOLE_DIMENSIONS:
        size = int(np.clip(np.sqrt(BATCH_WORK / f.work.point), 8, size))
    values = f.on_plane(plane.origin, plane.basis)(nodes(corners, size, size)).reshape(size, size)
    if len(line := traced(f, plane, corners, values, np.array([f.value(current.p)]))):
        yield shape("line", "memory", line, Text("this batch"))
    if len(lines := traced(f, plane, corners, values, quantile_levels(values)[2::3])):
        yield shape("contour", "memory", lines)


def changed_shapes(current: CurrentStep, changed: Objective) -> list[Shape]:
    """The function that the step minimises in place of f: its graph, or its contours."""
    plane, corners = current.plane, corners_of(current.window)
    if len(current.p) == 1:
        return [shape("line", "model", finished(curve_of(changed, plane, np.linspace(*current.window[:2], 600))), "Φ")]
    values = finished(first_grid(changed, plane, corners, 96, 96))
    if len(levels := quantile_levels(values)[:12]) < 3:
        return []

    def placed(shares: Array) -> Array:
        return np.asarray(corners[0] + shares @ (corners[1:] - corners[0]))

    found = boundaries(
        lambda shares, owners: changed.values(plane.lift(placed(shares))) - levels[owners],
        [values - level for level in levels],
    )
    return [shape("contour", "model", placed(each.line), "Φ" * (index == 2)) for index, each in enumerate(found)]


def magnified(current: CurrentStep, marks: Sequence[Shape]) -> Chart | None:
    """A window on a step that is too small to read on the map, and f's contours in it."""
    if len(current.p) == 1 or current.following is None:
        return None
    moves = [each.points for each in marks if each.form in ("arrow", "trail") and each.tone != "memory"]
    places = np.vstack([current.plane.project(np.array([current.p, current.following])), *moves])
    middle, sides = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(np.reshape(current.window, (2, 2)), axis=1)
    # The map's own proportions, which a fit's need not share with its axes.
    sides = sides if current.f.fits_data else np.full(2, current.span)
    share = float((np.ptp(places, axis=0) / sides).max())
    if not 1e-12 * norm(middle / sides) < share < SMALL_STEP:
        return None
    (left, bottom), (right, top) = (middle - share * sides).tolist(), (middle + share * sides).tolist()
    f, corners = current.f.sketch(), corners_of((left, right, bottom, top))
    values = finished(first_grid(f, current.plane, corners, 40, 40))
    lines = traced(f, current.plane, corners, values, quantile_levels(values)[1::2])
    return Chart([shape("contour", "truth", lines)], (left, right, bottom, top))


def model_shapes(current: CurrentStep, levels: Sequence[float]) -> list[Shape]:
    """The model's contours at the landscape's own `levels`, so that on a quadratic the two coincide."""
    if current.model is None:
        return []
    if len(current.p) > 1:
        shapes = current.model.shapes("model", [each - current.value for each in levels], current.reach, Text("model"))
        # A point that the step has named, such as Newton's on a dogleg, needs no second name.
        named = [current.plane.project(mark.point) for mark in current.marks(Dot) if mark.label]
        return [
            each
            for each in shapes
            if each.form != "target" or all(norm(each.points[0] - place) > 1e-6 * current.span for place in named)
        ]
    slope, bend = float(current.g[0]), float(current.model.H[0, 0])
    return [*tangent_shapes(current), *_parabola(current, "model", slope, bend, Text("Newton's parabola"))]


def tangent_shapes(current: CurrentStep) -> list[Shape]:
    """All that a first-order method knows of a curve."""
    return [*_parabola(current, "gradient", float(current.g[0]), 0.0, Text("tangent"))] if len(current.p) == 1 else []


def _parabola(current: CurrentStep, tone: Tone, slope: float, bend: float, label: str) -> Iterator[Shape]:
    left, right, _, _ = current.window
    x = np.linspace(1.5 * left - right / 2, 1.5 * right - left / 2, 241)
    s = x - current.p[0]
    yield shape("line", tone, np.column_stack([x, current.value + s * (slope + bend * s / 2)]), label)
    if bend:
        vertex = np.array([current.p[0] - slope / bend, current.value - slope * slope / bend / 2])
        yield shape("line", "aside", [*vertex, vertex[0], current.f.value(vertex[:1])])
        yield shape("target", tone, vertex)


def eigenvector_shapes(current: CurrentStep, length: float) -> list[Shape]:
    """H's axes at the current point, each pointing downhill and named by its eigenvalue."""
    model = current.model
    if model is None or len(current.p) == 1:
        return []
    return [
        shape(
            "arrow",
            "model",
            [model.place, model.place + axis * (-length if dot(axis, model.g) > 0 else length)],
            f"λ{subscript} = {number(value, 3)}",
        )
        for axis, value, subscript in zip(model.axes.T, model.eigenvalues, "₁₂", strict=True)
    ]
