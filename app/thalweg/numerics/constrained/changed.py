"""Functions that stand in for f and its constraints, and are minimised in their place."""

import math
from abc import abstractmethod

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.objective import Objective, Work
from thalweg.core.vector import Array, Matrix, Vector, finite


def curvature_at(constraints: Constraints, p: Vector, weights: Vector) -> Matrix:
    """Σwᵢ∇²cᵢ, less any constraint that has no gradient at p."""
    H = constraints.hessian(p, weights)
    return H if finite(H) else constraints.hessian(p, weights * np.isfinite(constraints.jacobian(p)).all(axis=1))


class Changed(Objective):
    """f + Σφᵢ(cᵢ). Its slopes φᵢ′ are the estimates of the multipliers."""

    def __init__(self, f: Objective, terms: Constraints) -> None:
        self.f, self.terms = f, terms
        self.variables, self.epsilon = f.variables, f.epsilon
        self._at: Vector | None = None

    @abstractmethod
    def added(self, c: Array) -> Array:
        """Σφᵢ(cᵢ), along the last axis."""

    @abstractmethod
    def slopes(self, c: Vector) -> Vector: ...

    @abstractmethod
    def bends(self, c: Vector) -> Vector: ...

    @property
    def work(self) -> Work:
        point, gradient = self.f.work
        return Work(point + 8 * len(self.terms) * len(self.variables), 2 * gradient)

    def value(self, p: Vector) -> float:
        added = float(self.added(self.terms.value(p)))
        return self.f.value(p) + added if math.isfinite(added) else math.nan

    def values(self, points: Matrix) -> Array:
        with np.errstate(all="ignore"):
            added = self.added(self.terms.values(points))
            return np.where(np.isfinite(added), self.f.values(points) + added, np.nan)

    def gradient(self, p: Vector) -> Vector:
        _, J, slopes = self._linearised(p)
        return np.asarray(self.f.gradient(p) + slopes.dot(J))

    def hessian(self, p: Vector) -> Matrix:
        c, J, slopes = self._linearised(p)
        return np.asarray(self.f.hessian(p) + curvature_at(self.terms, p, slopes) + (J.T * self.bends(c)).dot(J))

    def _linearised(self, p: Vector) -> tuple[Vector, Matrix, Vector]:
        if p is not self._at:
            c, J = self.terms.value(p), self.terms.jacobian(p)
            slopes = self.slopes(c)
            # A constraint with room to spare may lack a gradient, as √(x² + y²) ≤ 1 does at its centre.
            self._at, self._known = (
                p,
                (c, J if finite(J) else np.where(np.isfinite(J) | (c >= 0)[:, None], J, 0), slopes),
            )
        return self._known


class Penalised(Changed):
    """f + Σv(λᵢ + μᵢcᵢ)²/2μᵢ. With λ = 0 that is f + ½Σμᵢv(cᵢ)²."""

    def __init__(self, f: Objective, terms: Constraints, weights: Vector, multipliers: Vector | float = 0.0) -> None:
        super().__init__(f, terms)
        self.weights, self.multipliers = weights, multipliers
        self._least, self._halves = np.where(terms.equality, -np.inf, 0), 0.5 / weights

    def added(self, c: Array) -> Array:
        slopes = self.slopes(c)
        return np.asarray((slopes * slopes).dot(self._halves))

    def slopes(self, c: Vector) -> Vector:
        return np.maximum(self.multipliers + self.weights * c, self._least)

    def bends(self, c: Vector) -> Vector:
        return self.weights * (self.multipliers + self.weights * c >= self._least)


class LogBarrier(Changed):
    """f − μΣlog(−cᵢ)."""

    def __init__(self, f: Objective, inequalities: Constraints, weight: float) -> None:
        super().__init__(f, inequalities)
        self.weight, self._weights = weight, np.full(len(inequalities), -weight)

    def added(self, c: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(np.log(-c).dot(self._weights))

    def slopes(self, c: Vector) -> Vector:
        return np.asarray(self._weights / c)

    def bends(self, c: Vector) -> Vector:
        return self.weight / c / c


class Level(Objective):
    """0 in place of f. Where f has a value at `start`, it has one only where f does, so that a search stays there."""

    def __init__(self, f: Objective, start: Vector) -> None:
        self.f, self.variables, self._guarded = f, f.variables, math.isfinite(f.value(start))

    def value(self, p: Vector) -> float:
        return 0 * self.f.value(p) if self._guarded else 0.0

    def values(self, points: Matrix) -> Array:
        return np.zeros(len(points))

    def gradient(self, p: Vector) -> Vector:
        return np.zeros(len(p))

    def hessian(self, p: Vector) -> Matrix:
        return np.zeros((len(p), len(p)))


class Pull(Objective):
    """slopeᵀ(p − centre) + ½·stiffness·‖p − centre‖²: a squared distance, or a linear function."""

    variables = ()

    def __init__(self, centre: Vector, slope: Vector, stiffness: float) -> None:
        self.centre, self.slope, self.stiffness = centre, slope, stiffness

    def value(self, p: Vector) -> float:
        s = p - self.centre
        return float(s.dot(self.slope + self.stiffness / 2 * s))

    def gradient(self, p: Vector) -> Vector:
        return self.slope + self.stiffness * (p - self.centre) if self.stiffness else self.slope

    def hessian(self, p: Vector) -> Matrix:
        return self.stiffness * np.eye(len(p))


def violation_of(f: Objective, terms: Constraints, p: Vector, sizes: Vector, margin: float = 0.0) -> Penalised:
    """½Σv(cᵢ/sizeᵢ)², with each inequality drawn in by `margin` of its size."""
    return Penalised(Level(f, p), terms, sizes**-2.0, margin * ~terms.equality / sizes)
