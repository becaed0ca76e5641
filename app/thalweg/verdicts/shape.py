"""What the quadratic model at a point says: how far its stationary point is, and of which kind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, reduce

import numpy as np

from thalweg.core.effort import step_evaluations
from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.directions import generic_direction
from thalweg.numerics.lanczos import ritz_values
from thalweg.numerics.truncation import truncated
from thalweg.verdicts.curvature import SINGULAR, STEADY, Curvature, Kind, kind_of

# Above this H is met only in products.
FORMED_DIMENSIONS = 200
MOST_PRODUCTS = 10_000
LANCZOS_STEPS = 300
BALANCING_PRODUCTS = 6
# The share of ‖g‖ that CG may leave unsolved.
SOLVED = 1e-7


class Shape(ABC):
    """The quadratic model of f at p. `step` is Newton's, and is not finite where there is none."""

    step: Vector
    # Only where H is formed.
    curvature: Curvature | None = None

    def __init__(self, f: Objective, p: Vector, g: Vector) -> None:
        self.f, self.p, self.g = f, p, g

    @property
    @abstractmethod
    def kind(self) -> Kind: ...

    @abstractmethod
    def holds_at(self, point: Vector) -> bool:
        """Whether H is much the same there."""

    @abstractmethod
    def probes(self) -> list[tuple[Vector, float]]:
        """Directions d, each with its dᵀHd, along which f would show it if the model were wrong."""


class FormedShape(Shape):
    curvature: Curvature

    def __init__(self, f: Objective, p: Vector, g: Vector) -> None:
        super().__init__(f, p, g)
        self.curvature = Curvature(f.hessian(p))
        if not self.curvature.known:
            # H may lack a value at this one point only, as that of |x|^1.5 does at 0.
            self.curvature = Curvature(f.hessian(p + 1e-14 * (norm(p) or 1.0) * generic_direction(len(p))))
        if self.kind in ("minimum", "maximum"):
            self.step = self.curvature.newton_step(g)
        else:
            sure, doubtful = self.curvature.split_newton_step(g, p)
            self.step = sure + doubtful if doubtful.any() and self._really_slopes(doubtful) else sure

    def _really_slopes(self, direction: Vector) -> bool:
        """Whether f changes along a direction as g says. On a line of minima, g is rounding and it does not."""
        level, d = self.f.value(self.p), direction / norm(direction) * norm(self.p)
        slope = dot(self.g, d)
        return all(
            abs(self.f.value(self.p + t * d) - level - t * slope) < STEADY * abs(t * slope) for t in (1e-3, 1e-2)
        )

    @property
    def kind(self) -> Kind:
        return self.curvature.kind

    def holds_at(self, point: Vector) -> bool:
        return self.curvature.resembles(self.f.hessian(point))

    def probes(self) -> list[tuple[Vector, float]]:
        axes, H = self.curvature.unit_axes, self.curvature.H
        directions = [axes[:, i] for i in range(axes.shape[1])]
        if len(directions) > 1 and self.kind != "saddle":
            # Between the axes, where x² + y² − 3|xy| falls.
            directions.append(axes.dot(generic_direction(len(directions))))
        return [(d, dot(d, H.dot(d))) for d in directions]


class ProductShape(Shape):
    """The model from a capped number of products, in memory linear in n."""

    def __init__(self, f: Objective, p: Vector, g: Vector, reach: float) -> None:
        super().__init__(f, p, g)
        self._product = f.multiplier(p)
        self._scale = _balancing_scale(self._product, p)
        self._most_products = min(20 * len(p), MOST_PRODUCTS, step_evaluations(f))
        self.step = self._newton_step(reach)

    def _multiply(self, d: Vector) -> Vector:
        return self._scale * self._product(self._scale * d)

    def _newton_step(self, reach: float) -> Vector:
        g = self._scale * self.g
        # CG's steps lengthen as it goes, so a few are enough to show that the whole one is out of reach.
        for count in (10, min(100, self._most_products), self._most_products):
            descent = truncated(inner_cg, self._multiply, g, count, SOLVED, climb=True)
            step = self._scale * descent.s
            if norm(descent.r) <= SOLVED * norm(g) or norm(step) > reach:
                return step
        return np.full_like(g, math.inf)

    @cached_property
    def _reading(self) -> tuple[Kind, list[Vector]]:
        """The kind, and the directions that it rests on."""
        b = generic_direction(len(self.p))
        sign = math.copysign(1, dot(b, self._multiply(b)))
        # While it meets only positive curvature, CG cannot shrink b's part along an eigenvector whose eigenvalue
        # is not positive. For a generic b that part is about ‖b‖/√n, so a far smaller residual shows there is none.
        tolerance = 1e-4 / math.sqrt(len(b))
        descent = truncated(inner_cg, lambda d: sign * self._multiply(d), b, self._most_products, tolerance)
        if norm(descent.r) <= tolerance * norm(b):
            # H⁻¹b leans towards the softest directions, which are the first to be misjudged.
            return "minimum" if sign > 0 else "maximum", [self._scale * descent.s, b]
        # Lanczos's estimates lie within the spectrum, so they can prove a saddle but never a minimum.
        estimates = ritz_values(self._multiply, b, min(LANCZOS_STEPS, self._most_products))
        mixed = len(estimates) and kind_of(estimates, 1e3 * SINGULAR * np.abs(estimates).max()) == "saddle"
        return "saddle" if mixed else "flat", []

    @property
    def kind(self) -> Kind:
        return self._reading[0]

    def holds_at(self, point: Vector) -> bool:
        product = self.f.multiplier(point)
        return all(abs(dot(d, product(d)) - bend) <= STEADY * abs(bend) for d, bend in self.probes())

    def probes(self) -> list[tuple[Vector, float]]:
        return self._probes

    @cached_property
    def _probes(self) -> list[tuple[Vector, float]]:
        directions = [d / norm(d) for d in (self.step, *self._reading[1]) if d.any()]
        return [(d, dot(d, self._product(d))) for d in directions]


def _balancing_scale(product: Callable[[Vector], Vector], p: Vector) -> Vector:
    """Scales for the coordinates that even out H's rows, whose sizes a few products estimate."""
    directions = (np.roll(generic_direction(len(p)), shift) for shift in range(BALANCING_PRODUCTS))
    estimates = (np.abs(product(d) / d) for d in directions)
    first, second = next(estimates), next(estimates)
    # They agree where H's diagonal outweighs the rest, and then scaling by it leaves CG little to do.
    rough = not (np.abs(first - second) <= 0.5 * first).all()
    rows = reduce(np.maximum, estimates if rough else (), np.maximum(first, second))
    largest = float(rows.max()) or 1.0
    # Scaling rows that are alike by rough estimates would only scatter the eigenvalues and slow CG.
    if rough and rows.min() > 1e-3 * largest:
        return np.full_like(p, 1 / math.sqrt(largest))
    return 1 / np.sqrt(np.where(rows > 0, rows, largest))


def shape_at(f: Objective, p: Vector, g: Vector, reach: float = math.inf) -> Shape:
    """The model at p, where the gradient is g. A step longer than `reach` need not be worked out in full."""
    return FormedShape(f, p, g) if len(p) <= FORMED_DIMENSIONS else ProductShape(f, p, g, reach)


def least_newton_step(f: Objective, p: Vector, g: Vector) -> float:
    """A length that Newton's step cannot be below, from one product: ‖g‖² ≤ ‖H⁻¹g‖·‖Hg‖."""
    slope = norm(g)
    # With so few coordinates a formula is spared compiling its product.
    bend = norm(f.hessian(p).dot(g / slope) if len(p) <= 2 else f.product(p, g / slope))
    return slope / bend if bend else math.inf
