"""Tells a point whose slope is really 0 from one where it has only faded below rounding."""

import math
from functools import cached_property

import numpy as np

from thalweg.core.vector import Matrix, Vector, dot, norm, peak
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.curvature import Curvature
from thalweg.verdicts.finding import Faded, Finding
from thalweg.verdicts.kinks import break_at
from thalweg.verdicts.local_model import FormedModel, LocalModel
from thalweg.verdicts.lowest import lowest_point
from thalweg.verdicts.surroundings import Surroundings, bisect

MOST_AXES = 6
# A walk looks at distances that grow by this factor, out to so many lengths.
GROWTH = 16.0
LONGEST_WALK = 1e5


def flat_point(model: LocalModel, around: Surroundings, converged: bool) -> Finding | Faded | None:
    """What the model's point is, given that f does not follow the model there.

    `converged` says that Newton's step is within the point's last digit.
    """
    p, lengths = model.p, around.lengths
    if not _is_level(model, around, converged) or break_at(around, p):
        return None
    if _is_long(leap := p - around.start, around) and not model.f.gradient(around.start + 1e-9 * leap).any():
        return None  # From so far off, what lies between here and the start cannot be made out.
    axes = []
    if isinstance(model, FormedModel):
        softest = np.argsort(np.abs(model.curvature.bends))[:MOST_AXES]
        axes = [d / peak(np.abs(d) / lengths) for d in model.curvature.axes.T[softest]]
    # Far out on a plateau, the start and the origin are the likeliest places to find a slope.
    # Each is missed by a hair, since the slope may be 0 there by symmetry.
    ways_back = [model.soft_part((1 - 1e-12) * (place - p)) for place in (around.start, 0 * p)]
    error = np.abs(model.step) + model.f.epsilon * np.abs(p)
    steep = len(axes) == len(p)
    for d in (each for each in (*axes, *ways_back) if _is_long(each, around)):
        sides = _Walk(model, around, d), _Walk(model, around, -d)
        if faded := _faded(*sides):
            return faded
        # Somewhere between two slopes is the true point, unless all of that stretch is really level.
        width = max(side.distance for side in sides) * np.abs(d)
        floor = not all(side.slope for side in sides) or (
            (width > 1e-5 * lengths).any() and all(side.is_sharp for side in sides)
        )
        error = error if floor else np.maximum(error, width)
        steep = steep and not floor and all(side.rises_steeply() for side in sides)
    if isinstance(model, FormedModel) and _is_long(ways_back[0], around) and _floor_fades(model, around):
        return None
    # Where H jumps or has no bound, as for |x|^1.5, the point is not flat although no one model fits it.
    lowest = lowest_point(around, p) if steep else None
    return Finding("minimum" if lowest and lowest.kind == "minimum" else "flat", p, error)


def on_tail(model: LocalModel, around: Surroundings) -> bool:
    """Whether the run has come down the floor of a valley that fades away, as that of exp(x + y) + (x − y)² does."""
    back = model.soft_part(around.start - model.p)
    return _is_long(back, around) and _faded(_Walk(model, around, back), _Walk(model, around, -back)) == "tail"


def _is_long(d: Vector, around: Surroundings) -> bool:
    return 1e-20 < peak(np.abs(d) / around.lengths) < math.inf


def _floor_fades(model: FormedModel, around: Surroundings) -> bool:
    """Whether a valley's floor, followed back round its bends, is level at first and then rises.

    A straight walk climbs the wall of a valley such as exp(x) + (y − x²)², and cannot see its tail.
    """
    f, q, curvature = model.f, model.p, model.curvature
    if sum(curvature.soft) != 1 or not curvature.sizes.dot(curvature.axes[:, curvature.soft]).any():
        return False
    level, is_first = f.value(q), True
    for share in (1 / 64, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 3 / 4, 1):
        q = q + share * curvature.soft_part(around.start - q)
        for _ in range(8):
            curvature = Curvature(f.hessian(q), f.epsilon)
            curvature.drop_softest()
            step = curvature.newton_step(f.gradient(q))
            q = q + step
            if (np.abs(step) <= 100 * around.rounding).all():
                break
        else:
            return False
        walls = 1e6 * around.rounding.dot(curvature.sizes).dot(around.rounding)
        # Terms that cancel leave rounding in the value, but none in the slope along the floor.
        rises = f.value(q) - level > 1e3 * f.epsilon * abs(level) + walls
        if rises and not _is_level(FormedModel(f, q, f.gradient(q)), around, converged=False):
            return not is_first
        is_first = False
    return False


def _is_level(model: LocalModel, around: Surroundings, converged: bool) -> bool:
    """Whether the slope that Newton's step has left is rounding."""
    f, p, g = model.f, model.p, model.g
    moves = (t * around.lengths * generic_direction(len(p)) for t in (1e-3, -1e-3, 1.0, -1.0, 1e-6, -1e-6))
    if not any(1e3 * norm(g * around.lengths) <= norm(f.gradient(p + move) * around.lengths) for move in moves):
        return False  # Beside a barrier or the tip of a cone, the gradient changes as wildly as rounding would.
    if not isinstance(model, FormedModel):
        return converged or dot(g, g) <= 1e3 * _noise(model, p, g, around.rounding, g[:, None]).item()
    curvature = model.curvature
    axes = curvature.axes[:, curvature.bends == 0] if converged else curvature.axes
    allowed = 100 * _noise(model, p, g, around.rounding, axes)
    if not converged:
        # Along an axis on which Newton's method has converged, the last digit of p makes a slope too.
        allowed += model.lean * np.abs(curvature.bends) * (np.abs(p) / curvature.scale**2).dot(np.abs(axes))
    return bool((np.abs(g.dot(axes)) <= allowed).all())


def _noise(model: LocalModel, p: Vector, g: Vector, last_digit: Vector, axes: Matrix) -> Vector:
    """The rounding in the slope along each axis. Second differences leave out what changes smoothly."""
    noise = np.zeros(axes.shape[1])
    for digits in (32, 19, 7, 3):
        nudge = digits * last_digit * generic_direction(len(p))
        ahead, behind = model.f.gradient(p + nudge), model.f.gradient(p - nudge)
        leaning = model.lean * np.abs(ahead).dot(np.abs(axes)) / 10
        noise = np.fmax(noise, np.abs((ahead + behind - 2 * g).dot(axes)) + leaning)
    return noise


def _faded(one: "_Walk", other: "_Walk") -> Faded | None:
    for side, opposite in ((one, other), (other, one)):
        if (side.slope < 0 or (side.slope > 0 and not opposite.slope)) and side.fades:
            return "plateau" if side.slope < 0 else "tail"
    return None


class _Walk:
    """Goes along d to the `distance` at which a `slope` first stands out from rounding. It is 0 if none does."""

    def __init__(self, model: LocalModel, around: Surroundings, d: Vector) -> None:
        self._model, self._d = model, d
        self._rounding, self._noise = around.rounding, 10 * abs(dot(model.g, d))
        self._finest = 1 / peak(np.abs(d) / (32 * model.f.epsilon * np.abs(model.p) + 1e-30 * around.lengths))
        farthest = LONGEST_WALK * max(1.0, 1 / peak(np.abs(d) / around.lengths))
        # Whole powers, so that one look falls on d's own end.
        t = GROWTH ** np.ceil(np.log(self._finest) / math.log(GROWTH))
        while not (slope := self._slope_at(t)) and 0 < t < farthest:
            t *= GROWTH
        self.distance, self.slope = float(t), slope if math.isfinite(slope) else 0.0

    def _slope_at(self, t: float) -> float:
        f, d = self._model.f, self._d
        q = self._model.p + t * d
        g = f.gradient(q)
        slope = dot(g, d)
        if abs(slope) <= self._noise + self._model.lean * dot(np.abs(g), np.abs(d)):
            return 0.0
        last_digit = np.maximum(f.epsilon * np.abs(q), np.minimum(self._rounding, 1e-5 * t * np.abs(d)))
        if abs(slope) > (noise := 10 * _noise(self._model, q, g, last_digit, d[:, None]).item()):
            return slope
        self._noise = max(self._noise, min(noise, 10 * abs(slope)))
        return 0.0

    def rises_steeply(self) -> bool:
        """Whether f rises at least as fast as a parabola does."""
        near, far = (self._slope_at(t * self.distance) for t in (GROWTH, GROWTH**2))
        return self.slope > 0 and 0 < far <= 1.5 * GROWTH * near

    @property
    def fades(self) -> bool:
        """Whether the slope dies away like an exponential, and does not end at an edge as a power does."""
        if self.distance < GROWTH * self._finest:
            return False
        # An exponential takes the same distance for each factor of 100, and a power ever more.
        _, near, middle, far = self._growth
        return 4 * self._finest < middle - near < math.inf and far - middle < 1.1 * (middle - near)

    @property
    def is_sharp(self) -> bool:
        """Whether the slope sets in at once. One that rises out of rounding goes on to grow by degrees."""
        edge, _, middle, _ = self._growth
        return not 1.001 * edge + 4 * self._finest < middle < math.inf

    @cached_property
    def _growth(self) -> list[float]:
        """The distance at which the slope first shows, and those at which it is 10, 10³ and 10⁵ times as steep."""
        edge = bisect(self._slope_at, self.distance / GROWTH, self.distance)
        least = max(self._size_at(edge), self._noise)
        return [edge, *(self._distance_to(factor * least, edge) for factor in (1e1, 1e3, 1e5))]

    def _distance_to(self, size: float, edge: float) -> float:
        first = max(self.distance - edge, 1e-15 * edge)
        for t in (edge + first * 2.0**power for power in range(70)):
            if self._size_at(t) >= size:
                return bisect(lambda t: self._size_at(t) >= size, edge, t)
        return math.inf

    def _size_at(self, t: float) -> float:
        return abs(dot(self._model.f.gradient(self._model.p + t * self._d), self._d))
