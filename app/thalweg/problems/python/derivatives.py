"""The derivatives of a function that gives only values, and the curvature of one that gives only gradients.

Steps are first chosen at the start, and checked at every other point. Nothing is carried from one point to the next,
so the derivatives at a point do not depend on what was asked before.
"""

import math
from collections.abc import Callable
from functools import cache, cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from thalweg.core.vector import Array, Matrix, Vector
from thalweg.numerics.differences import (
    Sampled,
    Stencil,
    StepSearch,
    exact_step,
    first_guess,
    measure_noise,
    representable,
    size,
)

# Three points do for a gradient whose differences are this many times the rounding.
STEEP = 1e6
# The start's steps still hold where the curvature, and the rounding, are within this factor of the start's.
SIMILAR = 10
# How much more rounding the values in a stencil may have than the value at its centre.
BLUR = 100


class Calibration(NamedTuple):
    """What was found at the start, for each coordinate."""

    search: StepSearch
    stencils: list[Stencil]
    steps: Vector


class FromValues:
    def __init__(self, f: Callable[[Vector], float], start: Vector, epsilon: float) -> None:
        self._f, self._start, self._epsilon = f, start, epsilon

    @cached_property
    def _at_start(self) -> Calibration:
        p, steps = self._start, first_guess(self._start)
        value, least = self._f(p), 0.0
        for _ in range(2):
            noise = float(measure_noise(self._f, p, value, steps))
            search = StepSearch(value, max(noise, least), self._epsilon, 2)
            stencils = [self._along_axis(search, p, i, step, 1) for i, step in enumerate(steps.tolist())]
            # Where f is constant, or has no value, nothing has been learnt.
            telling = [search.ample(each) > 0 for each in stencils]
            steps = np.where(telling, _steps(stencils), steps)
            # Where f is 0 at the start, only the stencils tell how large its values are.
            least = max((each.noise for each in compress(stencils, telling)), default=0)
            if noise and least <= BLUR * search.rounding:
                break
        return Calibration(search, stencils, steps)

    def _search(self, p: Vector, value: float) -> StepSearch:
        at_start, _, steps = self._at_start
        noise = float(measure_noise(self._f, p, value, steps))
        return StepSearch(value, noise, self._epsilon, 2, at_start.rounding)

    def _along_axis(self, search: StepSearch, p: Vector, i: int, step: float, wanted: float) -> Stencil:
        return search.stencil(lambda step, k: self._moved(p, i, k * step), step, wanted, p.item(i))

    def _stencil(self, search: StepSearch, p: Vector, i: int) -> Stencil:
        at_start, stencils, steps = self._at_start
        # What could not be had at the start is not sought at every point.
        ample = at_start.ample(stencils[i])
        return self._along_axis(search, p, i, steps.item(i), (ample if 0 < ample < 1 else 1) / SIMILAR)

    def _moved(self, p: Vector, i: int, by: float) -> float:
        point = p.astype(float)
        point[i] += by
        return self._f(point)

    def gradient(self, p: Vector, value: float) -> Vector:
        g, relief = np.full(len(p), np.nan), 0.0
        for i, (step, known) in enumerate(zip(self._short_steps, self._at_start.stencils, strict=True)):
            if step and self._epsilon * abs(value) < SIMILAR * known.noise:
                h = exact_step(step, p.item(i))
                ahead, back = self._moved(p, i, h) - value, self._moved(p, i, -h) - value
                if 1 / SIMILAR < (ahead + back) / known.second * (known.step / h) ** 2 < SIMILAR:
                    g[i], relief = (ahead - back) / (2 * h), max(relief, abs(ahead - back) / known.noise)
        # Three points are enough where f is much as it was at the start. Near a minimum their error would move it.
        if unsure := [i for i, slope in enumerate(g) if relief < STEEP or math.isnan(slope)]:
            search = self._search(p, value)
            for i in unsure:
                stencil = self._stencil(search, p, i)
                g[i] = stencil.first / stencil.step
        return g

    @cached_property
    def _short_steps(self) -> list[float]:
        """For three points: the curvature then shows in a third of the digits. 0 where too few digits are left."""
        search, stencils, _ = self._at_start
        return [
            each.step * math.sqrt(self._epsilon ** (1 / 6) / search.ample(each))
            if each.shows_curvature and search.ample(each) > 1 / SIMILAR
            else 0
            for each in stencils
        ]

    def _stencils(self, p: Vector) -> tuple[StepSearch, list[Stencil]]:
        search = self._search(p, self._f(p))
        return search, [self._stencil(search, p, i) for i in range(len(p))]

    def _along(self, search: StepSearch, p: Vector, move: Vector) -> tuple[Vector, Stencil]:
        """A move that suits each coordinate alone may be too long for all together. This shortens it if so."""
        stencil = search.stencil(lambda step, k: self._f(p + k * representable(step * move, p)), 1.0, 0)
        return representable(stencil.step * move, p), stencil

    def hessian(self, p: Vector) -> Matrix:
        search, stencils = self._stencils(p)
        steps = _steps(stencils)
        H = np.diag([each.second / each.step / each.step for each in stencils])
        for i, j in combinations(range(len(p)), 2):
            move: Vector = np.zeros(len(p))
            move[i], move[j] = steps[i], steps[j]
            move, stencil = self._along(search, p, move)
            mixed = stencil.second - H[i, i] * move[i] * move[i] - H[j, j] * move[j] * move[j]
            H[i, j] = H[j, i] = mixed / 2 / move[i] / move[j]
        return H

    def multiplier(self, p: Vector) -> Callable[[Vector], Vector]:
        search, stencils = self._stencils(p)
        steps = _steps(stencils)

        def slopes(q: Vector) -> Array:
            rises = [self._moved(q, i, h) - self._moved(q, i, -h) for i, h in enumerate(steps)]
            return np.asarray(rises / (2 * steps))

        def multiply(d: Vector) -> Vector:
            reach = float(np.abs(d / steps).max())
            move, stencil = self._along(search, p, d / reach)
            return (slopes(p + move) - slopes(p - move)) * (reach / (2 * stencil.step))

        return multiply


class FromGradients:
    """Each product has a step of its own, so the number of calls does not grow with the dimension."""

    def __init__(self, gradient: Sampled, start: Vector, epsilon: float) -> None:
        self._gradient, self._epsilon, self._guess = gradient, epsilon, first_guess(start)
        self._noise_at_start = self._noise(start, gradient(start))

    def _noise(self, p: Vector, g: Vector) -> Array:
        return measure_noise(self._gradient, p, g, self._guess)

    def multiplier(self, p: Vector) -> Callable[[Vector], Vector]:
        g = self._gradient(p)
        noise = self._noise(p, g)

        def multiply(d: Vector) -> Vector:
            # The step is measured along the coordinate that moves most for its size.
            i = int(np.abs(d / self._guess).argmax())
            unit = d / d[i]
            along = cache(lambda step, k: self._gradient(p + k * step * unit))

            def judged_by(weights: Vector) -> Stencil:
                search = StepSearch(
                    weights * g, size(weights * noise), self._epsilon, 1, size(weights * self._noise_at_start)
                )
                return search.stencil(lambda *at: weights * along(*at), self._guess.item(i), 1 / SIMILAR, p.item(i))

            # Each entry of g has a unit of its own, but times the move they all have that of f.
            stencil = judged_by(unit)
            if not size(stencil.first):
                stencil = judged_by(np.ones(len(p)))
            return np.asarray(Stencil.of(along, g, stencil.step, 0, 0).first * (d[i] / stencil.step))

        return multiply


def _steps(stencils: list[Stencil]) -> Vector:
    return np.array([each.step for each in stencils])
