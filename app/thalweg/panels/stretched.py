"""The map in the coordinates p ↦ H^(t/2) p, which at t = 1 make the model's contours circles.

For a preconditioned step they are p ↦ M^(t/2) p instead: the coordinates in which −M⁻¹g is straight downhill.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from thalweg.core.marks import Preconditioner, Trail
from thalweg.core.text import Text, number
from thalweg.core.vector import Array, Multiply, Vector, dot, tolerance
from thalweg.geometry.conics import Conic
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.shapes import Finite, FiniteRows, Shape, shape
from thalweg.methods.base.conjugacy import CONJUGATE_WITHIN, conjugate
from thalweg.panels.landscape import Landscape, first_grid, picture
from thalweg.panels.overlay import eigenvector_shapes
from thalweg.runs.result import written_as

MORPHS = np.linspace(0, 1, 101)
RINGS = 3
# The landscape reaches this far, in a picture whose shorter side runs from −1 to 1.
LANDSCAPE_REACH = 2.3
GRID = 100
OUT_OF_RANGE = Text("The numbers here are too large or too small to draw.")


@dataclass(frozen=True)
class PathTurn:
    """Three points of a path. For each morph, the angle in degrees from the first leg's direction to the second's.

    Above two dimensions the angles are those on the map's plane, while `conjugate` holds for the whole space.
    """

    run: int
    conjugate: bool
    points: FiniteRows
    angles: Finite
    right: Annotated[Array, written_as(list[bool])]


@dataclass(frozen=True)
class Stretched:
    """For each morph from 0 to 1, `maps` has a row a, b, c, d, e, f: (x, y) goes to (ax + cy + e, bx + dy + f).

    What matters then lies between −1 and 1. Where nothing can be stretched, `obstacle` says so and `reason` why.
    If `preconditioned`, the one corner is from the contour to −M⁻¹g, and `reason` says what M does to the rings.
    """

    maps: FiniteRows
    corners: list[PathTurn]
    shapes: list[Shape]
    landscape: Landscape | None
    obstacle: str | None
    reason: str | None = None
    preconditioned: bool = False


def turn_of(current: CurrentStep) -> list[Vector] | None:
    """The turn that this step makes: inside it where it has legs, and else from the step before."""
    for mark in current.whole.marks:
        if isinstance(mark, Trail) and len(mark.points) >= 3:
            return list(mark.points[:3])
    if current.previous is None or current.following is None:
        return None
    return [current.previous, current.p, current.following]


def stretched(
    current: CurrentStep, run: int, corners: Sequence[tuple[int, list[Vector]]], morph: float
) -> Generator[tuple[()], None, Stretched]:
    """`corners` holds turns to measure, each with the number of its run."""
    model = current.model
    if model is None or len(current.p) == 1:
        return _blank(
            Text("H has no value here.") if model is None else Text("One variable leaves nothing to stretch.")
        )
    subject = turn_of(current) or [p for p in (current.previous, current.p, current.following) if p is not None]
    places = current.plane.project(np.array(subject))
    places = places[np.abs(places).max(axis=1) < 1e100]
    if not model.definite or len(places) == 0:
        return (yield from _unstretched(current, model))
    M = next((mark.diagonal for mark in current.whole.marks if isinstance(mark, Preconditioner)), None)
    multiply = current.multiply if M is None else M.__mul__
    metric = model if M is None else Conic.on(current.plane, current.p, current.g, multiply)
    if metric is None or not metric.eigenvalues[0] > 0:
        return _blank(OUT_OF_RANGE)
    depth = float(model.height(model.centre))
    # The bold ring passes through the corner: a leg that ends at its lowest point is a tangent there, and a
    # tangent is square to the radius. At the minimum any ring will do.
    turn = places[1] if len(places) == 3 and M is None else model.place
    radius = float(np.sqrt(2 * max(float(model.height(turn)) - depth, 0)))
    if not radius > 1e-9 * np.sqrt(model.eigenvalues[0]) * current.span:
        radius = float(np.sqrt(model.eigenvalues[0])) * current.span / 4
    powers = (metric.eigenvalues / metric.eigenvalues[0]) ** (MORPHS[:, None] / 2)
    matrices = np.einsum("ik,tk,jk->tij", metric.axes, powers, metric.axes)
    maps = _framed(matrices, model, np.vstack([places, model.centre]), radius)
    if not _invertible(maps):
        return _blank(OUT_OF_RANGE)
    heights = depth + (radius * np.arange(1, 6 * RINGS) / RINGS) ** 2 / 2
    rings = [model.contour(height, np.inf) for height in heights[:RINGS]]
    shapes = [shape("outline" if ring is rings[-1] else "contour", "model", ring) for ring in rings if ring is not None]
    shapes.append(shape("target", "model", model.centre))
    landscape = yield from _landscape(current, maps[round(morph * (len(MORPHS) - 1))], current.value + heights)
    if M is not None:
        corners = [(run, _off_the_contour(current, M))] if len(current.p) == 2 else []
    measured = [_measure(current, multiply, matrices, each, points) for each, points in corners]
    reason = None if M is None else _conditioning(current, model, matrices[-1])
    return Stretched(maps, [corner for corner in measured if corner], shapes, landscape, None, reason, M is not None)


def _off_the_contour(current: CurrentStep, M: Vector) -> list[Vector]:
    """Along the contour's tangent to p, and then along −z to the model's lowest point on that line."""
    p, g = current.p, current.g
    z = g / M
    s = -z * np.divide(dot(g, z), dot(z, current.multiply(z)))
    tangent = np.array([-g[1], g[0]]) / np.abs(g).max()
    return [p - tangent * np.sqrt(np.divide(dot(s, M * s), dot(tangent, M * tangent))) / 2, p, p + s]


def _conditioning(current: CurrentStep, model: Conic, stretch: Array) -> Text:
    back = np.linalg.inv(stretch)
    before, after = (number(float(np.linalg.cond(H)), 3) for H in (model.H, back.T @ model.H @ back))
    if len(current.p) > 2:
        return Text("On this plane, M takes the condition number from {before} to {after}.", before=before, after=after)
    return Text(
        "In the coordinates √M p, −z is straight downhill. The condition number goes from {before} to {after}.",
        before=before,
        after=after,
    )


def _blank(obstacle: Text) -> Stretched:
    return Stretched(np.tile([1.0, 0, 0, 1, 0, 0], (len(MORPHS), 1)), [], [], None, obstacle)


def _invertible(maps: Array) -> bool:
    """They are unless a number has overflowed or underflowed."""
    return bool(np.isfinite(maps).all() and np.linalg.slogdet(maps[:, :4].reshape(-1, 2, 2)).sign.all())


def _framed(matrices: Array, model: Conic, places: Array, radius: float) -> Array:
    """Each matrix with the shift and scale that show the places, and the bold ring or its part near them."""
    mapped = np.einsum("tij,pj->tpi", matrices, places - model.place)
    ring = radius * np.linalg.norm(matrices @ (model.axes / np.sqrt(model.eigenvalues)), axis=2)
    low, high = mapped.min(axis=1), mapped.max(axis=1)
    margin = 0.9 * (high - low).max(axis=1, keepdims=True)
    margin = np.where(margin > 1e-6 * ring.min(axis=1, keepdims=True), margin, np.inf)
    low = np.clip(mapped[:, -1] - 1.1 * ring, low - margin, low)
    high = np.clip(mapped[:, -1] + 1.1 * ring, high, high + margin)
    half = (high - low).max(axis=1, keepdims=True) / 2
    shifts = -(matrices @ model.place) - (low + high) / 2
    return np.asarray(np.column_stack([matrices.reshape(-1, 4), shifts]) / half)


def _landscape(current: CurrentStep, affine: Vector, levels: Vector | None) -> Generator[tuple[()], None, Landscape]:
    square = LANDSCAPE_REACH * np.array([[-1, -1], [1, -1], [-1, 1]])
    corners = np.linalg.solve(affine[:4].reshape(2, 2), (square - affine[4:]).T).T
    values = yield from first_grid(current.f, current.plane, corners, GRID, GRID)
    return picture(current.f.sketch(), current.plane, corners, values, levels)


def _measure(
    current: CurrentStep, multiply: Multiply, matrices: Array, run: int, points: list[Vector]
) -> PathTurn | None:
    places = current.plane.project(np.array(points))
    first, second = np.einsum("tij,lj->lti", matrices, np.diff(places, axis=0))
    along = (first * second).sum(axis=1)
    across = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])
    size = np.hypot(along, across)
    if not ((size > 0) & np.isfinite(size)).all():
        return None
    legs, epsilon = list(np.diff(points, axis=0)), current.f.epsilon
    right = np.abs(along) <= tolerance(CONJUGATE_WITHIN, epsilon) * size
    in_whole_space = conjugate(multiply, legs, epsilon)
    right[-1] &= in_whole_space
    if len(current.p) > 2:
        # A corner can look square on the plane and not be so in the whole space.
        right[0] &= conjugate(np.asarray, legs, epsilon)
        right[1:-1] = False
    return PathTurn(run, in_whole_space, places, np.degrees(np.arctan2(across, along)), right)


def _unstretched(current: CurrentStep, model: Conic) -> Generator[tuple[()], None, Stretched]:
    """The plain map around the point, with the directions that stand in the way."""
    half = current.span / 3
    affine = np.array([1, 0, 0, 1, *-model.place]) / half
    if not _invertible(affine[None]):
        return _blank(OUT_OF_RANGE)
    landscape = yield from _landscape(current, affine, None)
    shapes = model.shapes("model", (landscape.levels - current.value).tolist(), 8 * half, "")
    if model.singular:
        obstacle = Text("H is singular here")
        reason = Text("Along one direction the model does not curve, so it has no rings to make round.")
    else:
        obstacle = Text("H is not positive definite here")
        reason = Text(
            "The model curves down along λ₁ = {value}, so no stretch can make its contours circles.",
            value=number(model.eigenvalues[0], 3),
        )
    shapes += eigenvector_shapes(current, 0.7 * half)
    return Stretched(np.tile(affine, (len(MORPHS), 1)), [], shapes, landscape, obstacle, reason)
