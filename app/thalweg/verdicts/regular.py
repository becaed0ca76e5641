"""Confirms a stationary point round which f follows its quadratic model."""

import numpy as np

from thalweg.core.vector import Vector, dot, norm, peak
from thalweg.numerics.directions import generic_direction
from thalweg.verdicts.curvature import STEADY
from thalweg.verdicts.finding import Finding
from thalweg.verdicts.kinks import break_at
from thalweg.verdicts.local_model import FormedModel, LocalModel
from thalweg.verdicts.surroundings import Surroundings


def regular_point(model: LocalModel, around: Surroundings) -> Finding | None:
    """The model's stationary point, if H is steady there and f's slope turns round it as H says.

    Newton's step is also tiny beside a pole, a barrier or an inflection, and a derivative's formula gives 0 on a kink.
    """
    f, centre = model.f, model.p + model.step
    # On a ring of minima, a move in the last digit turns one curvature from positive to negative.
    nudge, last_digit = 8 * generic_direction(len(centre)), f.epsilon * np.abs(centre)
    if model.kind == "flat" or not model.holds_at(centre + nudge * last_digit):
        return None
    if isinstance(model, FormedModel):
        centre = centre + model.curvature.newton_step(f.gradient(centre))
    probing = _Probing(model, centre, around)
    if not all(probing.confirms(d, bend) for d, bend in model.probes()):
        return None
    if probing.in_doubt and break_at(around, centre):
        return None
    if (probing.error > 8 * last_digit).any() and not model.holds_at(centre + nudge * probing.error):
        return None
    return Finding(model.kind, centre, probing.error + last_digit)


class _Probing:
    """Compares f with the model on both sides of `centre`, as near as rounding allows.

    Newton's step from each probe should lead back to the centre, and `error` is by how much it misses.
    """

    def __init__(self, model: LocalModel, centre: Vector, around: Surroundings) -> None:
        self._model, self._centre, self._around = model, centre, around
        self._value, self._g = model.f.value_and_gradient(centre)
        self._slack = 1e4 * model.f.epsilon * abs(self._value) + 1e-9 * around.change
        self.error = np.zeros(len(centre))
        # Whether what was put down to rounding may be a kink or a jump.
        self.in_doubt = False

    def confirms(self, d: Vector, bend: float) -> bool:
        epsilon, around = self._model.f.epsilon, self._around
        least = max(10 * abs(dot(self._g, d) / bend), 32 * epsilon * _span(d, np.abs(self._centre)))
        if self._agrees(d, bend, least) or self._agrees(d, bend, 1e3 * epsilon * _span(d, around.covered)):
            return True
        self.in_doubt = True
        most = 1e-2 / peak(np.abs(d) / around.lengths)
        t = max(30 * least, 1e-22 * most)
        while t < most:
            if self._agrees(d, bend, t):
                return True
            t *= 30
        return False

    def _agrees(self, d: Vector, bend: float, distance: float) -> bool:
        model, error = self._model, self.error
        for t in (distance, -distance):
            move = t * d
            value, g = model.f.value_and_gradient(self._centre + move)
            miss = dot(g, d) / bend - t
            if not abs(miss) < STEADY * distance:
                return False
            self.in_doubt |= not abs(value - self._value) <= self._slack + abs(t * t * bend)
            back = move + model.curvature.newton_step(g) if isinstance(model, FormedModel) else miss * d
            error = np.maximum(error, np.abs(back))
        self.error = error
        return True


def _span(d: Vector, sizes: Vector) -> float:
    """How many times d goes into `sizes`, in the coordinates that it moves most."""
    length = norm(d)
    return dot(np.abs(d / length), sizes) / length
