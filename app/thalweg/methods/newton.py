import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.form_hints import ADVANCED, slider
from thalweg.core.marks import Mark, Quadratic
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, Vector, dot, tolerance
from thalweg.methods.base import groups
from thalweg.methods.base.quadratic_model import HessianModel, Solution, hessian_at, predicted_fall
from thalweg.methods.base.safeguards import SAFEGUARDS
from thalweg.methods.base.search_options import SafeguardedMethod, SafeguardName
from thalweg.methods.base.theory import LinearRate, QuadraticRate
from thalweg.numerics.trust_step import bottom


class Newton(SafeguardedMethod):
    """Jump to the stationary point of the local quadratic model.

        Hs = −g
        p ← p + s

    Nocedal and Wright, "Numerical Optimization", section 3.4. Unguarded, it heads for saddles and maxima
    as readily as for minima.
    """

    title = "Newton"
    group = groups.SECOND_ORDER
    rank = 30
    uses_model = True
    needs_matrix = True

    method: Literal["newton"] = "newton"
    safeguard: SafeguardName = "none"
    fraction: float = Field(
        1.0,
        gt=0,
        description="The share η of Newton's step that is taken. A safeguard starts from the shortened step.",
        json_schema_extra=slider(0.05, 2) | ADVANCED,
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        safeguard = SAFEGUARDS[self.safeguard](f, self.constants)
        while True:
            g, H = f.gradient(p), hessian_at(f, p)
            model = MatrixModel(f, p, g, H, self.fraction)
            s = safeguard.solve(model)  # Hs = −g.
            p = yield from safeguard.move(model, s)  # To p + s, if the safeguard allows.

    def rate_in_theory(self, low: float, high: float) -> LinearRate | QuadraticRate | None:
        """Near the minimum, a search that tries the whole step first and has c₁ < 1 − η/2 accepts it."""
        eta = self.fraction
        whole = self.safeguard == "line_search" and self.first_step == 1 and self.c1 < 1 - eta / 2
        if not (whole or self.safeguard == "none"):
            return None
        return QuadraticRate() if eta == 1 else LinearRate(abs(1 - eta), "|1 − η|", bound=1, any_norm=True)


class MatrixModel(HessianModel):
    """A model that is minimised by a direct solve. Its steps go a `fraction` of the way."""

    def __init__(self, f: Objective, p: Vector, g: Vector, H: Matrix, fraction: float = 1.0) -> None:
        super().__init__(f, p, g)
        self.H, self.fraction = H, fraction

    def largest_curvature(self) -> float:
        return float(np.abs(np.linalg.eigvalsh(self.H)).max())

    def stationary(self) -> Solution:
        try:
            return Solution(-self.fraction * np.linalg.solve(self.H, self.g), self._explain)
        except np.linalg.LinAlgError:
            raise Stuck(Text("the Hessian is singular, so the model has no one point to jump to")) from None

    def descending(self) -> Solution:
        if (s := bottom(self.g, self.H)) is not None:
            return Solution(self.fraction * s, self._explain)
        # Twice the most negative curvature turns it into its mirror image.
        shift = -2 * float(np.linalg.eigvalsh(self.H)[0])
        shift = max(shift, tolerance(1e-8, self.f.epsilon) * self.largest_curvature()) or self.curvature_scale()
        while (s := bottom(self.g, self._shifted(shift))) is None:
            if not shift < math.inf:
                raise Stuck(Text("no added curvature gave the model a bottom"))
            shift = 2 * shift or 1e-300
        return Solution(self.fraction * s, partial(self._explain_repair, shift))

    def damped(self, damping: float) -> Solution | None:
        if (s := bottom(self.g, self._shifted(damping))) is None:
            return None
        s = self.fraction * s
        predicted = predicted_fall(self.g, s, dot(s, self.H @ s))
        return Solution(s, partial(self._explain_damped, damping), predicted=predicted, damping=damping)

    def _shifted(self, shift: float) -> Matrix:
        return self.H + np.diag(np.full(len(self.g), shift))

    def _explain(self, shift: Term | None = None) -> Explanation:
        curvature = Term.of("H", self.H)
        if shift is not None:
            curvature += shift * Term.of("I", np.eye(len(self.g)))
        if bottom(self.g, curvature.value) is None:
            summary = Text("Jump to the stationary point of the model, though that is not its bottom.")
        else:
            summary = Text("Jump to the bottom of the quadratic model.")
        s = curvature.solve(Term.of("g", self.g))
        if self.fraction != 1:
            summary = Text("Take {share} of the step to the model's stationary point.", share=number(self.fraction))
            s = Term.of(r"\eta", self.fraction) * s
        return Explanation(summary, rule=[Equation("s", -s)])

    def _explain_damped(self, damping: float) -> Explanation:
        model = Quadratic(self.p, self.g, self._shifted(damping).dot, Text("damped model"))
        return replace(self._explain(Term.of(r"\lambda", damping)), marks=[model])

    def _explain_repair(self, shift: float) -> Explanation:
        tau = Equation.given(r"\tau", shift)
        marks: list[Mark] = [Quadratic(self.p, self.g, self._shifted(shift).dot, Text("repaired model"))]
        summary = Text("The model has no bottom, so add τ to its curvature until it has one.")
        return Explanation(summary, marks, [tau, *self._explain(tau.result).rule])
