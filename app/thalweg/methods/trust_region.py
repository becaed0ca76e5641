from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.vector import Vector
from thalweg.methods.base import groups
from thalweg.methods.base.cg_model import CGModel, Truncation
from thalweg.methods.base.quadratic_model import Solution, hessian_at
from thalweg.methods.base.region import RegionMethod, ShrinkingGuard, explain_region
from thalweg.methods.base.trust_solvers import by_dogleg, exactly
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.gain_ratio import actual_fall, gain_ratio

# Nocedal and Wright allow any η in [0, ¼). This is SciPy's.
LEAST_GAIN_RATIO = 0.15


class TrustRegion(RegionMethod):
    """Trust the quadratic model only within a radius Δ, and let each step's outcome set the next radius.

        s = the lowest point of the model with ‖s‖ ≤ Δ
        ρ = the actual fall of f over the predicted fall
        p ← p + s if ρ > 0.15
        Δ ← Δ/4 if ρ < ¼, or 2Δ if ρ > ¾ and s reached the edge

    Nocedal and Wright, algorithm 4.1, with no largest radius. A trial with no value is rejected. Steihaug's
    solver uses only products Hd, so it has no limit on the dimension.
    """

    title = "Trust region"
    group = groups.SECOND_ORDER
    rank = 150
    uses_model = True
    needs_matrix = True

    method: Literal["trust_region"] = "trust_region"

    def forms_matrix(self) -> bool:
        return self.solver != "steihaug"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        radius, truncation, guard = self.radius, Truncation(f), ShrinkingGuard()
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
                explain = partial(explain_region, p, solution, radius, fall, growth, rejected)
                columns = {"radius": radius, "rho": rho}
                yield Step(p if rejected else trial, explain, rejected, solution.inner_steps, columns=columns)
                radius = min(max(growth * radius, 1e-300), 1e300)
            p = trial

    def _solver_at(self, f: Objective, p: Vector, g: Vector, truncation: Truncation) -> Callable[[float], Solution]:
        if self.solver == "steihaug":
            return CGModel(f, p, g, partial(f.product, p), inner_cg, truncation).within
        H = hessian_at(f, p)
        return partial(by_dogleg, p, g, H) if self.solver == "dogleg" else partial(exactly, g, H, f.epsilon)
