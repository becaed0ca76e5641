from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Mark, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, lost_in_rounding, norm
from thalweg.methods.constrained.base import (
    ConstrainedMethod,
    explain_entering,
    explain_restoring,
    given_if_any,
    searched,
    with_search,
)
from thalweg.numerics.constrained.changed import LogBarrier
from thalweg.numerics.constrained.descent import next_radius
from thalweg.numerics.constrained.merit import CRAWL, NO_LOWER_MERIT, Expansion, Merit, Search, into_domain
from thalweg.numerics.constrained.primal_dual import PrimalDual, first_slacks, share_inside
from thalweg.numerics.constrained.subset import Subset, constraints_of
from thalweg.numerics.constrained.units import units_at

# Steps in a row that move nothing though μ falls, after which no smaller μ will.
MOST_RESTS = 12


class InteriorPoint(ConstrainedMethod):
    """Take one Newton step on the KKT equations, loosened by μ, for the point and its multipliers together.

        g + Jᵀλ = 0,   c + z = 0,   λᵢzᵢ = μ,   with a slack zᵢ > 0 for each inequality
        (p, z, λ) ← (p, z, λ) + α · Newton's step

    Nocedal and Wright, chapter 19. α keeps the slacks and multipliers positive, and is halved until the merit
    f − μΣlog zᵢ + Σwᵢ|cᵢ + zᵢ| falls. μ starts at a tenth of what f changes by over the problem's own lengths, and
    falls tenfold whenever the equations nearly hold, or a hundredfold near the end. Only the slacks must stay
    inside, so the start need not.
    """

    title = "Interior point"
    rank = 260

    method: Literal["interior_point"] = "interior_point"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        constraints = constraints_of(f)
        for move in into_domain(f, constraints, p):
            yield Step(p := move.point, partial(explain_entering, move), columns={"alpha": move.t})
        units, inequality = units_at(constraints, p, f.gradient(p), f.hessian(p)), ~constraints.equality
        merit, mu, radius, rests = Merit(f, constraints, units), units.height / 10, 1.0, 0
        slacks, multipliers = first_slacks(constraints, p, units, mu)
        shrink = 0.1
        while rests < MOST_RESTS:
            here = Expansion.at(f, constraints, p, multipliers)
            newton = PrimalDual(here, inequality, slacks, multipliers, mu, units.lengths, radius)
            search, slope = _search(merit, newton)
            if (search.t <= CRAWL or newton.contradicts) and merit.outside(here):
                for move in merit.restore(p):
                    yield Step(p := move.point, partial(explain_restoring, move), columns={"alpha": move.t})
                # With too low a wall it would only run into the same edge again.
                mu = min(units.height / 10, 100 * mu)
                slacks, multipliers = first_slacks(constraints, p, units, mu)
                continue
            nearly_holds = -slope <= mu / shrink * len(slacks)
            if not (search.t or nearly_holds):
                break
            rests = rests + 1 if lost_in_rounding(search.point - p, p, f.epsilon) else 0
            p, slacks = search.point, newton.slacks_at(constraints.value(search.point), search.t, merit.weights)
            multipliers = newton.multipliers_after(search.t, slacks)
            explain = partial(_explain, f, newton, search, multipliers)
            yield Step(p, explain, idle=rests > 0, passing=True, columns={"alpha": search.t, "weight": mu})
            # A step that only a slack has cut short says nothing of the model.
            if newton.repaired and (search.t == 1 or len(search.trials) > 1 + search.corrected):
                radius = next_radius(radius, search.t, norm(newton.s / units.lengths))
            if nearly_holds:
                shrink = 0.01 if search.t > 0.9 and mu < units.height / 500 else 0.1
                mu *= shrink
        raise Stuck(NO_LOWER_MERIT)


def _search(merit: Merit, newton: PrimalDual) -> tuple[Search, float]:
    """The search, and the merit's slope along the step."""
    here, mu = newton.here, newton.mu
    slope = dot(here.g, newton.s) - mu * float((newton.slack_step / newton.slacks).sum())
    slope = merit.slope(here, newton.aim, slope, newton.gaps(here.c, newton.slacks))

    def value(point: Vector, t: float) -> float:
        c = merit.constraints.value(point)
        slacks = newton.slacks_at(c, t, merit.weights) if t else newton.slacks
        return (
            merit.f.value(point)
            - mu * float(np.log(slacks / newton.slacks).sum())
            + dot(merit.weights, newton.gaps(c, slacks))
        )

    longest = share_inside(newton.slacks, newton.slack_step)
    return merit.search(here, newton.s, slope, value, newton.correction, longest), slope


def _explain(f: Objective, newton: PrimalDual, search: Search, multipliers: Vector) -> Explanation:
    p, mu = newton.here.p, Equation.given(r"\mu", newton.mu)
    summary = Text("Take Newton's step on the KKT equations, with each λz held at μ.")
    if search.trials and search.trials[0][0] < 1:
        summary = Text("{step} Stop short of the edge.", step=summary)
    s = Equation.given("s", newton.s, r"\text{repaired Newton step}" if newton.repaired else r"\text{Newton step}")
    closing, trials = searched(p, s, search)
    rule = [mu, *given_if_any("c", newton.here.c), *given_if_any("z", newton.slacks, r"\text{slacks}")]
    rule += [*given_if_any(r"\lambda", newton.multipliers), s, *given_if_any(r"\lambda_+", multipliers), *closing]
    marks: list[Mark] = [Arrow(p, search.point, "s" if search.t == 1 else "αs"), Readout(mu.result)]
    barrier = LogBarrier(f, Subset(constraints_of(f), newton.inequality), newton.mu) if len(newton.slacks) else None
    return Explanation(with_search(summary, search), marks, rule, trials, minimised=barrier)
