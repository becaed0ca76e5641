"""Newton's method for f with a regulariser, to find the minimum that pictures measure from."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from thalweg.core.objective import Objective
from thalweg.core.vector import Matrix, Vector, finite, same
from thalweg.numerics.line import rounding

MOST_HALVINGS = 40


def orthant_newton(f: Objective, p: Vector) -> Iterator[Vector]:
    """Ever lower points. A step leaves alone the coordinates that a kink holds, and stops any other at its kink."""
    assert f.regulariser
    is_l1, was_level = f.regulariser.norm == "l1", False
    while True:
        (value, g), H = f.value_and_gradient(p), f.hessian(p)
        if not (finite(g) and finite(H) and g.any()):
            return
        on_kink, sides = f.regulariser.on_kink(p, 0.0), np.sign(np.where(p == 0, -g, p))
        free = ~on_kink | (g != 0)
        s = _step(g, H, free) if is_l1 or not on_kink.any() else -g / (np.abs(H).sum(axis=1).max() or 1.0)
        while is_l1 and (wrong := on_kink & (s * sides < 0)).any():
            s = _step(g, H, free := free & ~wrong)
        # Where the first kink lies, since cutting a longer step short there may undo what the step was for.
        first = np.min(-p / np.where(s * p < 0, s, 1), where=s * p < 0, initial=1.0)
        for t in sorted({first, *(0.5 ** np.arange(MOST_HALVINGS))}, reverse=True):
            q = p + t * s
            q = np.where(q * sides <= 4 * f.epsilon * np.abs(p) if is_l1 else q.dot(p) < 0, 0.0, q)
            if (change := f.value(q) - value) <= rounding(value, f.epsilon):
                break
        else:
            return
        # Once values show no gain, one more step gives the last digits.
        is_level = change > -rounding(value, f.epsilon)
        if same(q, p):
            return
        yield (p := q)
        if is_level and was_level:
            return
        was_level = is_level


def _step(g: Vector, H: Matrix, free: NDArray[np.bool_]) -> Vector:
    """In units that make H's diagonal 1, and with its eigenvalues made positive."""
    s, H = np.zeros(len(g)), H[np.ix_(free, free)]
    units = np.sqrt(np.abs(H.diagonal()))
    units[units == 0] = 1
    bends, axes = np.linalg.eigh(H / units / units[:, None])
    s[free] = -axes.dot((g[free] / units).dot(axes) / np.maximum(np.abs(bends), 1e-12)) / units
    return s
