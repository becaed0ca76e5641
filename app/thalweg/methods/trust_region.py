from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.form_hints import slider, titles
from thalweg.core.marks import Ball
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm, same
from thalweg.methods.base.cg_model import CGModel, Truncation
from thalweg.methods.base.method import Method
from thalweg.methods.base.quadratic_model import Solution, hessian_at
from thalweg.methods.base.safeguards import explain_trial
from thalweg.methods.base.trust_solvers import by_dogleg, exactly
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.gain_ratio import actual_fall, gain_ratio

# Nocedal and Wright allow any η in [0, ¼). This is SciPy's.
LEAST_GAIN_RATIO = 0.15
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
    uses_model = True
    needs_matrix = True

    method: Literal["trust_region"] = "trust_region"
    solver: Literal["dogleg", "steihaug", "exact"] = Field(
        "exact",
        description="How the model is minimised in the region: on a bent path, by inner CG, or exactly.",
        json_schema_extra=titles(dogleg="Dogleg", steihaug="Steihaug", exact="Exact"),
    )
    radius: float = Field(1.0, gt=0, description="The first radius Δ.", json_schema_extra=slider(0.01, 20, log=True))

    def forms_matrix(self) -> bool:
        return self.solver != "steihaug"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        radius, truncation, guard = self.radius, Truncation(f), _ShrinkingGuard()
        while True:
            value, g = f.value_and_gradient(p)
            lowest_within, rejected = self._solver_at(f, p, g, truncation), True
            while rejected:
                solution = lowest_within(radius)
                trial = guard.trial(p, solution.s)
                fall = actual_fall(f, value, g, solution.s, trial)
                rho = gain_ratio(fall, solution.predicted)
                rejected = rho <= LEAST_GAIN_RATIO
                growth = 1 / 4 if rho < 1 / 4 else 2 if rho > 3 / 4 and solution.at_boundary else 1
                explain = partial(_explain, p, solution, radius, fall, growth, rejected)
                columns = {"radius": radius, "rho": rho}
                yield Step(p if rejected else trial, explain, rejected, solution.inner_steps, columns=columns)
                radius = min(max(growth * radius, 1e-300), 1e300)
            p = trial

    def _solver_at(self, f: Objective, p: Vector, g: Vector, truncation: Truncation) -> Callable[[float], Solution]:
        if self.solver == "steihaug":
            return CGModel(f, p, g, partial(f.product, p), inner_cg, truncation).within
        H = hessian_at(f, p)
        return partial(by_dogleg, p, g, H) if self.solver == "dogleg" else partial(exactly, g, H, f.epsilon)


class _ShrinkingGuard:
    """Gives up once the region has shrunk to nothing."""

    def __init__(self) -> None:
        self.p: Vector | None = None
        self.length = self.longest = 0.0

    def trial(self, p: Vector, s: Vector) -> Vector:
        self.longest = max(self.longest, min(self.length, 1 + norm(p)))
        shortest_failed = p is self.p and self.length < SHORTEST_TRIAL * self.longest
        self.p, self.length, trial = p, norm(s), p + s
        if shortest_failed or not self.length > 0 or same(trial, p):
            raise Stuck(Text("no region was small enough for the model to hold"))
        return trial


def _explain(p: Vector, solution: Solution, radius: float, fall: float, growth: float, rejected: bool) -> Explanation:
    size = Equation.given(r"\Delta", radius)
    resize = Equation(r"\Delta_+", size.result if growth == 1 else Term.constant(growth) * size.result)
    summary = Text("f does not fall as the model promised, so stay here and shrink the region.") if rejected else None
    tried = explain_trial(p, solution, size, fall, rejected, summary)
    marks = [Ball(p, radius, Text("radius Δ")), *tried.marks]
    return replace(tried, marks=marks, rule=[*tried.rule[:-1], resize, tried.rule[-1]])
