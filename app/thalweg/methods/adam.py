from collections.abc import Iterator
from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.marks import Arrow
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import ONE, Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base.adaptive import Adaptive, worked_scaling

# PyTorch's ε.
FLOOR = 1e-8


class Adam(Adaptive):
    """Momentum and RMSProp together: follow the mean of recent gradients, each axis divided by their size.

        m ← β₁m + (1 − β₁)g,   m̂ = m / (1 − β₁ᵗ)
        v ← β₂v + (1 − β₂)g²,  v̂ = v / (1 − β₂ᵗ)
        p ← (1 − αλ)p − αm̂ / (√v̂ + ε)

    Kingma and Ba (2015), with the decoupled weight decay of Loshchilov and Hutter (2019). This is PyTorch's
    AdamW, with ε = 10⁻⁸. Dividing by 1 − βᵗ makes up for m and v having started at 0.
    """

    title = "Adam"
    rank = 120

    method: Literal["adam"] = "adam"
    beta1: float = Field(
        0.9,
        ge=0,
        lt=1,
        description="Share β₁ of the mean gradient that each step keeps.",
        json_schema_extra=slider(0, 0.99),
    )
    beta2: float = Field(
        0.999,
        ge=0,
        lt=1,
        description="Share β₂ of the mean squared gradient that each step keeps.",
        json_schema_extra=slider(0.5, 0.9999),
    )
    weight_decay: float = Field(
        0.0,
        ge=0,
        description="A pull λ towards the origin: each step first shrinks p by the share αλ.",
        json_schema_extra=slider(0, 1),
    )

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        beta1, beta2, decay = self.beta1, self.beta2, self.weight_decay
        m = v = np.zeros(p.shape)
        spare = np.empty(p.shape)
        for t, (rate, f) in enumerate(stages, start=1):
            g = f.gradient(p)
            # Few arrays are made, since for a large model that takes longer than the arithmetic.
            new_m, new_v = beta1 * m, beta2 * v
            new_m += np.multiply(1 - beta1, g, spare)
            new_v += np.multiply(np.multiply(1 - beta2, g, spare), g, spare)
            size = np.add(np.sqrt(np.divide(new_v, 1 - beta2**t, spare), spare), FLOOR, spare)
            move = rate / (1 - beta1**t) * new_m
            point = np.subtract((1 - rate * decay) * p if decay else p, np.divide(move, size, move), move)
            yield Step(point, partial(self._explain, p, g, m, v, t, rate))
            p, m, v = point, new_m, new_v

    def rate_per_length(self) -> float:
        return 0.05

    def for_trial_runs(self) -> Self:
        return self.model_copy(update={"weight_decay": 0.0})

    def _explain(self, p: Vector, g: Vector, m: Vector, v: Vector, t: int, rate: float) -> Explanation:
        gradient, time = Term.of("g", g), Term.of("t", t)
        beta1, beta2 = Term.of(r"\beta_1", self.beta1), Term.of(r"\beta_2", self.beta2)
        mean = Equation("m_+", beta1 * Term.of("m", m) + (ONE - beta1) * gradient)
        squares = Equation("v_+", beta2 * Term.of("v", v) + (ONE - beta2) * gradient.entrywise(gradient))
        m_hat = Equation(r"\hat{m}", mean.result / (ONE - beta1**time))
        v_hat = Equation(r"\hat{v}", squares.result / (ONE - beta2**time))
        start = Term.of("p", p)
        if self.weight_decay:
            start = (ONE - Term.of(r"\alpha", rate) * Term.of(r"\lambda", self.weight_decay)) * start
        marks, move = worked_scaling(start, g, m_hat.result, v_hat.result, rate, FLOOR)
        if self.weight_decay:
            marks.append(Arrow(p, start.value, Text("weight decay"), "aside"))
        return Explanation(
            Text("Follow the mean of recent gradients, with each axis divided by their size."),
            marks,
            [mean, squares, m_hat, v_hat, *move],
        )
