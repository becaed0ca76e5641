import math
from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import ONE, Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base.adaptive import Adaptive, worked_scaling

# PyTorch's ε.
FLOOR = 1e-8


class RMSProp(Adaptive):
    """AdaGrad that forgets: divide each axis by the size of its recent slopes, so that steps do not die away.

        v ← ρv + (1 − ρ)g²
        p ← p − αg / (√v + ε)

    Tieleman and Hinton (2012). Everything is entry by entry. As in PyTorch, v starts at 0 and ε is 10⁻⁸.
    At a constant rate it ends up hopping across the minimum, so try it with a schedule.
    """

    title = "RMSProp"
    rank = 110

    method: Literal["rmsprop"] = "rmsprop"
    decay: float = Field(
        0.99,
        ge=0,
        lt=1,
        description="Share ρ of the mean squared slope that each step keeps.",
        json_schema_extra=slider(0, 0.999),
    )

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        v = np.zeros_like(p)
        for rate, f in stages:
            g = f.gradient(p)
            new_v = self.decay * v + (1 - self.decay) * g * g
            point = p - rate * g / (np.sqrt(new_v) + FLOOR)
            yield Step(point, partial(self._explain, p, g, v, rate))
            p, v = point, new_v

    def rate_per_length(self) -> float:
        # The first step is α/√(1 − ρ) long, and those after it settle to about α.
        return min(0.02, 0.15 * math.sqrt(1 - self.decay))

    def _explain(self, p: Vector, g: Vector, v: Vector, rate: float) -> Explanation:
        gradient, decay = Term.of("g", g), Term.of(r"\rho", self.decay)
        squares = Equation("v_+", decay * Term.of("v", v) + (ONE - decay) * gradient.entrywise(gradient))
        marks, move = worked_scaling(Term.of("p", p), g, gradient, squares.result, rate, FLOOR)
        return Explanation(Text("Divide each axis by the size of its recent slopes."), marks, [squares, *move])
