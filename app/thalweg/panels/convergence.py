"""What runs are measured against: the lowest value, the minima, and the prices of evaluations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import Vector, norm
from thalweg.geometry.shapes import Finite
from thalweg.methods.base.method import Method
from thalweg.methods.constrained.sqp import SQP
from thalweg.methods.hessian_free import HessianFree
from thalweg.methods.proximal_gradient import ProximalGradient
from thalweg.numerics.orthant_newton import orthant_newton
from thalweg.panels.theory import MOST_DIMENSIONS, Theory, theory_of
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.cost import Prices, advance_within, prices
from thalweg.runs.driver import Driver, driver_for
from thalweg.scene.plane import WHOLE_DIMENSIONS
from thalweg.scene.scene import Scene

SEARCH_STEPS, SEARCH_WORK = 60, 2e8


@dataclass(frozen=True)
class Comparison:
    """`lowest` is f*, the lowest minimum found. `minima` holds the nearest one to each run's end.

    `theories` has one for each run, if the view asks for them.
    """

    lowest: float | None
    minima: list[Finite]
    prices: Prices
    theories: list[Theory]


def compare(scene: Scene, drivers: Sequence[Driver]) -> Sliced[Comparison]:
    f, size = scene.objective, len(scene.start_point)
    ends = [driver.end() for driver in drivers]
    found = [end for end, driver in zip(ends, drivers, strict=True) if has_settled(driver)]
    # Outside the feasible set f may be as low as it likes.
    ranks = [(_is_outside(f, driver), f.value(end)) for end, driver in zip(ends, drivers, strict=True)]
    best = min((rank for rank in ranks if np.isfinite(rank[1])), default=None)
    if best is not None and not has_settled(drivers[index := ranks.index(best)]):
        # The lowest run is still on its way, so find out where to.
        minimum = yield from minimum_from(f, ends[index])
        if minimum is None and best[0]:
            minimum = yield from minimum_from(f, scene.start_of(drivers[index].method))
        if minimum is not None:
            found.append(minimum)
        elif not any(driver.verdict and driver.verdict.kind == "minimum" for driver in drivers):
            found = []  # A flat point that a run has gone below need not be a minimum at all.
    if size <= WHOLE_DIMENSIONS:
        found = [polished(f, point) for point in found]
    theories = []
    for driver in drivers if scene.view.theory else ():
        theories.append(theory_of(scene, driver, (yield from _own_minimum(scene, driver))))
    if not found:
        return Comparison(None, [], prices(size), theories)
    nearest = [min(found, key=lambda point: norm(point - end)) for end in ends] if size <= WHOLE_DIMENSIONS else []
    return Comparison(min(f.value(point) for point in found), nearest, prices(size), theories)


def _is_outside(f: Objective, driver: Driver) -> bool:
    edges = f.constraints
    return bool(edges and not has_settled(driver) and edges.violation(edges.value(driver.recent[-1])).any())


def _own_minimum(scene: Scene, driver: Driver) -> Sliced[Vector | None]:
    """Where a run ends or is heading. For one that has climbed, it is the minimum below its start."""
    f, start, end = scene.objective, scene.start_of(driver.method), driver.end()
    point = (
        end if has_settled(driver) else (yield from minimum_from(f, end if f.value(end) <= f.value(start) else start))
    )
    return polished(f, point) if point is not None and len(point) <= MOST_DIMENSIONS else point


def has_settled(driver: Driver) -> bool:
    return driver.verdict is not None and driver.verdict.kind in ("minimum", "flat")


def minimum_from(f: Objective, p: Vector) -> Sliced[Vector | None]:
    """The minimum or flat point that lies downhill from p, if a short search gets there."""
    method: Method = SQP() if f.constraints else HessianFree(product="exact")
    if f.regulariser:
        method = ProximalGradient(accelerated=True)
        affordable = min(2 * SEARCH_STEPS, int(100 * SEARCH_WORK / len(p) ** 3))
        lower = orthant_newton(f, p)
        for _ in range(0 if f.constraints else affordable):
            with np.errstate(all="ignore"):
                if (q := next(lower, None)) is None:
                    break
            p = q
            yield ()
    search = driver_for(f, method, p, SEARCH_STEPS * (10 if f.regulariser and f.constraints else 1))
    yield from advance_within(search, f, SEARCH_WORK, SLICE_SECONDS)
    return search.end() if has_settled(search) else None


def polished(f: Objective, p: Vector) -> Vector:
    """A run stops at about 8 digits of a stationary point, and one Newton step gives the rest."""
    if f.constraints or f.regulariser:
        return p
    H, g = f.hessian(p), f.gradient(p)
    with suppress(np.linalg.LinAlgError):
        step = np.linalg.solve(H, -g)
        # The step is trusted if it halves the gradient, which it does not at a kink.
        if np.abs(f.gradient(p + step)) @ np.abs(step) < np.abs(g) @ np.abs(step) / 2:
            return np.asarray(p + step)
    return p
