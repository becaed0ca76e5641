"""The row at which a run has as good as reached its minimum, in a sense that does not depend on units or origin."""

import numpy as np
from numpy.typing import NDArray

from thalweg.core.objective import Objective
from thalweg.numerics.constrained.units import units_at
from thalweg.panels.convergence import has_settled, minimum_from
from thalweg.protocol.slices import Sliced
from thalweg.runs.driver import Driver

# What may be left of the distance to the minimum. Of f − f*, which is quadratic there, it is the square of this.
SHARE_LEFT = 1e-4


def arrival_row(f: Objective, driver: Driver) -> Sliced[int | None]:
    """The row from which a finished run stays that near a minimum, or None if it does not.

    A small gradient would prove nothing: it is also found on a long slope, and beside a saddle.
    """
    if driver.verdict and driver.verdict.kind in ("saddle", "maximum", "diverged", "undefined", "infeasible"):
        return None
    settled, end = has_settled(driver), driver.end()
    if (minimum := end if settled else (yield from minimum_from(f, end))) is None:
        return None
    rows, lowest = driver.rows(), f.value(minimum)
    if f.constraints:
        # f may pass through f* outside the set, and need not curve at all, so only the distance tells.
        plane, lengths = driver.plane, units_at(f.constraints, minimum).lengths
        offsets = rows.points - plane.project(minimum) if plane else (rows.points - minimum) / lengths
        distances = np.linalg.norm(offsets, axis=1)
        near = distances <= max(SHARE_LEFT * distances[0], distances[-1] if settled else 0)
        return _stays_from(near)
    gaps = np.abs(rows.values - lowest)
    # Beside a kink f − f* shrinks only as fast as the distance.
    is_kink = f.regulariser and f.regulariser.on_kink(minimum, 0.0).any()
    near = gaps <= SHARE_LEFT ** (1 if is_kink else 2) * gaps[0] + 4 * f.epsilon * abs(lowest)
    if driver.plane is None:
        # From high on a steep wall, a point can be far lower than the start and still far from the minimum.
        offsets = rows.points - minimum
        squares = np.abs(np.einsum("ri,ij,rj->r", offsets, f.hessian(minimum), offsets))
        near &= ~(squares > SHARE_LEFT**2 * squares[0])
    return _stays_from(near)


def _stays_from(near: NDArray[np.bool_]) -> int | None:
    return int(np.flatnonzero(~near).max(initial=-1)) + 1 if near[-1] else None
