import math
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Literal

from pydantic import Field

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.form_hints import titles
from thalweg.core.marks import Arrow, Dot, Mark, Readout, Tangent
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import ONE, TWO, Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.constrained.base import ConstrainedMethod
from thalweg.methods.constrained.feasible_set import FeasibleSet
from thalweg.numerics.line import Line
from thalweg.numerics.line_search import search


class FrankWolfe(ConstrainedMethod):
    """Find the corner of the feasible set that lies farthest downhill, and go part of the way to it.

        s minimises gᵀs over the feasible set
        p ← p + γ(s − p),  with γ = 2/(k + 1) at step k

    Frank and Wolfe (1956). It needs a bounded convex set, and stops with a message where it finds another. For a convex
    f the gap gᵀ(p − s) is at least f(p) − f*. It falls only as 1/k, so a run seldom arrives unless at a corner.
    """

    title = "Frank-Wolfe"
    rank = 210
    needs_matrix = False

    method: Literal["frank_wolfe"] = "frank_wolfe"
    step: Literal["schedule", "exact"] = Field(
        "schedule",
        description="How γ is chosen: as 2/(k + 1), or where f is lowest on the way to the corner.",
        json_schema_extra=titles(schedule="Schedule", exact="Exact"),
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        if not f.constraints:
            raise Stuck(Text("Frank-Wolfe needs constraints that enclose a bounded set"))
        feasible = FeasibleSet(f.constraints, p)
        if not feasible.seems_convex(p):
            raise Stuck(Text("the feasible set is not convex, so the way to a corner may leave it"))
        for k in count(1):
            g = f.gradient(p)
            if not math.isfinite(size := norm(g)):
                raise NoDerivative(Text("the gradient has no value"))
            s = feasible.corner(g / size, p) if size else feasible.nearest(p, p)
            # Only the whole way is sure to end inside from a start outside.
            searches = self.step == "exact" and (k > 1 or feasible.contains(p[None])[0])
            gamma = _lowest_share(f, p, s) if searches else 2 / (k + 1)
            point = s if gamma == 1 else p + gamma * (s - p)
            explain = partial(_explain, p, g, s, gamma, None if searches else k)
            yield Step(point, explain, passing=not searches, columns={"alpha": gamma, "gap": dot(g, p - s)})
            p = point


def _lowest_share(f: Objective, p: Vector, s: Vector) -> float:
    line = Line(f, p, s - p)
    end = line.trial(1.0)
    return 1.0 if end.slope <= 0 and end.value <= line.start.value else min(search("exact", line).t, 1.0)


def _explain(p: Vector, g: Vector, s: Vector, gamma: float, k: int | None) -> Explanation:
    here, corner = Term.of("p", p), Equation.given("s", s, r"\operatorname{argmin}_{c(s) \le 0} \, g^{\top} s")
    gap = Equation(r"\text{gap}", Term.of("g", g).dot(here - corner.result))
    share = Equation.given(r"\gamma", gamma, r"\operatorname{argmin}_t \, f(p + t (s - p))")
    if k is not None:
        share = Equation(r"\gamma", TWO / (Term.of("k", k) + ONE))
    move = Equation("p_+", here + share.result * (corner.result - here))
    marks: list[Mark] = [Tangent(s, 0.0, g)] if len(p) > 1 else []
    marks += [Arrow(p, s, role="aside"), Dot(s, "s", "gradient"), Arrow(p, move.term.value)]
    marks += [Readout(share.result), Readout(gap.result)]
    summary = Text("Go part of the way to s, the feasible point that lies farthest downhill.")
    return Explanation(summary, marks, [corner, gap, share, move])
