"""The ends of H's spectrum from products alone."""

import math

import numpy as np

from thalweg.core.vector import EPSILON, Multiply, Vector, dot, norm, tolerance


def ritz_values(multiply: Multiply, start: Vector, steps: int, epsilon: float = EPSILON) -> Vector:
    """Estimates of H's eigenvalues in rising order. All lie within the spectrum, the outer ones near its ends.

    The array is empty where not even one product has a value.
    """
    diagonal: list[float] = []
    beside: list[float] = []
    v, previous, beta = start / norm(start), np.zeros(len(start)), 0.0
    for _ in range(min(steps, len(start))):
        product = multiply(v)
        alpha = dot(v, product)
        if not math.isfinite(alpha):
            break
        diagonal.append(alpha)
        remainder = product - alpha * v - beta * previous
        beta = norm(remainder)
        beside.append(beta)
        if beta <= tolerance(1e-7, epsilon) * norm(product):
            break
        v, previous = remainder / beta, v
    if not diagonal:
        return np.empty(0)
    n = len(diagonal)
    T = np.zeros((n, n))
    T.flat[:: n + 1], T.flat[n :: n + 1] = diagonal, beside[:-1]
    return np.linalg.eigvalsh(T)


def largest_curvature(multiply: Multiply, dimension: int, epsilon: float) -> float:
    """The largest |eigenvalue| of H: exact up to 10 dimensions, and an estimate from below above that."""
    start = np.cos(np.arange(dimension) * 2.4 + 1.0)  # Fixed, and unlikely to miss an eigenvector.
    return float(np.abs(ritz_values(multiply, start, 10, epsilon)).max(initial=0.0))
