"""The two trust-region solvers that work on a matrix, and how they explain themselves. `symbol` names the matrix."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from thalweg.core.marks import Dot, Mark, Readout, Trail
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, dot, norm
from thalweg.methods.base.cg_explanation import TO_THE_EDGE
from thalweg.methods.base.quadratic_model import Solution, predicted_fall
from thalweg.numerics.trust_step import Dogleg, Lowest, dogleg, lowest

BOTTOM_IS_INSIDE = Text("The bottom of the model lies inside the region, so jump to it.")


def by_dogleg(p: Vector, g: Vector, H: Matrix, radius: float, symbol: str = "H") -> Solution:
    path = dogleg(g, H, radius)
    return _solution(g, H, path, partial(_explain_dogleg, p, g, H, radius, path, symbol))


def exactly(g: Vector, H: Matrix, epsilon: float, radius: float, symbol: str = "H") -> Solution:
    found = lowest(g, H, radius, epsilon)
    return _solution(g, H, found, partial(_explain_exact, g, H, found, symbol))


def _solution(g: Vector, H: Matrix, found: Dogleg | Lowest, explain: Callable[[], Explanation]) -> Solution:
    s = found.s
    return Solution(s, explain, predicted=predicted_fall(g, s, dot(s, H.dot(s))), at_boundary=found.at_boundary)


def _explain_dogleg(p: Vector, g: Vector, H: Matrix, radius: float, path: Dogleg, symbol: str) -> Explanation:
    gradient = Term.of("g", g)
    corners, rule = [p], []
    marks: list[Mark] = []
    for name, corner, source, label in (
        ("s_C", path.cauchy, rf"-\frac{{g^{{\top}} g}}{{g^{{\top}} {symbol} \, g}} \, g", Text("Cauchy")),
        ("s_N", path.newton, f"-{symbol}^{{-1}} g", Text("Newton")),
    ):
        if corner is not None:
            corners.append(p + corner)
            marks.append(Dot(p + corner, label))
            rule.append(Equation.given(name, corner, source))
    if not path.at_boundary and path.newton is not None:
        summary, s = BOTTOM_IS_INSIDE, rule[-1].result
    elif not path.at_boundary:
        summary, s = Text("The model is no bowl, so stop at its lowest point straight downhill."), rule[0].result
    elif path.cauchy is None or path.newton is None or norm(path.cauchy) >= radius:
        summary = Text("The model falls all the way to the edge of the region, so go straight downhill to there.")
        s = -(Term.of(r"\Delta", radius) * (gradient / gradient.norm()))
    else:
        summary = Text("Go to Cauchy's point, turn towards Newton's, and stop at the edge of the region.")
        cauchy, turn = rule[0].result, rule[1].result - rule[0].result
        rule.append(Equation.given(r"\tau", norm(path.s - path.cauchy) / norm(turn.value), TO_THE_EDGE))
        s = cauchy + rule[-1].result * turn
    if len(corners) > 1:
        marks.insert(0, Trail(corners))
    return Explanation(summary, marks, [*rule, Equation("s", s)])


def _explain_exact(g: Vector, H: Matrix, found: Lowest, symbol: str) -> Explanation:
    shift = Equation.given(r"\lambda", found.shift)
    curvature = Term.of(symbol, H)
    if found.shift:
        curvature += shift.result * Term.of("I", np.eye(len(g)))
    # H + λI can be singular, so the solver's own answer stands in for a fresh solve.
    solved = found.s if found.sideways is None else found.s - found.sideways
    s = replace(-curvature.solve(Term.of("g", g)), value=solved)
    if found.sideways is not None:
        summary = Text("The model curves down across the gradient, so add a move z that way, as far as the edge.")
        s += Term.of("z", found.sideways)
    elif found.at_boundary:
        summary = Text("Step to the model's lowest point on the edge of the region.")
    else:
        summary = BOTTOM_IS_INSIDE
    return Explanation(summary, [Readout(shift.result)], [shift, Equation("s", s)])
