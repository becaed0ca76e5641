"""Jacobi's preconditioner. M is a positive diagonal matrix, held as a vector, or None for the identity."""

import numpy as np

from thalweg.core.vector import Multiply, Vector
from thalweg.numerics.directions import generic_direction

# Up to this many dimensions each entry of the diagonal gets a product of its own. Above, they share a few.
EXACT_UP_TO = 100
SHARED_PRODUCTS = 12


def preconditioned(g: Vector, M: Vector | None) -> Vector:
    """z = M⁻¹g."""
    return g if M is None else g / M


def jacobi(diagonal: Vector) -> Vector:
    """M from H's diagonal. It must be positive for −M⁻¹g to descend, so a negative entry loses its sign.

    One that is 0 or has no value says nothing about its coordinate's scale, and gets the largest of the others.
    """
    sizes = np.abs(diagonal)
    known = (sizes > 1e-300) & (sizes < np.inf)
    return np.where(known, sizes, sizes[known].max() if known.any() else 1.0)


def probed_diagonal(multiply: Multiply, n: int) -> Vector:
    """The sizes of H's diagonal entries, from k products with vectors that are ±1 in every kth coordinate.

    They are exact if k = n or H has a band narrower than k. Otherwise other entries of the row get mixed in.
    """
    k = n if n <= EXACT_UP_TO else SHARED_PRODUCTS
    signs, diagonal, noise = np.sign(generic_direction(n)), np.empty(n), np.full(n, np.inf)
    for first in range(k):
        probe = np.zeros(n)
        probe[first::k] = signs[first::k]
        sizes = np.abs(multiply(probe))
        diagonal[first::k] = sizes[first::k]
        sizes[first::k] = np.inf
        noise = np.minimum(noise, sizes)
    # What is mixed in can cancel an entry by chance. The other products show how large it is.
    return diagonal if k == n else np.maximum(diagonal, noise)
