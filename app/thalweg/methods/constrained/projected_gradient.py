from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Literal, Self

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Mark
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text, rounded
from thalweg.core.vector import Vector, finite, norm
from thalweg.methods.base import groups
from thalweg.methods.base.fixed_rate import FixedRateMethod
from thalweg.methods.constrained.feasible_set import FeasibleSet
from thalweg.numerics.constrained.merit import gradient_at
from thalweg.numerics.constrained.units import units_at
from thalweg.numerics.lanczos import largest_curvature


class ProjectedGradient(FixedRateMethod):
    """Step against the gradient, then go back to the nearest feasible point.

        q = p − αg
        p ← the feasible point nearest to q

    On a convex set f falls at every step if α is below 2 over H's largest eigenvalue. On a curved set other than
    a ball the nearest point is found by SQP. Unless the constraints are convex quadratics, 384 sampled points then look
    for a nearer one, so a very thin piece of the set can be missed.
    """

    title = "Projected gradient"
    group = groups.CONSTRAINED
    rank = 200
    monotone = True
    honours_constraints = True
    trial_run_steps = 200

    method: Literal["projected_gradient"] = "projected_gradient"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        """In a trial run a point without a gradient counts against the rate. Here it ends the run."""
        for step in super().steps(f, p):
            if not finite(step.point):
                gradient_at(f, p)
            yield step
            p = step.point

    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        feasible = None
        for rate, f in stages:
            feasible = feasible or (FeasibleSet(f.constraints, p) if f.constraints else None)
            g = f.gradient(p)
            q = p - rate * g
            point = feasible.nearest(q, p) if feasible else q
            yield Step(point, partial(_explain, p, g, rate, point, point is not q))
            p = point

    def settled(self, f: Objective, p: Vector, steps: int) -> Self:
        """The trial runs begin inside, since f may have to rise on the way in."""
        if self.rate is not None or not f.constraints:
            return super().settled(f, p, steps)
        with suppress(Stuck):
            return super().settled(f, FeasibleSet(f.constraints, p).nearest(p, p), steps)
        return self.model_copy(update={"rate": rounded(min(self.guess_rate(f, p), 1e100), 2)})

    def guess_rates(self, f: Objective, p: Vector) -> list[float]:
        """Where f is nearly straight, the size of the feasible set bounds the step."""
        if not f.constraints or self.batch_size:
            return super().guess_rates(f, p)
        curvature = largest_curvature(f.multiplier(p), len(p), f.epsilon)
        size = norm(units_at(f.constraints, p).lengths)
        return [1 / (max(curvature, (0.25 if curvature else 4) * norm(f.gradient(p)) / size) or 1)]


def _explain(p: Vector, g: Vector, rate: float, point: Vector, projected: bool) -> Explanation:
    q = Equation("q", Term.of("p", p) - Term.of(r"\alpha", rate) * Term.of("g", g))
    if not projected:
        summary = Text("Step straight downhill. That is feasible, so there is nothing to project.")
        return Explanation(summary, [Arrow(p, point, "−αg")], [q, Equation("p_+", q.result)])
    marks: list[Mark] = [Arrow(p, q.term.value, "−αg", "gradient"), Arrow(q.term.value, point, Text("project"))]
    move = Equation.given("p_+", point, r"\operatorname{proj}(q)")
    return Explanation(Text("Step straight downhill, then back to the nearest feasible point."), marks, [q, move])
