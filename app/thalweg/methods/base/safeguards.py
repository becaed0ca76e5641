"""What Newton's method and its relatives do about a model that cannot be trusted."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Dot, Mark, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text, number
from thalweg.core.vector import Vector, dot, lost_in_rounding, norm, same, tolerance
from thalweg.methods.base.quadratic_model import HessianModel, QuadraticModel, Solution
from thalweg.methods.base.search_options import SafeguardName
from thalweg.numerics.gain_ratio import actual_fall, gain_ratio, worked_gain_ratio
from thalweg.numerics.line import USUAL, Constants, Line, Trial, rounding
from thalweg.numerics.line_search import search, worked_move

M = TypeVar("M", bound=QuadraticModel, contravariant=True)
NO_DAMPING_HELPS = Text("no amount of damping gave a lower point")

FIRST_DAMPING = 1e-3
# Martens (2010), "Deep learning via Hessian-free optimization".
DAMPING_FACTOR = 3 / 2
MOST_LOWERINGS = 60
# A share of f that stands clear of its rounding, even where f is a difference of large terms.
VISIBLE_FALL = 1e-6


class Safeguard(ABC, Generic[M]):
    def __init__(self, f: Objective, constants: Constants = USUAL) -> None:
        self.f, self.constants = f, constants

    @abstractmethod
    def solve(self, model: M) -> Solution:
        """The step s that is worth trying."""

    @abstractmethod
    def move(self, model: M, solution: Solution) -> Generator[Step, None, Vector]:
        """Yield a step for each trial that is rejected and one for the move. Return the new point."""


class Unguarded(Safeguard[QuadraticModel]):
    """Take the textbook step, uphill or not."""

    def solve(self, model: QuadraticModel) -> Solution:
        return model.stationary()

    def move(self, model: QuadraticModel, solution: Solution) -> Generator[Step, None, Vector]:
        point = model.p + solution.s
        yield Step(point, partial(_explain_textbook, model.p, solution), inner_steps=solution.inner_steps)
        return point


class Backtracking(Safeguard[QuadraticModel]):
    """Make sure that s descends, and search along it."""

    def solve(self, model: QuadraticModel) -> Solution:
        return model.descending()

    def move(self, model: QuadraticModel, solution: Solution) -> Generator[Step, None, Vector]:
        line = Line(self.f, model.p, solution.s)
        found = search("wolfe" if self.constants.c2 else "backtracking", line, constants=self.constants)
        explain = partial(_explain_searched, solution, line, found)
        yield Step(found.point, explain, inner_steps=solution.inner_steps, columns={"alpha": found.t})
        return found.point


class Damping(Safeguard[M]):
    """Add to the curvature, reject a step that raises f, and let each outcome set how much is added next."""

    summary: Text
    # f at the model's point, and how uncertain that is beyond its last digit. `solve` sets them.
    value = math.nan
    noise = 0.0

    @abstractmethod
    def adjust(self, rho: float) -> None:
        """Learn from ρ, the last trial's actual fall over its predicted one."""

    def move(self, model: M, solution: Solution) -> Generator[Step, None, Vector]:
        p = model.p
        while not same(trial := p + solution.s, p):
            fall = actual_fall(self.f, self.value, model.g, solution.s, trial, self.noise)
            rejected, rho = fall < 0, gain_ratio(fall, solution.predicted)
            explain = partial(_explain_damped, self.summary, p, solution, fall)
            columns = {"damping": solution.damping, "rho": rho}
            yield Step(p if rejected else trial, explain, rejected, solution.inner_steps, columns=columns)
            self.adjust(rho)
            if not rejected:
                return trial
            solution = self.solve(model)
        raise Stuck(NO_DAMPING_HELPS)


class UniformDamping(Damping[HessianModel]):
    """H + λI, with λ changed by a fixed factor."""

    summary = Text("Step to the bottom of the model, with λ added to its curvature.")
    damping = 0.0  # Until the first model sets it.
    may_lower = True

    def solve(self, model: HessianModel) -> Solution:
        before, self.value = self.value, self.f.value(model.p)
        self.may_lower = self.may_lower or self.value < before - rounding(before, self.f.epsilon)
        solution = _bowl_step(model, self.damping or FIRST_DAMPING * model.curvature_scale())
        if self.may_lower and lost_in_rounding(solution.s, model.p, self.f.epsilon):
            # Once at each point: if the longer step is rejected too, the fault is not λ's.
            visible = tolerance(VISIBLE_FALL, self.f.epsilon) * abs(self.value)
            solution, self.may_lower = _visible_step(model, visible, solution), False
        self.damping = solution.damping
        return solution

    def adjust(self, rho: float) -> None:
        if rho < 1 / 4:
            self.damping *= DAMPING_FACTOR
        elif rho > 3 / 4:
            self.damping = max(self.damping / DAMPING_FACTOR, 1e-300)


class DampedSearch(UniformDamping):
    """Martens's way: a damped step that is too long is shortened, so that its products are not wasted."""

    # Whether a model has curved down. A smaller λ would then only have to be doubled again.
    has_bent = False

    def solve(self, model: HessianModel) -> Solution:
        # At a kink, as of ReLU, ρ is poor however short the step, and λ would grow until the run stood still.
        # So λ alone never makes a step shorter than p: the search sees to that.
        if not self.has_bent:
            self.damping = min(self.damping, norm(model.g) / (1 + norm(model.p)))
        asked, solution = self.damping, super().solve(model)
        self.has_bent |= solution.damping > asked > 0
        return solution

    def move(self, model: HessianModel, solution: Solution) -> Generator[Step, None, Vector]:
        line = Line(self.f, model.p, solution.s)
        found = search("wolfe" if self.constants.c2 else "backtracking", line, constants=self.constants)
        whole = dict(line.trials).get(1.0)
        if whole is None or not abs(fall := self.value - whole) > line.rounding:
            trial = found.point if found.t == 1 else model.p + solution.s
            fall = actual_fall(self.f, self.value, model.g, solution.s, trial)
        self.adjust(rho := gain_ratio(fall, solution.predicted))
        columns = {"alpha": found.t, "damping": solution.damping, "rho": rho}
        explain = partial(_explain_damped_search, solution, line, found, fall)
        yield Step(found.point, explain, inner_steps=solution.inner_steps, columns=columns)
        return found.point


UNDAMPED: dict[SafeguardName, type[Safeguard[QuadraticModel]]] = {"none": Unguarded, "line_search": Backtracking}
SAFEGUARDS: dict[SafeguardName, type[Safeguard[HessianModel]]] = {**UNDAMPED, "damping": UniformDamping}


def _bowl_step(model: HessianModel, damping: float) -> Solution:
    """Double λ until the model has a bottom."""
    while 0 < damping < math.inf:
        if (solution := model.damped(damping)) is not None:
            return solution
        damping *= 2
    raise Stuck(NO_DAMPING_HELPS)


def _visible_step(model: HessianModel, visible: float, solution: Solution) -> Solution:
    """Lower λ until the step promises a fall above `visible`, which f can show.

    A λ that suits the stiffest direction can make the step along a soft one vanish in rounding.
    """
    lowered, promise = solution.damping, -dot(model.g, solution.s)
    for _ in range(MOST_LOWERINGS):
        lowered /= 10
        if (found := model.damped(lowered)) is None:
            break
        # A λ that changes nothing is not worth having: it would take many rejections to raise it again.
        if (fall := -dot(model.g, found.s)) > 2 * promise:
            solution, promise = found, fall
            if promise > visible:
                break
    return solution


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
        if found.t < 1 == line.trials[0][0] and line.c2 is None and (1 / found.t).is_integer():
            share = number(1 / found.t, 6)
            summary = Text("{solve} That is too far for f, so take 1/{share} of it.", solve=summary, share=share)
        else:
            summary = Text("{solve} The search takes {share} times that step.", solve=summary, share=number(found.t, 3))
        marks.append(Readout(Term.of(r"\alpha", found.t)))
    rule = [
        *solve.rule[:-1],
        *worked_move("wolfe" if line.c2 else "backtracking", line.f, line.p, solve.rule[-1], found.t),
    ]
    return Explanation(summary, marks, rule, [*solve.inner, *line.explain_trials(found.t)])


def _explain_damped_search(solution: Solution, line: Line, found: Trial, fall: float) -> Explanation:
    searched = _explain_searched(solution, line, found)
    damping, rho = Equation.given(r"\lambda", solution.damping), worked_gain_ratio(fall, solution.predicted)
    marks = [*searched.marks, Readout(damping.result), Readout(rho.result)]
    return replace(searched, marks=marks, rule=[damping, rho, *searched.rule])


def _explain_damped(damped: Text, p: Vector, solution: Solution, fall: float) -> Explanation:
    summary = damped if solution.damping else None
    if fall < 0:
        summary = Text("The damped step does not lower f, so stay here and raise λ.")
    return explain_trial(p, solution, Equation.given(r"\lambda", solution.damping), fall, fall < 0, summary)


def explain_trial(
    p: Vector, solution: Solution, setting: Equation, fall: float, rejected: bool, summary: Text | None
) -> Explanation:
    """A step that was tried with this λ or Δ as its `setting`. With no `summary`, the solver's is used."""
    solve, here, trial = solution.explain(), Term.of("p", p), p + solution.s
    rho = worked_gain_ratio(fall, solution.predicted)
    marks: list[Mark] = [*solve.marks, Readout(setting.result), Readout(rho.result)]
    marks += [Arrow(p, trial, "s", "aside"), Dot(trial, Text("rejected"))] if rejected else [Arrow(p, trial, "s")]
    move = Equation("p_+", here if rejected else here + solve.rule[-1].result)
    return Explanation(summary or solve.summary, marks, [setting, *solve.rule, rho, move], solve.inner)
