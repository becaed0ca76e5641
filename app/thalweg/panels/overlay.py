"""What the map draws at the current step: the step's marks, the model and its eigenvectors."""

from collections.abc import Iterator, Sequence

import numpy as np
from contourpy import LineType, contour_generator

from thalweg.core.marks import Arrow, Ball, Dot, Mark, Polygon, Probe, Product, Quadratic, Trail
from thalweg.core.objective import Batch
from thalweg.core.text import Text, number
from thalweg.core.vector import Array, Vector, dot, norm
from thalweg.geometry.conics import Conic
from thalweg.geometry.current_step import Moment
from thalweg.geometry.shapes import Shape, Tone, shape
from thalweg.panels.landscape import corners_of, nodes, quantile_levels

TURN = np.linspace(0, 2 * np.pi, 97)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])


def mark_shapes(moment: Moment) -> list[Shape]:
    return [each for mark in moment.shown.marks for each in _shapes(moment, mark)]


def _shapes(moment: Moment, mark: Mark) -> Iterator[Shape]:
    match mark:
        case Arrow(start, end, label, role):
            yield shape("arrow", role, _level(moment, [start, end]), label)
        case Dot(point, label, role):
            yield shape("dots", role, _grounded(moment, [point]), label)
        case Trail(points, label):
            yield shape("trail", "step", _level(moment, points), label)
        case Polygon(corners, label, role):
            yield shape("outline", role, _grounded(moment, [*corners, corners[0]]), label)
        case Ball(centre, radius, label):
            ring = CIRCLE if len(centre) > 1 else np.array([[-1, 0], [1, 0]])
            yield shape("outline", "aside", _level(moment, [centre]) + radius * ring, label)
        case Quadratic(point, gradient, curvature, label) if len(point) == 1:
            yield from _parabola(moment, "memory", gradient[0], curvature(np.ones(1))[0], label)
        case Quadratic(point, gradient, curvature, label):
            if own := Conic.on(moment.plane, point, gradient, curvature):
                yield from own.shapes("memory", [], moment.reach, label)
        case Probe(origin, direction, trials, _, decrease) if moment.inner or (decrease and len(trials) > 1):
            tried = [origin + t * direction for t, _ in trials]
            yield shape("line", "aside", _level(moment, [origin, *tried]))
            yield shape("dots", "aside", _grounded(moment, tried))
        case Product(point, direction, _, epsilon) if epsilon and epsilon * norm(direction) > moment.span / 200:
            yield shape("dots", "gradient", _grounded(moment, [point + epsilon * direction]), "p + εd")
        case Batch():
            yield from _batch_contours(moment, mark)


def _level(moment: Moment, points: Sequence[Vector]) -> Array:
    """Points on the map. Over a curve they are drawn at the height of the current point."""
    places = moment.plane.project(np.array(points))
    return places + np.array([0, moment.value]) if len(moment.p) == 1 else places


def _grounded(moment: Moment, points: Sequence[Vector]) -> Array:
    """Points on the map. Over a curve they lie on it."""
    if len(moment.p) > 1:
        return moment.plane.project(np.array(points))
    return np.column_stack([points, moment.f.values(np.array(points))])


def _batch_contours(moment: Moment, batch: Batch) -> Iterator[Shape]:
    left, right, bottom, top = moment.window
    if len(moment.p) == 1:
        along = np.linspace(left, right, 200)[:, None]
        yield shape("line", "memory", np.column_stack([along, batch.cost.values(along)]), Text("this batch"))
        return
    size = 64 if len(batch.rows) <= 256 else 24
    values = batch.cost.values(moment.plane.lift(nodes(corners_of(moment.window), size, size))).reshape(size, size)
    x, y = np.linspace(left, right, size), np.linspace(bottom, top, size)
    tracer = contour_generator(x, y, np.ma.masked_invalid(values), line_type=LineType.ChunkCombinedNan)
    for index, level in enumerate([batch.cost.value(moment.p), *quantile_levels(values)[2::3]]):
        if np.isfinite(level) and (line := tracer.lines(level)[0][0]) is not None:
            yield shape("contour", "memory", line) if index else shape("line", "memory", line, Text("this batch"))


def model_shapes(moment: Moment, levels: Sequence[float]) -> list[Shape]:
    """The model's contours at the landscape's own `levels`, so that on a quadratic the two coincide."""
    if moment.model is None:
        return []
    if len(moment.p) > 1:
        return moment.model.shapes("model", [level - moment.value for level in levels], moment.reach, Text("model"))
    slope, bend = float(moment.g[0]), float(moment.model.H[0, 0])
    return [
        *_parabola(moment, "gradient", slope, 0.0, Text("tangent")),
        *_parabola(moment, "model", slope, bend, Text("Newton's parabola")),
    ]


def _parabola(moment: Moment, tone: Tone, slope: float, bend: float, label: str) -> Iterator[Shape]:
    left, right, _, _ = moment.window
    x = np.linspace(1.5 * left - right / 2, 1.5 * right - left / 2, 241)
    s = x - moment.p[0]
    yield shape("line", tone, np.column_stack([x, moment.value + s * (slope + bend * s / 2)]), label)
    if bend:
        vertex = np.array([moment.p[0] - slope / bend, moment.value - slope * slope / bend / 2])
        yield shape("line", "aside", [*vertex, vertex[0], moment.f.value(vertex[:1])])
        yield shape("target", tone, vertex)


def eigenvector_shapes(moment: Moment, length: float) -> list[Shape]:
    """H's axes at the current point, each pointing downhill and named by its eigenvalue."""
    model = moment.model
    if model is None or len(moment.p) == 1:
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
