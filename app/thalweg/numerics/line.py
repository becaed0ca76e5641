"""f along one line, with a record of the trials made on it."""

import math
from collections.abc import Callable
from functools import partial

from thalweg.core.marks import Arrow, Probe
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot

SUFFICIENT_DECREASE = 1e-4


def rounding(value: float, epsilon: float) -> float:
    """How far apart two values near this one can be with no meaning."""
    return 8 * epsilon * abs(value)


class Trial:
    __slots__ = ("defined", "point", "slope", "t", "value")

    def __init__(self, t: float, point: Vector, value: float, slope: float) -> None:
        self.t, self.point = t, point
        self.value, self.slope = value, slope
        self.defined = math.isfinite(value) and math.isfinite(slope)


class Line:
    """f(p + td) for a direction d that descends."""

    def __init__(self, f: Objective, p: Vector, d: Vector) -> None:
        self.f, self.p, self.d = f, p, d
        value, self.g = f.value_and_gradient(p)
        self.start = Trial(0.0, p, value, dot(self.g, d))
        self.epsilon = f.epsilon
        self.rounding = rounding(value, self.epsilon)
        # Points are not kept: in many dimensions they would fill the memory.
        self.trials: list[tuple[float, float]] = []
        self.asks_for_decrease = False
        # The t that a search has settled on.
        self.chosen = math.nan

    def _point(self, t: float) -> Vector:
        return self.p + (self.d if t == 1 else t * self.d)

    def trial(self, t: float) -> Trial:
        point = self._point(t)
        value, g = self.f.value_and_gradient(point)
        self.trials.append((t, value))
        return Trial(t, point, value, dot(g, self.d))

    def value_trial(self, t: float) -> Trial:
        """A trial that asks for the slope only where rounding hides the change in value."""
        point = self._point(t)
        value = self.f.value(point)
        self.trials.append((t, value))
        slope = dot(self.f.gradient(point), self.d) if self._too_close_to_tell(value) else math.nan
        return Trial(t, point, value, slope)

    def falls_enough(self, trial: Trial) -> bool:
        """Armijo's condition. Where values cannot tell, its equivalent on a parabola is asked of the slope."""
        self.asks_for_decrease = True
        if self._too_close_to_tell(trial.value):
            return trial.slope <= (2 * SUFFICIENT_DECREASE - 1) * self.start.slope
        return trial.value <= self.start.value + SUFFICIENT_DECREASE * trial.t * self.start.slope

    def _too_close_to_tell(self, value: float) -> bool:
        return abs(value - self.start.value) <= self.rounding

    def probe(self, chosen: float | None, count: int | None = None) -> Probe:
        decrease = SUFFICIENT_DECREASE if self.asks_for_decrease else None
        return Probe(self.p, self.d, self.trials[:count], chosen, decrease)

    def explain_trials(self, chosen: float) -> list[Callable[[], Explanation]]:
        return [partial(self._explain_trial, index, chosen) for index in range(len(self.trials))]

    def _explain_trial(self, index: int, chosen: float) -> Explanation:
        t, value = self.trials[index]
        if t == chosen:
            outcome = Text("this one is kept")
        elif not math.isfinite(value):
            outcome = Text("f has no value there, so it is too far")
        else:
            outcome = Text("too far") if abs(t) > abs(chosen) else Text("not far enough")
        size = Equation.given(r"\alpha", t)
        point = Equation(r"p_{\text{trial}}", Term.of("p", self.p) + size.result * Term.of("d", self.d))
        return Explanation(
            Text("Line search, trial {number}: {outcome}.", number=index + 1, outcome=outcome),
            [self.probe(t if t == chosen else None, index + 1), Arrow(self.p, point.term.value, "αd")],
            [size, point, Equation.given(r"f(p_{\text{trial}})", value)],
        )
