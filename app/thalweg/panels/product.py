"""Hessian-free's trick: Hd from two gradients, and how its error depends on ε."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from thalweg.core.marks import Product, Scheme
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.shapes import Chart, shape
from thalweg.methods.base.method import Method
from thalweg.methods.hessian_free import HessianFree, default_epsilon, hessian_product
from thalweg.protocol.slices import SLICE_SECONDS

# Errors are drawn no lower than this, since an exact answer has no place on a log axis.
SMALLEST_ERROR = 1e-14
APART = 1.7


@dataclass(frozen=True)
class ProductView:
    """`errors` is in powers of ten on both axes. `used` is whether the run's method has such an ε to set."""

    vectors: Chart
    errors: Chart
    epsilon: float
    error: float
    used: bool
    advice: str


def _product_of(current: CurrentStep) -> Product | None:
    parts = current.shown.marks if current.inner or not current.whole.inner else current.whole.inner[0]().marks
    found = next((mark for mark in parts if isinstance(mark, Product)), None)
    if found is None and current.inner > 1:
        return next((mark for mark in current.whole.inner[0]().marks if isinstance(mark, Product)), None)
    return found


def _hessian_free_in(method: Method) -> HessianFree | None:
    inner = (_hessian_free_in(value) for _, value in method if isinstance(value, Method))
    return method if isinstance(method, HessianFree) else next(filter(None, inner), None)


def product_view(current: CurrentStep, method: Method) -> Generator[tuple[()], None, ProductView | None]:
    """A step that takes no product, such as a hybrid's first, shows what the method's own ε would give."""
    mark, own = _product_of(current), _hessian_free_in(method)
    f, p, g = current.f, current.p, current.g
    d = mark.direction if mark else -g
    exact = current.multiply(d)
    if not (0 < norm(d) < 1e100 and 0 < norm(exact) < 1e200):
        return None
    asked, given = (mark.scheme, mark.epsilon) if mark else (own.product, own.epsilon) if own else ("exact", None)
    scheme: Scheme = "central" if asked == "central" else "forward"
    epsilon = given or default_epsilon(f, scheme, p, d)

    def error(scheme: Scheme, epsilon: float) -> float:
        return norm(hessian_product(f, p, g, scheme, epsilon, d) - exact) / norm(exact)

    def place(scheme: Scheme, power: float) -> tuple[float, float]:
        return power, float(np.log10(np.maximum(error(scheme, 10.0**power), SMALLEST_ERROR)))

    # The axis ends where the probe lands about ‖p‖ away, whatever the length of d.
    last = math.ceil(math.log10((1 + norm(p)) / norm(d)))
    shapes = []
    began = perf_counter()
    curves: tuple[tuple[Scheme, Text], ...] = (("forward", Text("forward")), ("central", Text("central")))
    for each, name in curves:
        curve = []
        for power in np.linspace(last - 19, last, 58):
            curve.append(place(each, power))
            if perf_counter() - began > SLICE_SECONDS:
                yield ()
                began = perf_counter()
        shapes.append(shape("line", "step" if each == scheme else "aside", curve, name))
    shapes.append(shape("target", "step", place(scheme, math.log10(epsilon))))
    errors = Chart(shapes, (last - 19, last, math.log10(SMALLEST_ERROR) - 0.5, 2))
    if own and asked == "exact":
        advice = Text("This run takes exact products, and so needs no ε.")
    elif asked != "exact" and (mark or current.following is None):
        advice = Text("Rounding spoils a smaller ε, curvature a larger.")
    else:
        advice = Text("This step takes no such product; Hessian-free would.")
    vectors = _vectors(current, scheme, epsilon, d)
    return ProductView(vectors, errors, epsilon, error(scheme, epsilon), asked != "exact", advice)


def _vectors(current: CurrentStep, scheme: Scheme, epsilon: float, d: Vector) -> Chart:
    """The two gradients from one tail, and their difference over ε laid on the exact Hd."""
    f, p, axes = current.f, current.p, current.plane.basis
    behind = axes @ (f.gradient(p - epsilon * d) if scheme == "central" else current.g)
    ahead = axes @ f.gradient(p + epsilon * d)
    exact, estimate = axes @ current.multiply(d), axes @ hessian_product(f, p, current.g, scheme, epsilon, d)
    size, length = max(norm(behind), norm(np.nan_to_num(ahead))) or 1.0, norm(exact) or 1.0
    # Side by side, each pair at its own scale.
    tail, foot = -behind / size / 2, np.array([APART, 0]) - exact / length / 2
    first, second = tail + behind / size, tail + ahead / size
    width = "2ε" if scheme == "central" else "ε"
    shapes = [
        shape("arrow", "gradient", [tail, first], "∇f(p − εd)" if scheme == "central" else "∇f(p)"),
        shape("arrow", "memory", [tail, second], "∇f(p + εd)"),
        shape("arrow", "step", [first, second], Text("change")),
        shape("arrow", "truth", [foot, foot + exact / length], Text("exact Hd")),
        shape("arrow", "step", [foot, foot + estimate / length], Text("change / {width}", width=width)),
    ]
    height = 0.2 + float(np.nanmax(np.abs([tail[1], second[1], foot[1]])))
    return Chart(shapes, (-0.85, APART + 0.85, -height, height))
