from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from thalweg.core.constraints import Constraints
from thalweg.core.errors import Stuck
from thalweg.core.form_hints import titles
from thalweg.core.marks import Arrow, Mark, Quadratic, Readout, Tangent
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot
from thalweg.methods.constrained.base import (
    ConstrainedMethod,
    explain_entering,
    explain_restoring,
    given_if_any,
    searched,
    with_search,
)
from thalweg.numerics.constrained.descent import Move
from thalweg.numerics.constrained.merit import CRAWL, NO_LOWER_MERIT, Expansion, Merit, Search, into_domain
from thalweg.numerics.constrained.subproblem import Proposal, Subproblems, least_squares_multipliers
from thalweg.numerics.constrained.subset import constraints_of
from thalweg.numerics.constrained.units import Units, units_at


class SQP(ConstrainedMethod):
    """Minimise a quadratic model on the linearised constraints, and take that problem's multipliers.

        s minimises gᵀs + ½sᵀ∇²L s  subject to  c + Js ≤ 0,  with L = f + λᵀc
        p ← p + αs

    Nocedal and Wright, chapter 18. The first λ is the least-squares one. Unguarded, this is Newton's method on the
    KKT equations, which hold at constrained maxima too. The line search makes the model convex and backtracks on the
    merit f + Σwᵢ|v(cᵢ)|, with a second-order correction. Where the linearisations contradict each other, it relaxes
    them to a least-squares problem until the violation has fallen tenfold.
    """

    title = "SQP"
    rank = 250

    method: Literal["sqp"] = "sqp"
    safeguard: Literal["none", "line_search"] = Field(
        "line_search",
        description="What guards against a bad model: nothing, or a convex model and a search on a merit function.",
        json_schema_extra=titles(none="None", line_search="Line search"),
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        constraints = constraints_of(f)
        for move in into_domain(f, constraints, p):
            yield Step(p := move.point, partial(explain_entering, move), columns={"alpha": move.t})
        units = units_at(constraints, p, f.gradient(p), f.hessian(p))
        for move, solved in (unguarded if self.safeguard == "none" else guarded)(f, constraints, p, units):
            explain = partial(_explain, constraints, solved) if solved else partial(explain_restoring, move)
            yield Step(move.point, explain, columns={"alpha": move.t})


class Solved(NamedTuple):
    here: Expansion
    proposal: Proposal
    search: Search | None = None


def unguarded(f: Objective, constraints: Constraints, p: Vector, units: Units) -> Iterator[tuple[Move, Solved | None]]:
    subproblems = Subproblems(constraints, units.lengths)
    multipliers = least_squares_multipliers(constraints, p, f.gradient(p))
    while True:
        here = Expansion.at(f, constraints, p, multipliers)
        proposal = subproblems.plain(here)
        p, multipliers = p + proposal.s, proposal.multipliers
        yield Move(here.p, proposal.s, 1.0, p), Solved(here, proposal)


def guarded(
    f: Objective, constraints: Constraints, p: Vector, units: Units, H: Matrix | None = None
) -> Iterator[tuple[Move, Solved | None]]:
    """Other methods solve their own subproblems with this. H, if given, stands for f's Hessian in the first step."""
    subproblems, merit = Subproblems(constraints, units.lengths), Merit(f, constraints, units)
    multipliers = least_squares_multipliers(constraints, p, f.gradient(p))
    while True:
        here, H = Expansion.at(f, constraints, p, multipliers, H), None
        if proposal := subproblems.convex(here):
            search = _search(merit, subproblems, here, proposal)
            if search.t > CRAWL or not merit.outside(here):
                if not search.t:
                    raise Stuck(NO_LOWER_MERIT)
                yield Move(p, proposal.s, search.t, search.point, proposal.repaired), Solved(here, proposal, search)
                p, multipliers = search.point, proposal.multipliers
                continue
        for move in merit.restore(p):
            yield move, None
            p = move.point
        multipliers = least_squares_multipliers(constraints, p, f.gradient(p))


def _search(merit: Merit, subproblems: Subproblems, here: Expansion, proposal: Proposal) -> Search:
    f, constraints, s = merit.f, merit.constraints, proposal.s
    slope = merit.slope(here, proposal.multipliers, dot(here.g, s), np.abs(constraints.violation(here.c)))

    def value(point: Vector, _: float) -> float:
        return f.value(point) + dot(merit.weights, np.abs(constraints.violation(constraints.value(point))))

    search = merit.search(here, s, slope, value, partial(subproblems.correction, proposal))
    subproblems.learn(proposal, search.t)
    return search


def _explain(constraints: Constraints, solved: Solved) -> Explanation:
    (p, g, H, c, J), proposal, search = solved
    summary = Text("Solve the quadratic model on the linearised constraints.")
    rule = [*given_if_any("c", c), *given_if_any("J", J), Equation.given("B", H, r"\nabla^2 L")]
    if proposal.repaired:
        summary = Text("Make the model convex, and solve it on the linearised constraints.")
        rule[-1] = Equation.given("B", proposal.B, r"\nabla^2 L \; \text{made convex}")
    source = r"\operatorname{argmin}_{c + J s \le 0} \left( g^{\top} s + \tfrac{1}{2} s^{\top} B s \right)"
    s = Equation.given("s", proposal.s, source if len(c) else "-B^{-1} g")
    rule += [s, *given_if_any(r"\lambda_+", proposal.multipliers)]
    marks: list[Mark] = [Quadratic(p, g, proposal.B.dot, Text("model of L") if len(c) else "")]
    # A straight edge is its own linearisation, and is on the map already.
    for order, i in enumerate(np.flatnonzero(~constraints.linear & J.any(axis=1))):
        marks.append(Tangent(p, c[i], J[i], "" if order else Text("linearised")))
    if search is None:
        move = Equation("p_+", Term.of("p", p) + s.result)
        return Explanation(summary, [*marks, Arrow(p, p + proposal.s, "s")], [*rule, move])
    marks.append(Arrow(p, search.point, "s" if search.t == 1 else "αs"))
    marks += [Readout(Term.of(r"\alpha", search.t))] * (search.t < 1)
    closing, trials = searched(p, s, search)
    return Explanation(with_search(summary, search), marks, [*rule, *closing], trials)
