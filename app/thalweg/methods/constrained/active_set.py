from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Literal

import numpy as np

from thalweg.core.constraints import Constraints
from thalweg.core.errors import InputError, Stuck
from thalweg.core.marks import Arrow, Mark, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, finite, same, tolerance
from thalweg.methods.constrained.base import ConstrainedMethod, listed
from thalweg.numerics.constrained.polyhedron import Polyhedron
from thalweg.numerics.constrained.quadratic_programme import Pivot, pivots
from thalweg.numerics.constrained.subset import constraints_of
from thalweg.numerics.constrained.units import units_at
from thalweg.numerics.directions import generic_direction


class ActiveSet(ConstrainedMethod):
    """Guess which constraints hold as equalities, minimise on those, and correct the guess one at a time.

        d minimises f on the working set
        p ← p + αd, as far as α = 1 or the first edge, which joins the set
        where d = 0, the constraint with the most negative multiplier leaves it

    Nocedal and Wright, algorithm 16.3. It needs linear constraints and a convex quadratic or linear f. On a linear f
    it walks the edges, as the simplex method does, and Bland's rule keeps it from cycling at a degenerate corner.
    From outside, the first row is the nearest feasible point.
    """

    title = "Active set"
    rank = 270

    method: Literal["active_set"] = "active_set"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        constraints, H = constraints_of(f), f.hessian(p)
        lengths = units_at(constraints, p, f.gradient(p), H).lengths
        region = _region(constraints, p, lengths)
        if not region.contains(0 * p):
            if (nearest := region.nearest()) is None:
                raise Stuck(Text("the constraints contradict each other"))
            point = p + nearest[0] * lengths
            yield Step(point, partial(_explain_entry, p, point))
            p, region = point, _region(constraints, point, lengths)
        origin, working = p, region.independent(np.flatnonzero(region.b <= region.blur + 1e-13).tolist())
        for pivot in pivots(f.gradient(p) * lengths, H * np.outer(lengths, lengths), region, 0 * p, working):
            if pivot.d is not None and pivot.t == np.inf:
                yield from _ray(p, pivot.d * lengths)
            point = origin + pivot.x * lengths
            explain = partial(_explain, constraints, p, point, pivot, lengths)
            yield Step(point, explain, same(point, p), passing=True, columns={"alpha": pivot.t})
            p = point
        raise Stuck(Text("no change of the working set lowers f"))

    def check(self, f: Objective) -> None:
        super().check(f)
        constraints = constraints_of(f)
        if curved := listed(constraints, np.flatnonzero(~constraints.linear)):
            message = Text("Active set needs linear constraints, unlike {curved}. SQP takes any.", curved=curved)
            raise InputError(message, "method")
        with np.errstate(all="ignore"):
            if not _is_convex_quadratic(f):
                raise InputError(
                    Text("Active set needs a linear or convex quadratic function. SQP takes any."), "method"
                )


def _region(constraints: Constraints, p: Vector, lengths: Vector) -> Polyhedron:
    return Polyhedron(p, constraints.value(p), constraints.jacobian(p), constraints.equality, lengths)


def _is_convex_quadratic(f: Objective) -> bool:
    """Whether the gradient is g + Hp near the origin and far from it, with H positive semi-definite."""
    d, slack = generic_direction(len(f.variables)), tolerance(1e-9, f.epsilon)
    g, H = f.gradient(0 * d), f.hessian(0 * d)
    for p in (sign * size * d for size in (1e-12, 1e-4, 1.0, 1e4, 1e12) for sign in (1, -1)):
        if not (np.abs(f.gradient(p) - g - H @ p) <= slack * (np.abs(g) + np.abs(H) @ np.abs(p))).all():
            return False
    scale = np.sqrt(H.diagonal()) + (H.diagonal() == 0)
    scaled = H / scale / scale[:, None]
    return finite(scaled) and not H[H.diagonal() == 0].any() and bool(np.linalg.eigvalsh(scaled)[0] >= -1e-12)


def _ray(p: Vector, d: Vector) -> Iterator[Step]:
    summary = Text("No edge lies ahead, and f falls all the way.")
    for t in (10.0**power for power in count()):
        rule = [Equation("p_+", Term.of("p", p) + Term.of(r"\alpha", t) * Term.of("d", d))]
        yield Step(p + t * d, partial(Explanation, summary, [Arrow(p, p + t * d, "αd")], rule), columns={"alpha": t})
        p = p + t * d


def _explain_entry(p: Vector, point: Vector) -> Explanation:
    rule = [Equation.given("p_+", point, r"\text{nearest feasible point}")]
    return Explanation(Text("The start is outside, so go to the nearest feasible point."), [Arrow(p, point)], rule)


def _explain(constraints: Constraints, p: Vector, point: Vector, pivot: Pivot, lengths: Vector) -> Explanation:
    names = constraints.names
    if pivot.multipliers is not None:
        summary = Text("No multiplier is negative, so this is the minimum.")
        marks: list[Mark] = []
        if (i := pivot.dropped) is not None:
            summary = Text("The multiplier of {name} is negative, so it leaves the working set.", name=names[i])
            marks = [Readout(Term.of(rf"\lambda_{{{i + 1}}}", pivot.multipliers[i]))]
        rule = [Equation.given(r"\lambda", pivot.multipliers)] if names else []
        return Explanation(summary, marks, [*rule, Equation("p_+", Term.of("p", p))])
    assert pivot.d is not None
    summary = Text("Go to the lowest point on the working set.")
    if pivot.added is not None:
        summary = Text("Go downhill until {name} is in the way. It joins the working set.", name=names[pivot.added])
    d = Equation.given("d", pivot.d * lengths, r"\text{downhill on the working set}")
    size = Equation.given(r"\alpha", pivot.t, None if pivot.added is None else r"\text{first edge}")
    rule = [d, size, Equation("p_+", Term.of("p", p) + size.result * d.result)]
    return Explanation(summary, [Arrow(p, point, "d" if pivot.t == 1 else "αd")] if pivot.t else [], rule)
