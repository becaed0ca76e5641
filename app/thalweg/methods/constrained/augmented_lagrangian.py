from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.term import Equation
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.methods.constrained.base import ConstrainedMethod, given_if_any
from thalweg.methods.constrained.penalty import Growth, Weight
from thalweg.methods.constrained.stages import Penalties, definition
from thalweg.numerics.constrained.changed import Penalised

FORMULA = r"f + \tfrac{1}{2 \mu} \sum_i v(\lambda_i + \mu c_i)^2"


class AugmentedLagrangian(ConstrainedMethod):
    """Shift each penalty by an estimate of its multiplier, so that the weight need not grow without bound.

        p ← argmin Φ,  with Φ = f + Σv(λᵢ + μcᵢ)²/2μ
        λᵢ ← v(λᵢ + μcᵢ)

    Nocedal and Wright, sections 17.3 and 17.4. λ starts at 0. μ grows after a row whose violation ‖v(c)‖ has not
    fallen to a quarter, or in which too large a λ holds the point inside with its room changed by less than 1%. Each
    row is a whole minimisation by Newton's method.
    """

    title = "Augmented Lagrangian"
    rank = 230

    method: Literal["augmented_lagrangian"] = "augmented_lagrangian"
    weight: Weight = 1
    growth: Growth = 10

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        penalties, mu = Penalties(f, p), self.weight
        constraints = penalties.constraints
        multipliers: Vector = np.zeros(len(constraints))
        c = constraints.value(p)
        summary = Text("Minimise Φ, whose penalty is shifted by λ, and then update λ.")
        while True:
            changed, moves = penalties.minimise(p, mu, multipliers)
            rule = partial(_rule, changed, p, moves[-1].point if moves else p)
            for step in penalties.rows(summary, changed, mu, p, moves, rule, self.growth > 1):
                yield step
            has_minimum = not moves or step.point is moves[-1].point
            p, before, c = step.point, c, constraints.value(step.point)
            if has_minimum:
                multipliers = changed.slopes(c)
            lags = norm(constraints.violation(c)) > norm(constraints.violation(before)) / 4
            held_inside = (multipliers > 0) & (np.abs(c - before) < -c / 100)
            if lags or held_inside.any() or not has_minimum:
                mu *= self.growth


def _rule(changed: Penalised, p: Vector, point: Vector) -> list[Equation]:
    updated = changed.slopes(changed.terms.value(point))
    return [
        *given_if_any(r"\lambda", np.asarray(changed.multipliers)),
        *definition(FORMULA, changed, p),
        *given_if_any(r"\lambda_+", updated, r"v(\lambda + \mu \, c(p_+))"),
    ]
