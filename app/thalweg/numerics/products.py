"""Hd without H."""

from thalweg.core.marks import Scheme
from thalweg.core.objective import Objective
from thalweg.core.vector import EPSILON, Vector, norm


def default_epsilon(scheme: Scheme, p: Vector, d: Vector) -> float:
    """The ε at which rounding and truncation roughly balance."""
    power = 1 / 3 if scheme == "central" else 1 / 2
    return float(EPSILON**power) * (1 + norm(p)) / (norm(d) or 1.0)


def product(f: Objective, p: Vector, g: Vector, scheme: Scheme, epsilon: float | None, d: Vector) -> Vector:
    """Hd at p, where the gradient is g. A forward difference costs one new gradient, a central one two."""
    if scheme == "exact":
        return f.product(p, d)
    if epsilon is None:
        epsilon = default_epsilon(scheme, p, d)
    ahead = f.gradient(p + epsilon * d)
    if scheme == "forward":
        return (ahead - g) / epsilon
    return (ahead - f.gradient(p - epsilon * d)) / (2 * epsilon)
