"""Typical sizes, read off the problem at one point, so that no tolerance depends on the user's units."""

from typing import NamedTuple

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.vector import Matrix, Vector

# Lengths within this factor are made equal, so that a direction that is steepest in them also looks it.
COMPARABLE = 100


class Units(NamedTuple):
    """A length for each coordinate, and how much each constraint and f change over those lengths."""

    lengths: Vector
    sizes: Vector
    height: float


def units_at(
    constraints: Constraints, p: Vector, g: Vector | None = None, H: Matrix | None = None, least: Vector | float = 0.0
) -> Units:
    """With no g and H, the units are those of the feasible set alone. No length is below `least`."""
    table = np.zeros((2, len(constraints) + 1, len(p)))
    slopes, bends = table
    slopes[:-1] = constraints.jacobian(p)
    for i in np.flatnonzero(~constraints.linear):
        bends[i] = constraints.hessian(p, np.eye(len(constraints))[i]).diagonal()
    if g is not None and H is not None:
        slopes[-1], bends[-1] = g, H.diagonal()
    slopes, bends = np.where(np.isfinite(table), np.abs(table), 0)
    with np.errstate(all="ignore"):
        gaps = np.append(np.abs(constraints.value(p)), 0)
        # A coordinate that is 0 but for rounding says nothing of its scale. The distance to an edge does.
        to_edges = _reaches(gaps, slopes, bends)
        exact = (np.append(constraints.linear, False)[:, None] | (bends > 0)) & np.isfinite(to_edges)
        noise = 1e-13 * to_edges.max(axis=0, where=exact, initial=0)
        lengths = np.maximum(_lengths(np.abs(p), gaps, slopes, bends, noise), least)
    sizes = slopes @ lengths + bends @ lengths**2 / 2
    sizes[sizes == 0] = 1
    return Units(lengths, sizes[:-1], float(sizes[-1]))


def _lengths(p: Vector, gaps: Vector, slopes: Matrix, bends: Matrix, noise: Vector) -> Vector:
    """Each function says how far a coordinate must go to reach its edge or to bend it. The median wins."""
    terms = slopes @ p
    depths = np.where(bends > 0, slopes * (slopes / bends), 0).sum(axis=1)
    # On an edge, the distance to it says nothing.
    rises = np.maximum(np.where(gaps > 1e-6 * terms, gaps, terms * (depths == 0)), depths)
    votes = np.vstack([p, _reaches(rises, slopes, bends)])
    logs = _median_log(votes * (votes > noise))
    while (unknown := np.isnan(logs)).any():
        # A coordinate without a length takes one from the functions that it shares with the others.
        known = np.where(unknown, 0, np.exp2(logs))
        logs = np.where(unknown, _median_log(_reaches(slopes @ known + bends @ known**2, slopes, bends)), logs)
        if np.isnan(logs[unknown]).all():
            logs[unknown.argmax() if slopes[:, unknown].any() else unknown] = 0
    if logs.max() - logs.min() < np.log2(COMPARABLE):
        logs[:] = logs.mean()
    # Scaling by a power of 2 rounds nothing, so a step can land exactly on a bound.
    return np.asarray(np.exp2(logs.round().clip(-400, 400)))


def _reaches(rises: Vector, slopes: Matrix, bends: Matrix) -> Matrix:
    """The t with slope·t + ½bend·t² = rise."""
    return np.asarray(2 * rises[:, None] / (slopes + np.hypot(slopes, np.sqrt(2 * bends) * np.sqrt(rises)[:, None])))


def _median_log(table: Matrix) -> Vector:
    """Of each column's positive, finite entries."""
    logs = np.log2(table)
    usable = np.isfinite(logs)
    logs = np.sort(np.where(usable, logs, np.nan), axis=0)
    count, columns = usable.sum(axis=0), np.arange(table.shape[1])
    return np.asarray((logs[(count - 1) // 2, columns] + logs[count // 2, columns]) / 2)
