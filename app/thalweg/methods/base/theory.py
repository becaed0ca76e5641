"""How fast theory says that a method converges, given the curvature at a minimum."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LinearRate:
    """The error after k steps goes like ρᵏ, and f − f* like ρ²ᵏ. `formula` says where ρ comes from."""

    rho: float
    formula: str
    # On a convex quadratic, ‖e‖_H ≤ bound·ρᵏ·‖e₀‖_H at every step. None where ρ holds only in the limit.
    bound: float | None = None
    # Whether that bound also holds for ‖e‖ and ‖g‖ as it stands. Otherwise it takes a factor of √κ there.
    any_norm: bool = False
    # Whether ρ also holds near a minimum of a function that is not quadratic.
    local: bool = True


@dataclass(frozen=True)
class QuadraticRate:
    """Near the minimum each error is a multiple of the square of the last. A quadratic takes one step."""


def largest_root(*polynomials: tuple[float, float]) -> float:
    """The largest |z| with z² − bz + c = 0, for each pair b, c: the rate of e₊ = be − ce₋."""
    return max(float(np.abs(np.roots([1, -b, c])).max()) if np.isfinite(b + c) else np.inf for b, c in polynomials)
