"""Finds the stationary point beside a point, and says of which kind it is."""

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, finite, norm, peak
from thalweg.verdicts.curvature import Kind
from thalweg.verdicts.finding import Faded, Finding
from thalweg.verdicts.flat import flat_point
from thalweg.verdicts.local_model import LocalModel, model_at
from thalweg.verdicts.regular import regular_point
from thalweg.verdicts.surroundings import FARTHEST, Surroundings

POLISHING_STEPS = 16
PATIENCE = 4


def stationary_point(model: LocalModel, around: Surroundings) -> Finding | Faded | None:
    """Newton's method polishes the point. Beside a regular one H settles, and beside a flat one it never does."""
    f, best, least, since = model.f, model, np.inf, 0
    point: Vector
    last_step: Vector | None = None
    for _ in range(POLISHING_STEPS):
        p, step = model.p, model.step
        if not finite(step):
            break
        if found := regular_point(model, around):
            return found
        if (np.abs(step) <= 2 * f.epsilon * np.abs(p) + 1e-30 * around.lengths).all():
            return flat_point(model, around, converged=True)
        size = peak(np.abs(step) / around.lengths)
        best, least, since = (model, size, 0) if size < least else (best, least, since + 1)
        # Towards a flat point the steps shrink by a fixed ratio, and Aitken's rule sums them.
        if last_step is None:
            point, last_step = p + step, step
        else:
            ratio = step / last_step
            point, last_step = p + np.where(ratio < 0.99, step / (1 - ratio), step), None
        g = f.gradient(point)
        if since >= PATIENCE or not finite(g) or not (np.abs(point - around.p) <= FARTHEST * around.lengths).all():
            break
        model = model_at(f, point, g, FARTHEST * norm(around.lengths))
    return flat_point(best, around, converged=False) if least <= FARTHEST else None


def classify(f: Objective, p: Vector, lengths: Vector) -> Kind | None:
    """The kind of the stationary point beside p, if there is one, in a picture of these lengths."""
    with np.errstate(all="ignore"):
        found = stationary_point(model_at(f, p, f.gradient(p)), Surroundings(f, p, p, lengths, 0.0))
    return found.kind if isinstance(found, Finding) else None
