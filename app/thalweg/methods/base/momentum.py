"""What the two methods with momentum share."""

from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Vector
from thalweg.methods.base.fixed_rate import FixedRateMethod


class MomentumMethod(FixedRateMethod):
    momentum: float = Field(
        0.9, ge=0, lt=1, description="Share μ of the last step that is kept.", json_schema_extra=slider(0, 0.99)
    )

    def guess_rates(self, f: Objective, p: Vector) -> list[float]:
        # Speed builds up, so leave room for more curvature than there is at the start.
        return [rate / (1 + 2 * self.momentum) for rate in super().guess_rates(f, p)]

    def worked_velocity(self, v: Vector, g: Vector) -> Equation:
        return Equation("v_+", Term.of(r"\mu", self.momentum) * Term.of("v", v) + Term.of("g", g))
