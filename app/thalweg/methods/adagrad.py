from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base.adaptive import Adaptive, worked_scaling

# PyTorch's ε, which keeps an axis that has never had a slope from dividing by zero.
FLOOR = 1e-10


class AdaGrad(Adaptive):
    """Give each axis its own rate, which shrinks with all the slope that the axis has seen.

        v ← v + g²
        p ← p − αg / (√v + ε)

    Duchi, Hazan and Singer (2011). Everything is entry by entry. As in PyTorch, v starts at 0 and ε is 10⁻¹⁰.
    """

    title = "AdaGrad"
    rank = 100

    method: Literal["adagrad"] = "adagrad"

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        v = np.zeros_like(p)
        for rate, f in stages:
            g = f.gradient(p)
            new_v = v + g * g
            point = p - rate * g / (np.sqrt(new_v) + FLOOR)
            yield Step(point, partial(_explain, p, g, v, rate))
            p, v = point, new_v

    def rate_per_length(self) -> float:
        # Steps shrink as α/√k, so they have to start long.
        return 0.2


def _explain(p: Vector, g: Vector, v: Vector, rate: float) -> Explanation:
    gradient = Term.of("g", g)
    squares = Equation("v_+", Term.of("v", v) + gradient.entrywise(gradient))
    marks, move = worked_scaling(Term.of("p", p), g, gradient, squares.result, rate, FLOOR)
    return Explanation(Text("Slow each axis down by all the slope that it has seen so far."), marks, [squares, *move])
