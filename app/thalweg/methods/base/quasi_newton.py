"""What BFGS and L-BFGS share: an estimate of the curvature, its guards and its explanation."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from functools import partial

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Mark, Quadratic, Readout
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.search_options import LineSearchMethod, LineSearchName
from thalweg.numerics.line import Constants, Line, Trial
from thalweg.numerics.line_search import SearchName, guess_from, search, worked_move


class Estimate(ABC):
    """B, a stand-in for H, and its inverse W. It never changes, so that an old step can still explain itself."""

    # sᵀy / yᵀy for the newest pair, and whether nothing has been learnt yet, so that W is `scale`·I.
    scale: float
    fresh: bool

    @abstractmethod
    def restarted(self) -> Estimate:
        """A fresh estimate with this one's scale."""

    @abstractmethod
    def solve(self, g: Vector) -> Vector:
        """Wg."""

    @abstractmethod
    def multiply(self, d: Vector) -> Vector:
        """Bd, for pictures."""

    @abstractmethod
    def updated(self, s: Vector, y: Vector, curvature: float) -> Estimate:
        """The estimate that has learnt Bs = y, where `curvature` = sᵀy > 0."""

    @abstractmethod
    def worked_direction(self, g: Term) -> list[Equation]:
        """The last line defines d."""

    @abstractmethod
    def worked_update(self, s: Term, y: Term) -> list[Equation]:
        """The last line is what was learnt."""


class QuasiNewton(LineSearchMethod):
    line_search: LineSearchName = "wolfe"


def search_unless_spoilt(kind: SearchName, constants: Constants, line: Line, estimate: Estimate) -> Trial | None:
    """None where the search fails and the estimate may be to blame, as rounding or a kink can spoil it."""
    try:
        return search(kind, line, guess_from(line, None) if estimate.fresh else 1.0, constants)
    except Stuck:
        if estimate.fresh:
            raise
        return None


def curves_upwards(curvature: float) -> bool:
    """Whether sᵀy > 0, without which an update would leave no bowl, and 1/sᵀy has a value."""
    return 1e-300 < curvature < math.inf


def scale_of(y: Vector, curvature: float) -> float:
    """sᵀy / yᵀy, also where yᵀy would overflow."""
    size = norm(y)
    return curvature / size / size


def explain_step(
    kind: SearchName, line: Line, found: Trial, new_g: Vector, estimate: Estimate, learnt: Estimate
) -> Explanation:
    p, g, point = line.p, line.g, found.point
    *before, direction = estimate.worked_direction(Term.of("g", g))
    marks: list[Mark] = [Quadratic(p, g, estimate.multiply, Text("estimated model")), line.probe(found.t)]
    marks.append(Arrow(p, point, "αd"))
    if estimate.fresh:
        summary = Text("With no curvature learnt, the model is round and points straight downhill.")
    else:
        summary = Text("Head for the bottom of a model whose curvature was learnt from earlier gradients.")
    rule = [*before, *worked_move(kind, line.f, p, direction, found.t)]
    update = partial(_explain_update, p, point, g, new_g, estimate, learnt)
    return Explanation(summary, marks, rule, [*line.explain_trials(found.t), update])


def _explain_update(
    p: Vector, point: Vector, g: Vector, new_g: Vector, estimate: Estimate, learnt: Estimate
) -> Explanation:
    s = Equation("s", Term.of("p_+", point) - Term.of("p", p))
    y = Equation("y", Term.of("g_+", new_g) - Term.of("g", g))
    marks: list[Mark] = [Quadratic(point, new_g, learnt.multiply, Text("updated model")), Arrow(p, point, "s")]
    if learnt is estimate:
        summary = Text("f did not curve upwards along this step, so the estimate stays as it was.")
        return Explanation(summary, [*marks, Readout(s.result.dot(y.result), Text("not positive"))], [s, y])
    rule = estimate.worked_update(s.result, y.result)
    summary = Text("Correct the estimate, so that it explains how the gradient changed along this step.")
    return Explanation(summary, [*marks, Readout(rule[-1].result)], [s, y, *rule])
