"""How a rate changes from step to step. Steps are counted from k = 0, as PyTorch's schedulers count them."""

import math
from dataclasses import dataclass
from typing import Literal

from thalweg.core.term import ONE, TWO, Equation, Term

ScheduleName = Literal["constant", "step", "exponential", "cosine", "inverse"]

USUAL_PERIOD: dict[ScheduleName, int] = {"constant": 1, "step": 100, "exponential": 100, "cosine": 500, "inverse": 1}
USUAL_DROP = 0.1


@dataclass(frozen=True)
class Schedule:
    """The rate climbs in a straight line for `warmup` steps, and then the shape begins."""

    rate: float
    shape: ScheduleName
    period: int
    drop: float
    warmup: int

    def at(self, step: int) -> float:
        k = step - self.warmup
        if k < 0:
            return self.rate * (step + 1) / self.warmup
        match self.shape:
            case "constant":
                return self.rate
            case "step":
                return self.rate * self.drop ** (k // self.period)
            case "exponential":
                return self.rate * math.pow(self.drop, k / self.period)
            case "cosine":
                return self.rate * (1 + math.cos(math.pi * k / self.period)) / 2
            case "inverse":
                return self.rate / (1 + k / self.period)

    def changes_after(self, step: int) -> bool:
        steady = self.shape == "constant" or (self.shape in ("step", "exponential") and self.drop == 1)
        return step < self.warmup or not steady

    def worked(self, step: int) -> Equation:
        rate = Term.of(r"\alpha_0", self.rate)
        if step < self.warmup:
            return Equation(r"\alpha", rate * ((Term.of("k", step) + ONE) / Term.of("w", self.warmup)))
        k = Term.of("k", step) - Term.of("w", self.warmup) if self.warmup else Term.of("k", step)
        periods = k / Term.of("T", self.period)
        match self.shape:
            case "step":
                rate *= Term.of(r"\gamma", self.drop) ** periods.floor()
            case "exponential":
                rate *= Term.of(r"\gamma", self.drop) ** periods
            case "cosine":
                rate *= (ONE + (Term.of(r"\pi", math.pi) * periods).cos()) / TWO
            case "inverse":
                rate /= ONE + periods
        return Equation(r"\alpha", rate)
