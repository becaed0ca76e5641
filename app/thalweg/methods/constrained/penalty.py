from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.constrained.base import ConstrainedMethod
from thalweg.methods.constrained.stages import Penalties, definition

Weight = Annotated[
    float,
    Field(ge=1e-100, le=1e100, description="The first weight μ.", json_schema_extra=slider(1e-2, 1e3, log=True)),
]
Growth = Annotated[
    float, Field(ge=1, le=1e6, description="The factor by which μ grows.", json_schema_extra=slider(1, 100, log=True))
]
FORMULA = r"f + \tfrac{1}{2} \mu \sum_i v(c_i)^2"


class Penalty(ConstrainedMethod):
    """Charge for breaking the constraints, minimise, and raise the charge.

        p ← argmin Φ,  with Φ = f + ½μΣv(cᵢ)²
        μ ← growth · μ

    Nocedal and Wright, section 17.1. The points close in from outside, and μv(cᵢ) tends to the multiplier. Each row
    is a whole minimisation by Newton's method. A constraint's weight stops at 10¹² times what would balance f.
    """

    title = "Quadratic penalty"
    rank = 220

    method: Literal["penalty"] = "penalty"
    weight: Weight = 1
    growth: Growth = 10

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        penalties, mu = Penalties(f, p), self.weight
        summary = Text("Minimise Φ, which is f plus a charge for breaking the constraints.")
        while True:
            changed, moves = penalties.minimise(p, mu)
            rule = partial(definition, FORMULA, changed, p)
            for step in penalties.rows(summary, changed, mu, p, moves, rule, self.growth > 1):
                yield step
                p = step.point
            mu *= self.growth
