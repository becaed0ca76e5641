"""A quadratic model that is minimised by inner CG, and how that explains itself."""

import math
from collections.abc import Callable
from functools import partial

from pydantic import Field

from thalweg.core import limits
from thalweg.core.effort import step_evaluations
from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.marks import Arrow, Mark, Quadratic, Readout, Trail
from thalweg.core.objective import Objective
from thalweg.core.options import slider
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.base.conjugacy import conjugacy
from thalweg.methods.base.local_model import HessianModel, Solution, predicted_fall
from thalweg.methods.base.method import Method
from thalweg.methods.base.safeguards import SAFEGUARD, SafeguardName
from thalweg.numerics.inner_cg import Descent, Leg, inner_cg
from thalweg.numerics.lanczos import largest_curvature

# Up to here inner CG takes all n steps, so that a lecture sees every direction.
SMALL = 10
# A step of −g crawls if it is below this share of 1 + ‖p‖, and changes g by less than this share.
SHORT_STEP = 0.01
SLOW_GROWTH = 0.05
STRETCHED_STEP = 0.1
TO_THE_EDGE = r"\text{as far as the edge}"


class InnerCGFamily(Method):
    safeguard: SafeguardName = Field("line_search", description=SAFEGUARD)
    inner_steps: int | None = Field(
        None,
        ge=1,
        le=limits.INNER_STEPS,
        description="CG steps on each model. Left empty it is n, or above 10 dimensions as many as pay. "
        "A very large problem may get fewer than it asks for.",
        json_schema_extra=slider(1, 10),
    )


def inner_limits(f: Objective, g: Vector, first_slope: float | None, steps: int | None = None) -> tuple[int, float]:
    """The most inner steps, and the share of ‖g‖ at which the residual is small enough."""
    if steps is None and len(g) <= SMALL:
        return len(g), 1e-12
    if steps is not None:
        return min(steps, step_evaluations(f)), 1e-12
    # Nocedal and Wright's forcing term, made free of f's scale. Rounding can make CG need over n steps.
    return min(10 * len(g), step_evaluations(f)), min(0.5, math.sqrt(norm(g) / first_slope)) if first_slope else 0.5


class CGModel(HessianModel):
    def __init__(self, p: Vector, g: Vector, multiply: Callable[[Vector], Vector], limits: tuple[int, float]) -> None:
        super().__init__(p, g)
        self._multiply = multiply
        self._limits = limits

    def explain_product(self, d: Vector, gamma: Vector, symbol: str) -> tuple[list[Mark], list[Equation]]:
        """How Hd was had, with d written as `symbol`. The last line defines it."""
        return [], [Equation.given(rf"H \, {symbol}", gamma)]

    def largest_curvature(self) -> float:
        return largest_curvature(self._multiply, len(self.g))

    def stationary(self) -> Solution:
        descent = inner_cg(self._multiply, self.g, *self._limits, climb=True)
        _require_value(descent)
        if descent.count == 0:
            raise Stuck(Text("the model has no curvature along the gradient"))
        return Solution(descent.s, partial(self._explain, descent), descent.count)

    def descending(self) -> Solution:
        descent = inner_cg(self._multiply, self.g, *self._limits)
        # Inexact products can spoil a step that exact ones would have made descend.
        if -math.inf < dot(self.g, descent.s) < 0:
            return Solution(descent.s, partial(self._explain, descent), descent.count)
        stretch = self._stretch(descent)
        return Solution(-stretch * self.g, partial(self._explain_fallback, descent, stretch))

    def _stretch(self, descent: Descent) -> float:
        """The multiple of −g to fall back on. Its length depends on f's scale, and backtracking can only shorten it."""
        slope, size = norm(self.g), 1 + norm(self.p)
        if not 1e-300 < slope / size < SHORT_STEP:
            return 1.0
        # Beside a maximum −g is short too, but there each step is a good deal longer than the last.
        return 1.0 if descent.bend < -SLOW_GROWTH else STRETCHED_STEP * size / slope

    def damped(self, damping: float) -> Solution | None:
        descent = inner_cg(lambda d: self._multiply(d) + damping * d, self.g, *self._limits)
        _require_value(descent)
        if descent.curvature <= 0:
            return None
        # r − g = (H + λI)s, so sᵀHs needs no further product.
        s = descent.s
        curvature = dot(s, descent.r - self.g) - damping * dot(s, s)
        explain = partial(self._explain, descent, damping)
        return Solution(s, explain, descent.count, predicted_fall(self.g, s, curvature), damping)

    def within(self, radius: float) -> tuple[Solution, float, bool]:
        """Steihaug's step in a ball, with its sᵀHs and whether it ends on the boundary."""
        descent = inner_cg(self._multiply, self.g, *self._limits, radius=radius)
        _require_value(descent)
        solution = Solution(descent.s, partial(self._explain, descent), descent.count + descent.at_boundary)
        return solution, dot(descent.s, descent.r - self.g), descent.at_boundary

    def _explain(self, descent: Descent, damping: float = 0.0) -> Explanation:
        taken = [leg for leg in descent.legs if leg.taken or descent.at_boundary]
        corners = [self.p + leg.s for leg in taken] + [self.p + descent.s]
        marks: list[Mark] = [Trail(corners, Text("inner CG"))]
        if damping:
            marks.insert(0, Quadratic(self.p, self.g, lambda d: self._multiply(d) + damping * d, Text("damped model")))
        if len(taken) > 1:
            marks.append(conjugacy(taken[0].d, taken[0].gamma, taken[1].d, taken[1].gamma))
        legs = Text("1 leg") if descent.count == 1 else Text("{count} conjugate legs", count=descent.count)
        if descent.at_boundary:
            summary = Text("Inner CG meets the edge of the region on leg {count}.", count=descent.count + 1)
        elif descent.count == descent.tried:
            summary = Text("Inner CG crosses the model in {legs}.", legs=legs)
        else:
            summary = Text("Inner CG stops after {legs}: the next would find no bottom.", legs=legs)
        rule = [Equation.given("s", descent.s, r"\text{inner CG}")]
        return Explanation(summary, marks, rule, self._explain_legs(descent, damping))

    def _explain_fallback(self, descent: Descent, stretch: float) -> Explanation:
        summary = Text("Inner CG finds no bottom on the model, so head straight downhill.")
        g = Term.of("g", self.g)
        rule = [Equation("s", -g)]
        if stretch != 1:
            summary = Text("{fallback} −g itself would barely move, so stretch it by τ.", fallback=summary)
            tau = Equation.given(r"\tau", stretch)
            rule = [tau, Equation("s", -(tau.result * g))]
        return Explanation(summary, [], rule, self._explain_legs(descent, 0))

    def _explain_legs(self, descent: Descent, damping: float) -> list[Callable[[], Explanation]]:
        return [partial(self._explain_leg, descent, i + 1, damping) for i in range(len(descent.legs))]

    def _explain_leg(self, descent: Descent, count: int, damping: float) -> Explanation:
        legs = descent.legs[:count]
        leg = legs[-1]
        r, here = Term.of("r", leg.r), self.p + leg.s
        direction = _worked_direction(legs)
        symbol = direction[-1].name
        marks, product = self.explain_product(leg.d, leg.gamma - damping * leg.d, symbol)
        rule = [*direction, *product]
        d, gamma = Term.of(symbol, leg.d), product[-1].result
        if damping:
            rule.append(Equation(r"\gamma", gamma + Term.of(r"\lambda", damping) * d))
            gamma = rule[-1].result
        marks.append(Trail([self.p + each.s for each in legs]))
        if count > 1:
            before = legs[-2]
            marks += [Arrow(self.p + before.s, here, "d", "memory")]
            marks += [conjugacy(before.d, before.gamma, leg.d, leg.gamma)]
        name = "d₊" if count > 1 else "d = −g"
        bend = Equation(r"\kappa", d.dot(gamma) / d.dot(d))
        if not bend.term.value > 0:
            marks.append(Readout(bend.term, Text("not positive")))
        if not leg.taken and descent.at_boundary:
            reach = Equation.given(r"\tau", norm(descent.s - leg.s) / (norm(leg.d) or 1.0), TO_THE_EDGE)
            marks.append(Arrow(here, self.p + descent.s, name))
            summary = Text("Inner step {count}: the model falls all the way to the edge, so stop there.", count=count)
            return Explanation(summary, marks, [*rule, reach, Equation("s_+", Term.of("s", leg.s) + reach.result * d)])
        if not leg.taken:
            length = norm(leg.s) or 0.1 * (1 + norm(self.p))
            marks.append(Arrow(here, here + leg.d * (length / (norm(leg.d) or 1.0)), name, "aside"))
            summary = Text("Inner step {count}: the model has no bottom along this direction.", count=count)
            return Explanation(summary, marks, [*rule, bend])
        alpha = Equation(r"\alpha", -(d.dot(r) / d.dot(gamma)))
        move = Equation("s_+", Term.of("s", leg.s) + alpha.result * d)
        end = self.p + move.term.value
        if count > 1:
            tip = here - alpha.term.value * leg.r
            marks += [Arrow(here, tip, "−r", "gradient"), Arrow(tip, end, "βd", "memory")]
        marks.append(Arrow(here, end, name))
        if not bend.term.value > 0:
            summary = Text("Inner step {count}: the model curves down here, so this leg climbs.", count=count)
        elif count == 1:
            summary = Text("Inner step 1: straight downhill, to the model's lowest point on that line.")
        else:
            summary = Text("Inner step {count}: along a direction conjugate to the last.", count=count)
        return Explanation(summary, marks, [*rule, alpha, move, Equation("r_+", r + alpha.result * gamma)])


def _worked_direction(legs: list[Leg]) -> list[Equation]:
    r = Term.of("r", legs[-1].r)
    if len(legs) == 1:
        residual = Equation("r", Term.of("g", legs[0].r))
        return [residual, Equation("d", -r)]
    d, gamma = Term.of("d", legs[-2].d), Term.of(r"H \, d", legs[-2].gamma)
    beta = Equation(r"\beta", r.dot(gamma) / d.dot(gamma))
    return [beta, Equation("d_+", -r + beta.result * d)]


def _require_value(descent: Descent) -> None:
    if math.isnan(descent.curvature):
        raise NoDerivative(Text("the product Hd has no value"))
