"""The gain ratio ρ: how well a model predicted the fall of f."""

import math

from thalweg.core.objective import Objective
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Vector, dot
from thalweg.numerics.line import rounding


def actual_fall(f: Objective, value: float, g: Vector, s: Vector, trial: Vector, noise: float = 0.0) -> float:
    """f(p) − f(`trial`) for the step s from p. It is −∞ where the trial has no value.

    Where rounding, or the caller's further `noise`, hides the change in f, the gradients at both ends still show it.
    """
    fall = value - f.value(trial)
    if abs(fall) <= rounding(value, f.epsilon) + noise:
        fall = -dot(g + f.gradient(trial), s) / 2
    return -math.inf if math.isnan(fall) else fall


def gain_ratio(fall: float, predicted: float) -> float:
    """ρ, the actual fall over the predicted one. It is −∞ where the model predicts no fall."""
    rho = fall / predicted if predicted > 0 else math.nan
    return -math.inf if math.isnan(rho) else rho


def worked_gain_ratio(fall: float, predicted: float) -> Equation:
    return Equation(r"\rho", Term.of("f(p) - f(p + s)", fall) / Term.of("q(0) - q(s)", predicted))
