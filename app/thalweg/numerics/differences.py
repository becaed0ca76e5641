"""Finite differences whose steps follow from the function's measured rounding and curvature.

A step is too long when the higher differences over it stand out from the rounding, and too short when the difference
that is wanted has too few digits. Neither test depends on units or on the origin. Only the first guess does.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from thalweg.core.vector import Array, Vector

# It gives a float or an array, and NaN where it has no value.
Sampled = Callable[[Vector], Any]
# The same, at so many steps of some length from the point: (length, how many) ↦ value.
AlongLine = Callable[[float, float], Any]

# In multiples of the rounding error: what a step may lose to truncation, and the least that can be told from rounding.
TOLERATED, VISIBLE = 300, 40
# By how much a second difference may exceed what is ample.
SPARE = 1e3
MOST_TRIES, LARGEST_FACTOR = 16, 1e3
# Where nothing has shown over this many times the first step or the coordinate, the function counts as constant.
FARTHEST = 1e16
# A stencil's outer points lie this many steps away. At exactly 2, a wave with one period to a step would look flat.
FAR_PARTS = 64
FAR = 139 / FAR_PARTS
# Uneven, so that a staircase cannot pass for a line, and on one side, so that a kink at the point is not noise.
NODES = np.array([0, 3, 7, 12, 14, 19, 25, 31])
# A coordinate that is 0 has no last digit, so rounding is looked for as if it were this.
TINY = 1e-15
# Its rows are orthonormal, and take a cubic through the nodes to zero.
BEYOND_CUBIC = np.linalg.svd(np.vander(NODES / NODES[-1], 4))[0][:, 4:].T


def size(x: Any) -> float:
    return abs(x) if isinstance(x, float) else float(np.abs(x).max())


def first_guess(p: Vector) -> Vector:
    return 2e-4 * np.where(p == 0, 1.0, np.abs(p))


def representable(move: Vector, p: Vector) -> Vector:
    """The next longer move whose multiples in a stencil can be added to p without rounding."""
    unit = FAR_PARTS * np.spacing(abs(p) + FAR * abs(move))
    return np.asarray(np.sign(move) * np.ceil(abs(move) / unit) * unit)


def exact_step(step: float, x: float) -> float:
    """The same for one positive number."""
    unit = FAR_PARTS * math.ulp(abs(x) + FAR * step)
    return max(math.ceil(step / unit), 1) * unit if math.isfinite(unit) else step


def measure_noise(f: Sampled, p: Vector, centre: Any, longest: Vector) -> Array:
    """The rounding error of each entry of f near p, or 0 for one that does not change there.

    It is what a cubic leaves unexplained, over the shortest stretch of a line on which the values differ.
    """
    unit = np.spacing(np.maximum(abs(p), TINY))
    # No two coordinates move alike, or the line might follow a contour.
    spacing = 3 * unit * (1 + 0.618 * np.arange(1, len(p) + 1) % 1)
    noise, unknown = np.zeros(np.shape(centre)), np.ones(np.shape(centre), bool)
    while True:
        step = np.rint(spacing / unit) * unit
        if (unknown & (np.abs(f(p + NODES[2] * step) - centre) > 0)).any():
            changes = np.array([f(p + node * step) - centre if node else 0 * centre for node in NODES])
            if not np.isfinite(changes).all():
                return noise
            differing = unknown & (np.count_nonzero(np.diff(np.sort(changes, axis=0), axis=0), axis=0) > 3)
            noise = np.where(differing, 1.5 * np.abs(BEYOND_CUBIC @ changes).max(axis=0), noise)
            unknown = unknown & ~differing
        if not unknown.any() or (spacing >= longest).all():
            return noise
        spacing = np.maximum(spacing, np.minimum(30 * spacing, longest))


class Stencil(NamedTuple):
    """What five values along a line say. `first` and `second` are the derivatives times `step` and its square."""

    step: float
    first: Any
    second: Any
    # A bound on what truncation and rounding do to those two, and the share of rounding in it.
    error: float
    noise: float

    @classmethod
    def of(cls, along: AlongLine, centre: Any, step: float, noise: float, epsilon: float) -> "Stencil":
        far_back, back, ahead, far_ahead = (along(step, k) - centre for k in (-FAR, -1, 1, FAR))
        odd, even = (ahead - back) / 2, ahead + back
        third, fourth = (far_ahead - far_back) / 2 - FAR * odd, far_ahead + far_back - FAR**2 * even
        # The fourth difference vanishes at a centre of odd symmetry, so the third is continued to fourth order too.
        lower = size(odd) + size(even) + size(third)
        error = size(fourth) + (size(third) * (size(third) / lower) if lower else 0.0)
        noise = max(noise, epsilon / 2 * (size(centre) + size(far_back) + size(far_ahead)), 5e-324)
        return cls(step, odd - third / (FAR**3 - FAR), even - fourth / (FAR**4 - FAR**2), error, noise)

    @property
    def shows_curvature(self) -> bool:
        return size(self.second) > VISIBLE * self.noise


class StepSearch(NamedTuple):
    """The choice of a step at one point, where the function's value is `centre` and its rounding error `noise`.

    `order` is the highest derivative that is wanted. `noise_elsewhere` is the rounding at some other point: a term
    that cancels, such as 1 − cos x near 0, keeps that error even where the function is too flat to show it.
    """

    centre: Any
    noise: float
    epsilon: float
    order: int
    noise_elsewhere: float = 0.0

    @property
    def rounding(self) -> float:
        return max(self.noise, self.epsilon / 2 * size(self.centre), 5e-324)

    def ample(self, stencil: Stencil) -> float:
        """How large the difference that matters is, as a share of what would be enough.

        Enough is half of all digits for a second difference, and three quarters for a first.
        """
        if self.order == 2 and stencil.shows_curvature:
            return size(stencil.second) / stencil.noise * math.sqrt(self.epsilon)
        first = size(stencil.first)
        return first / self.rounding * self.epsilon**0.75 if first > VISIBLE * stencil.noise else 0.0

    def excess(self, stencil: Stencil) -> float:
        """Above 1, or NaN, if the step is too long."""
        harmless = 1e-5 * size(stencil.second) if self.order == 2 else 1e-9 * size(stencil.first)
        tolerated = max(TOLERATED * stencil.noise, min(TOLERATED * self.noise_elsewhere, harmless))
        # On a parabola no step is too long for truncation. One far longer than is ample may step over a feature,
        # and its large values blur the mixed derivatives.
        noise = max(stencil.noise, self.noise_elsewhere)
        spare = size(stencil.second) / noise * self.epsilon**0.5 / SPARE if self.order == 2 else 0
        return max(stencil.error / tolerated, spare * spare)

    def stencil(self, along: AlongLine, step: float, wanted: float, x: float = 0.0) -> Stencil:
        """One whose step is not too long and, where that allows it, is `ample` to the degree that is `wanted`.

        Its points can be added to x without rounding.
        """
        best: Stencil | None = None
        rejected: list[Stencil] = []
        farthest, too_long, retried = FARTHEST * max(step, abs(x)), math.inf, self.order == 2
        for _ in range(MOST_TRIES):
            step = exact_step(step, x)
            if not step < min(too_long, farthest) and (best or rejected):
                break
            stencil = Stencil.of(along, self.centre, step, self.noise, self.epsilon)
            if (excess := self.excess(stencil)) <= 1:
                ample = self.ample(stencil)
                best = stencil if ample or rejected or best is None else best
                if not (ample or retried):
                    # A gradient that is 0 here may be 0 again beyond everything of interest.
                    step, retried = step / LARGEST_FACTOR**4, True
                    continue
                farthest = math.inf if ample else farthest
                if ample >= wanted or stencil.error > VISIBLE * stencil.noise:
                    break
                growth = 1.5 * (1 / ample) ** (1 / self.order if stencil.shows_curvature else 1) if ample else math.inf
                step = min(step * min(max(growth, 2), LARGEST_FACTOR), math.sqrt(step) * math.sqrt(too_long))
            else:
                rejected.append(stencil)
                too_long = step
                # Truncation falls as the fourth power of the step.
                step *= max(0.7 * excess**-0.25, 1 / LARGEST_FACTOR) if math.isfinite(excess) else 0.01
                if best is not None and step < 2 * best.step:
                    step = math.sqrt(best.step) * math.sqrt(too_long)
            if best is not None and too_long < 4 * best.step:
                break
        if best is None or not best.shows_curvature:
            # A clear parabola that vanishes on a closer look was disturbed by rounding that had gone unmeasured.
            clear = [each for each in rejected if each.error < 1e-3 * size(each.second)]
            return min(clear, key=lambda each: each.error / size(each.second), default=best or rejected[-1])
        return best
