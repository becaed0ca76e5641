"""What runs are measured against: the lowest value, the minima, and the prices of evaluations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, norm
from thalweg.geometry.shapes import Finite
from thalweg.methods.hessian_free import HessianFree
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.cost import Prices, advance_within, prices
from thalweg.runs.driver import Driver
from thalweg.scene.plane import WHOLE_DIMENSIONS
from thalweg.scene.scene import Scene
from thalweg.verdicts.curvature import Curvature

SEARCH_STEPS, SEARCH_WORK = 60, 2e8


@dataclass(frozen=True)
class Comparison:
    """`lowest` is f*, the lowest minimum found. `minima` holds the nearest one to each run's end."""

    lowest: float | None
    minima: list[Finite]
    prices: Prices


def compare(scene: Scene, drivers: Sequence[Driver]) -> Sliced[Comparison]:
    f, size = scene.objective, len(scene.start_point)
    ends = [driver.recent[-1] for driver in drivers]
    found = [end for end, driver in zip(ends, drivers, strict=True) if _has_arrived(driver)]
    values = [f.value(end) for end in ends]
    best = min((value for value in values if np.isfinite(value)), default=None)
    if best is not None and not _has_arrived(drivers[values.index(best)]):
        # The lowest run is still on its way, so find out where to.
        search = Driver(f, HessianFree(product="exact"), ends[values.index(best)], SEARCH_STEPS)
        yield from advance_within(search, f, SEARCH_WORK, SLICE_SECONDS)
        found += [search.recent[-1]] if _has_arrived(search) else []
    if size <= WHOLE_DIMENSIONS:
        found = [_polished(f, point) for point in found]
    if not found:
        return Comparison(None, [], prices(size))
    nearest = [min(found, key=lambda point: norm(point - end)) for end in ends] if size <= WHOLE_DIMENSIONS else []
    return Comparison(min(f.value(point) for point in found), nearest, prices(size))


def _has_arrived(driver: Driver) -> bool:
    return driver.verdict is not None and driver.verdict.kind in ("minimum", "flat")


def _polished(f: Objective, p: Vector) -> Vector:
    """A run stops at 8 digits, and one Newton step gives the rest."""
    better = p + Curvature(f.hessian(p)).newton_step(f.gradient(p))
    return better if norm(f.gradient(better)) < norm(f.gradient(p)) else p
