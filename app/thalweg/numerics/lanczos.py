"""The ends of H's spectrum from products alone."""

import math
from collections.abc import Iterator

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


def top_eigenvalues(
    multiply: Multiply, start: Vector, count: int, steps: int, epsilon: float = EPSILON
) -> Iterator[Vector]:
    """After each product, H's largest eigenvalues in falling order, with NaN for those that are not yet known.

    One is known once its residual puts it within 1% of an eigenvalue. Every direction is kept, and each new one is made
    orthogonal to them all, since the largest eigenvalue would otherwise come back as a false second.
    """
    steps = min(steps, len(start))
    V, T = np.empty((steps, len(start))), np.zeros((steps, steps))
    v = start / norm(start)
    for k in range(steps):
        V[k], product = v, multiply(v)
        T[k, : k + 1] = V[: k + 1] @ product
        if not np.isfinite(T[k]).all():
            return
        v = product - T[k, : k + 1] @ V[: k + 1]
        v -= V[: k + 1] @ v @ V[: k + 1]
        values, vectors = np.linalg.eigh(T[: k + 1, : k + 1])
        beta, noise = norm(v), tolerance(1e-10, epsilon) * np.abs(values).max()
        values, residuals = values[::-1][:count], beta * np.abs(vectors[-1, ::-1][:count])
        known = np.logical_and.accumulate(residuals <= 0.01 * np.abs(values) + noise)
        yield np.append(np.where(known, values, np.nan), np.full(count - len(values), np.nan))
        if beta <= noise or (len(values) == count and (residuals <= 1e-3 * np.abs(values)).all()):
            return
        v /= beta
