"""Newton's method for the minimisations inside a step, in any units and whatever the curvature."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.vector import EPSILON, Matrix, Vector, dot, finite, lost_in_rounding, norm, same
from thalweg.numerics.line import USUAL, rounding

MOST_STEPS = 300
# In lengths. A minimisation that goes this far has no minimum to find.
FAR = 1e10
# Below this share of the largest, a curvature is rounding.
FLAT = 1e-14
# In lengths. So short a step may change a value by less than the rounding of its terms.
SHORT = 1e-6


class Move(NamedTuple):
    """From p to `point`, which is p + ts. Unless the curvature had to be `repaired`, s is Newton's step."""

    p: Vector
    s: Vector
    t: float
    point: Vector
    repaired: bool = False


def newton_step(g: Vector, H: Matrix, lengths: Vector, radius: float) -> tuple[Vector, bool]:
    """−H⁻¹g in a bowl. Otherwise a repaired step, which goes downhill by at most `radius` lengths along each axis."""
    diagonal = H.diagonal()
    if min(diagonal.tolist()) > 0:
        scale = diagonal**-0.5
        bends, axes = np.linalg.eigh(H * scale * scale[:, None])
        if bends[0] > FLAT * bends[-1]:
            s = axes.dot((g * scale).dot(axes) / bends) * -scale
            if norm(s / lengths) < 1e6 * radius:
                return s, False
    bends, axes = np.linalg.eigh(H * lengths * lengths[:, None])
    pulls, steepest = -(g * lengths).dot(axes), np.abs(bends).max()
    parts = pulls / np.maximum(np.maximum(np.abs(bends), np.abs(pulls) / radius), FLAT * steepest + 1e-300)
    if bends[0] < -1e-8 * steepest:
        # On a ridge the gradient alone would never lead off it.
        parts[0] = math.copysign(max(abs(parts[0]), radius / 10), parts[0])
    return axes.dot(parts) * lengths, True


def next_radius(radius: float, t: float, length: float) -> float:
    """After t of a repaired step of this length was taken."""
    return max(radius, 4 * length) if t == 1 else max(t * length, radius / 100)


def noise_of(value: float, p: Vector, g: Vector, H: Matrix, length: float, epsilon: float) -> float:
    """What a change of value must exceed to mean anything, for a step of this many lengths."""
    if length > SHORT:
        return rounding(value, epsilon)
    size = np.abs(p)
    return rounding(abs(value) + dot(size, np.abs(g) + np.abs(H).dot(size)), epsilon)


def descend(f: Objective, p: Vector, lengths: Vector, H: Matrix | None = None) -> Iterator[Move]:
    """Newton's steps with backtracking, until none helps. H, if given, is the curvature for the first."""
    value, radius, last = f.value(p), 1.0, math.inf
    while True:
        g, H = f.gradient(p), f.hessian(p) if H is None else H
        if not (finite(H) and math.isfinite(value + norm(g))):
            return
        s, repaired = newton_step(g, H, lengths, radius)
        t, slope, length = 1.0, dot(g, s), norm(s / lengths)
        noise = noise_of(value, p, g, H, length, f.epsilon)
        # Where values can no longer tell, only steps that shrink are progress.
        if not 0 < length < math.inf or (-slope <= noise and last <= length <= SHORT):
            return
        point = p + s
        while not (trial := f.value(point)) <= value + USUAL.c1 * t * slope + noise:
            t /= 2
            if same(point := p + t * s, p) or t * length < EPSILON**2:
                return
        if same(point, p) or (t < 1 and trial >= value):
            return
        yield Move(p, s, t, point, repaired)
        p, value, last, H = point, trial, length, None
        radius = next_radius(radius, t, length) if repaired else max(radius, t * length)


def until_settled(moves: Iterable[Move], lengths: Vector) -> list[Move]:
    """The moves up to the one after which only rounding is left, or that has gone `FAR`."""
    taken: list[Move] = []
    last = covered = 0.0
    for move in islice(moves, MOST_STEPS):
        taken.append(move)
        length = norm(move.s / lengths)
        covered += move.t * length
        # Newton's error is about the square of its last step.
        converged = move.t == 1 and not move.repaired and length <= min(1e-6, 1e-2 * last, 1e-3 * covered)
        if (
            converged
            or covered > FAR
            or length < EPSILON
            or (length < SHORT and lost_in_rounding(move.s, move.p, EPSILON))
        ):
            break
        last = length
    return taken


def ran_away(moves: list[Move], lengths: Vector) -> bool:
    """Whether they went `FAR`, or were still sliding down a slope with no bottom in sight when they ran out."""
    sliding = len(moves) >= MOST_STEPS and moves[-1].repaired and moves[-1].t == 1
    return sliding or sum(move.t * norm(move.s / lengths) for move in moves) > FAR
