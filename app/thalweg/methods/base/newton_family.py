"""The outer loop of every method that steps to the stationary point of a quadratic model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.marks import Arrow, Dot, Mark, Quadratic, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, Vector, dot, finite, lost_in_rounding, norm, same
from thalweg.methods.base.method import Method
from thalweg.numerics.agreement import actual_fall, agreement, worked_agreement
from thalweg.numerics.line import Line, Trial, rounding
from thalweg.numerics.line_search import search, worked_move

Safeguard = Literal["none", "line_search", "damping"]
SAFEGUARD = "What guards against a bad model: nothing, a backtracking search, or adding λ to the curvature."

FIRST_DAMPING = 1e-3
# Martens (2010), "Deep learning via Hessian-free optimization", section 4.1.
DAMPING_FACTOR = 3 / 2
MOST_LOWERINGS = 60
# A share of f that stands clear of its rounding, even where f is a difference of large terms.
VISIBLE_FALL = 1e-6
NO_DAMPING_HELPS = Text("no amount of damping gave a lower point")


@dataclass(slots=True)
class Solution:
    """A step s on the model. The last line of its explanation's rule defines s."""

    s: Vector
    explain: Callable[[], Explanation]
    inner_steps: int = 0


class LocalModel(ABC):
    """q(s) = f + gᵀs + ½sᵀHs at one point, with a way to minimise it."""

    def __init__(self, p: Vector, g: Vector) -> None:
        self.p, self.g = p, g

    @abstractmethod
    def multiply(self, d: Vector) -> Vector:
        """Hd."""

    @abstractmethod
    def stationary(self) -> Solution:
        """The textbook step, uphill or not."""

    @abstractmethod
    def descending(self) -> Solution:
        """The textbook step where the model is a bowl, and otherwise one that descends."""

    @abstractmethod
    def damped(self, damping: float) -> tuple[Solution, float] | None:
        """The step for H + λI with its undamped sᵀHs, or None where that is not positive definite."""

    @abstractmethod
    def largest_curvature(self) -> float: ...

    def curvature_scale(self) -> float:
        """The largest curvature or, where f is straight, the one that makes a step about as long as p."""
        return self.largest_curvature() or norm(self.g) / (1 + norm(self.p))


class NewtonFamily(Method):
    safeguard: Safeguard

    @abstractmethod
    def model(self, f: Objective, p: Vector, first_slope: float | None) -> LocalModel:
        """The model at p. `first_slope` is ‖g‖ at the start, or None if p is the start."""

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        loop = {"none": _textbook, "line_search": _searched, "damping": _damped}[self.safeguard]
        first = self.model(f, p, None)
        yield from loop(f, first, partial(self.model, f, first_slope=norm(first.g)))


def _textbook(f: Objective, model: LocalModel, model_at: Callable[[Vector], LocalModel]) -> Iterator[Step]:
    while True:
        p, solution = model.p, model.stationary()
        point = p + solution.s
        yield Step(point, partial(_explain_textbook, p, solution), inner_steps=solution.inner_steps)
        model = model_at(point)


def _searched(f: Objective, model: LocalModel, model_at: Callable[[Vector], LocalModel]) -> Iterator[Step]:
    while True:
        solution = model.descending()
        line = Line(f, model.p, solution.s)
        found = search("backtracking", line)
        yield Step(found.point, partial(_explain_searched, solution, line, found), inner_steps=solution.inner_steps)
        model = model_at(found.point)


def _damped(f: Objective, model: LocalModel, model_at: Callable[[Vector], LocalModel]) -> Iterator[Step]:
    p, value = model.p, f.value(model.p)
    damping, may_lower = FIRST_DAMPING * model.curvature_scale(), True
    while True:
        damping, solution, curvature = _bowl_step(model, damping)
        if may_lower and lost_in_rounding(solution.s, p):
            # Once at each point: if the longer step is rejected too, the fault is not λ's.
            damping, solution, curvature = _visible_step(model, value, damping, solution, curvature)
            may_lower = False
        if same(trial := p + solution.s, p):
            raise Stuck(NO_DAMPING_HELPS)
        predicted = -dot(model.g, solution.s) - curvature / 2
        fall = actual_fall(f, value, model.g, solution.s, trial)
        rho = agreement(fall, predicted)
        explain = partial(_explain_damped, model, solution, damping, fall, predicted)
        if fall < 0:
            yield Step(p, explain, idle=True, inner_steps=solution.inner_steps)
        else:
            yield Step(trial, explain, inner_steps=solution.inner_steps)
            p = trial
            model, before, value = model_at(p), value, f.value(p)
            may_lower = may_lower or value < before - rounding(before)
        if rho < 1 / 4:
            damping *= DAMPING_FACTOR
        elif rho > 3 / 4:
            damping = max(damping / DAMPING_FACTOR, 1e-300)


def _bowl_step(model: LocalModel, damping: float) -> tuple[float, Solution, float]:
    """λ, doubled until the model has a bottom, with the step to there and its undamped sᵀHs."""
    while 0 < damping < math.inf:
        if (damped := model.damped(damping)) is not None:
            return damping, *damped
        damping *= 2
    raise Stuck(NO_DAMPING_HELPS)


def _visible_step(
    model: LocalModel, value: float, damping: float, solution: Solution, curvature: float
) -> tuple[float, Solution, float]:
    """Lower λ until the step promises a fall that f can show.

    A λ that suits the stiffest direction can make the step along a soft one vanish in rounding.
    """
    lowered, promise = damping, -dot(model.g, solution.s)
    for _ in range(MOST_LOWERINGS):
        lowered /= 10
        if (found := model.damped(lowered)) is None:
            break
        # A λ that changes nothing is not worth having: it would take many rejections to raise it again.
        if (fall := -dot(model.g, found[0].s)) > 2 * promise:
            damping, (solution, curvature), promise = lowered, found, fall
            if promise > VISIBLE_FALL * abs(value):
                break
    return damping, solution, curvature


def _explain_textbook(p: Vector, solution: Solution) -> Explanation:
    solve = solution.explain()
    move = Equation("p_+", Term.of("p", p) + solve.rule[-1].result)
    marks = [*solve.marks, Arrow(p, p + solution.s, "s")]
    return Explanation(solve.summary, marks, [*solve.rule, move], solve.inner)


def _explain_searched(solution: Solution, line: Line, found: Trial) -> Explanation:
    solve = solution.explain()
    summary = solve.summary
    marks: list[Mark] = [*solve.marks, line.probe(found.t), Arrow(line.p, found.point, "s" if found.t == 1 else "αs")]
    if found.t != 1:
        share = number(1 / found.t, 6)
        summary = Text("{solve} That is too far for f, so take 1/{share} of it.", solve=summary, share=share)
        marks.append(Readout(Term.of(r"\alpha", found.t)))
    rule = [*solve.rule[:-1], *worked_move("backtracking", line.p, solve.rule[-1], found.t)]
    return Explanation(summary, marks, rule, [*solve.inner, *line.explain_trials(found.t)])


def _explain_damped(
    model: LocalModel, solution: Solution, damping: float, fall: float, predicted: float
) -> Explanation:
    solve, p = solution.explain(), Term.of("p", model.p)
    trial = model.p + solution.s
    shift = Equation.given(r"\lambda", damping)
    rho = worked_agreement(fall, predicted)
    marks: list[Mark] = [
        Quadratic(model.p, model.g, lambda d: model.multiply(d) + damping * d, Text("damped model")),
        *solve.marks,
        Readout(shift.result),
        Readout(rho.result),
    ]
    if fall < 0:
        summary = Text("The damped step does not lower f, so stay here and raise λ.")
        marks += [Arrow(model.p, trial, "s", "aside"), Dot(trial, Text("rejected"))]
    else:
        summary = Text("Step to the bottom of the model, with λ added to its curvature.")
        marks += [Arrow(model.p, trial, "s")]
    move = Equation("p_+", p if fall < 0 else p + solve.rule[-1].result)
    return Explanation(summary, marks, [shift, *solve.rule, rho, move], solve.inner)


def hessian_at(f: Objective, p: Vector) -> Matrix:
    """H, for a method that cannot do without it."""
    H = f.hessian(p)
    if not finite(H):
        raise NoDerivative(Text("the Hessian has no value"))
    return H
