from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Ball, Dot, Mark, Readout
from thalweg.core.objective import Objective
from thalweg.core.options import slider
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm, same
from thalweg.methods.base.cg_model import CGModel, inner_limits
from thalweg.methods.base.local_model import Solution, hessian_at
from thalweg.methods.base.method import Method
from thalweg.methods.base.trust_models import Proposal, by_dogleg, exactly
from thalweg.numerics.agreement import actual_fall, agreement, worked_agreement

# Nocedal and Wright allow any η in [0, ¼). This is SciPy's.
LEAST_AGREEMENT = 0.15
# Beside the origin ever shorter steps still move the point, so give up once one this share of the longest has failed.
SHORTEST_TRIAL = 1e-30


class TrustRegion(Method):
    """Trust the quadratic model only within a radius Δ, and let each step's outcome set the next radius.

        s = the lowest point of the model with ‖s‖ ≤ Δ
        ρ = the actual fall of f over the predicted fall
        p ← p + s if ρ > 0.15
        Δ ← Δ/4 if ρ < ¼, or 2Δ if ρ > ¾ and s reached the edge

    Nocedal and Wright, algorithm 4.1, with no largest radius. A trial with no value is rejected. Steihaug's
    solver uses only products Hd, so it has no limit on the dimension.
    """

    title = "Trust region"
    rank = 150
    needs_matrix = True

    method: Literal["trust_region"] = "trust_region"
    solver: Literal["dogleg", "steihaug", "exact"] = Field(
        "exact", description="How the model is minimised in the region: on a bent path, by inner CG, or exactly."
    )
    radius: float = Field(1.0, gt=0, description="The first radius Δ.", json_schema_extra=slider(0.01, 20, log=True))

    def forms_matrix(self) -> bool:
        return self.solver != "steihaug"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        radius, first_slope, longest = self.radius, norm(f.gradient(p)), 0.0
        while True:
            here = p
            value, g = f.value_and_gradient(p)
            propose = self._solver_at(f, p, g, first_slope)
            while p is here:
                solution, curvature, at_boundary = propose(radius)
                s, length = solution.s, norm(solution.s)
                trial = p + s
                if not length > 0 or same(trial, p):
                    raise Stuck(Text("no region was small enough for the model to hold"))
                predicted, fall = -dot(g, s) - curvature / 2, actual_fall(f, value, g, s, trial)
                rho = agreement(fall, predicted)
                growth = 1 / 4 if rho < 1 / 4 else 2 if rho > 3 / 4 and at_boundary else 1
                if rho > LEAST_AGREEMENT:
                    p = trial
                explain = partial(_explain, here, solution, radius, fall, predicted, growth, p is here)
                yield Step(p, explain, p is here, solution.inner_steps)
                radius = min(max(growth * radius, 1e-300), 1e300)
                longest = max(longest, min(length, 1 + norm(p)))
                if p is here and length < SHORTEST_TRIAL * longest:
                    raise Stuck(Text("no region was small enough for the model to hold"))

    def _solver_at(self, f: Objective, p: Vector, g: Vector, first_slope: float) -> Callable[[float], Proposal]:
        if self.solver == "steihaug":
            return CGModel(p, g, partial(f.product, p), inner_limits(f, g, first_slope)).within
        return partial(by_dogleg if self.solver == "dogleg" else exactly, p, g, hessian_at(f, p))


def _explain(
    p: Vector, solution: Solution, radius: float, fall: float, predicted: float, growth: float, rejected: bool
) -> Explanation:
    solve, trial, here = solution.explain(), p + solution.s, Term.of("p", p)
    size, rho = Equation.given(r"\Delta", radius), worked_agreement(fall, predicted)
    marks: list[Mark] = [Ball(p, radius, Text("trust region")), *solve.marks, Readout(size.result), Readout(rho.result)]
    if rejected:
        summary = Text("f does not fall as the model promised, so stay here and shrink the region.")
        marks += [Arrow(p, trial, "s", "aside"), Dot(trial, Text("rejected"))]
    else:
        summary = solve.summary
        marks.append(Arrow(p, trial, "s"))
    resize = Equation(r"\Delta_+", size.result if growth == 1 else Term.constant(growth) * size.result)
    move = Equation("p_+", here if rejected else here + solve.rule[-1].result)
    return Explanation(summary, marks, [size, *solve.rule, rho, resize, move], solve.inner)
