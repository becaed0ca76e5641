"""What the methods for constraints have in common, and the parts of their explanations."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from thalweg.core.constraints import Constraints
from thalweg.core.marks import Arrow, Dot, Mark
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base import groups
from thalweg.methods.base.method import Method
from thalweg.numerics.constrained.descent import Move
from thalweg.numerics.constrained.merit import Search


class ConstrainedMethod(Method):
    group = groups.CONSTRAINED
    honours_constraints = True
    needs_matrix = True


def listed(constraints: Constraints, indices: Iterable[int]) -> str:
    return ", ".join(constraints.names[i] for i in sorted(indices))


def given_if_any(name: str, value: Vector, source: str | None = None) -> list[Equation]:
    """A line about the constraints, which a problem without any has no use for."""
    return [Equation.given(name, value, source)] if value.size else []


def explain_newton(summary: Text, move: Move, minimised: Objective | None = None) -> Explanation:
    """One of Newton's steps on a function other than f."""
    source = r"\text{repaired Newton step}" if move.repaired else r"\text{Newton step}"
    s, size = Equation.given("s", move.s, source), Equation.given(r"\alpha", move.t, r"\text{backtracking}")
    rule = [s, size, Equation("p_+", Term.of("p", move.p) + size.result * s.result)]
    return Explanation(summary, [Arrow(move.p, move.point, "s" if move.t == 1 else "αs")], rule, minimised=minimised)


def explain_restoring(move: Move) -> Explanation:
    summary = Text("The linearised constraints are of no use here, so relax them: only lessen their squared violation.")
    return explain_newton(summary, move)


def explain_entering(move: Move) -> Explanation:
    return explain_newton(Text("f has no gradient here, so move inside the constraints first."), move)


def searched(p: Vector, s: Equation, search: Search) -> tuple[list[Equation], list[Callable[[], Explanation]]]:
    """The closing lines of a rule whose step was searched on the merit function, and a part for each trial."""
    size = Equation.given(r"\alpha", search.t, r"\text{backtracking}")
    rule, end = [size], Term.of("p", p) + size.result * s.result
    if search.corrected:
        rule.append(Equation.given(r"\hat{s}", search.point - end.value, r"\text{second-order correction}"))
        end += rule[-1].result
    trials = [partial(_explain_trial, p, search, index) for index in range(len(search.trials))]
    return [*rule, Equation("p_+", end)], [*trials] if len(trials) > 1 else []


def with_search(summary: Text, search: Search) -> Text:
    if search.corrected:
        return Text("{step} Then correct for the bend of the edges.", step=summary)
    return summary if len(search.trials) < 2 else Text("{step} Halve the step until the merit falls.", step=summary)


def _explain_trial(p: Vector, search: Search, index: int) -> Explanation:
    t, point, merit = search.trials[index]
    if index + 1 == len(search.trials):
        outcome = Text("this one is kept")
    else:
        outcome = Text("too far") if math.isfinite(merit) else Text("f has no value there, so it is too far")
    marks: Sequence[Mark] = [*(Dot(earlier) for _, earlier, _ in search.trials[:index]), Arrow(p, point, "αs")]
    rule = [
        Equation.given(r"\alpha", t),
        Equation.given(r"\phi(p)", search.merit, r"\text{merit}"),
        Equation.given(r"\phi(p_{\text{trial}})", merit),
    ]
    return Explanation(Text("Line search, trial {number}: {outcome}.", number=index + 1, outcome=outcome), marks, rule)
