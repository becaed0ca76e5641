"""Whether directions are conjugate. Every claim that they are is measured here, in f's own H or G."""

import math
from collections.abc import Sequence

import numpy as np

from thalweg.core.marks import Conjugacy
from thalweg.core.term import Term
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Multiply, Vector, norm, tolerance

# The cosine in H up to which directions count as conjugate, in double precision.
CONJUGATE_WITHIN = 1e-6


def conjugate(multiply: Multiply, directions: Sequence[Vector], epsilon: float) -> bool:
    """Whether every two of the directions are."""
    return _diagonal(_products(multiply, directions), epsilon)


def conjugacy(
    multiply: Multiply, old: Vector, new: Vector, epsilon: float, damped: bool = False, letter: str = "H"
) -> Conjugacy:
    """dᵀHd₊, and whether that is zero to within rounding. If `damped`, `multiply` is by H + λI."""
    products = _products(multiply, [old, new])
    value = float(products[0, 1]) * norm(old) * norm(new)
    holds = _diagonal(products, epsilon)
    if damped:
        note = Text("conjugate in {matrix} + λI" if holds else "not conjugate in {matrix} + λI", matrix=letter)
    else:
        note = Text("conjugate") if holds else Text("not conjugate")
    symbol = rf"d^{{\top}} ({letter} + \lambda I) \, d_+" if damped else rf"d^{{\top}} {letter} \, d_+"
    return Conjugacy(Term.of(symbol, value), None if math.isnan(value) else note, holds)


def _products(multiply: Multiply, directions: Sequence[Vector]) -> Matrix:
    """Of unit vectors, since dᵀHd₊ itself overflows or underflows long before f does."""
    units = np.array([d / (norm(d) or math.nan) for d in directions])
    return np.asarray(np.array([multiply(unit) for unit in units]) @ units.T)


def _diagonal(products: Matrix, epsilon: float) -> bool:
    lengths = np.sqrt(np.abs(products.diagonal()))
    bounds = tolerance(CONJUGATE_WITHIN, epsilon) * np.outer(lengths, lengths)
    return bool(np.isfinite(products).all() and (np.abs(np.triu(products, 1)) <= bounds).all())
