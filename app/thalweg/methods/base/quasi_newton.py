"""The loop of every method that learns the curvature from how the gradient changes."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Mark, Quadratic, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, norm
from thalweg.methods.base.method import Method
from thalweg.numerics.line import Line, Trial
from thalweg.numerics.line_search import guess_from, search, worked_move

WOLFE_FLATNESS = 0.9


class Estimate(ABC):
    """B, a stand-in for H, and its inverse W. It never changes, so that an old step can still explain itself."""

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


class QuasiNewton(Method):
    line_search: Literal["exact", "wolfe"] = Field("wolfe", description="How the length of each step is found.")

    @abstractmethod
    def round_estimate(self, dimension: int, scale: float) -> Estimate:
        """W = `scale`·I."""

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        g, scale = f.gradient(p), 1.0
        estimate = fresh = self.round_estimate(len(p), scale)
        while True:
            line = Line(f, p, -estimate.solve(g))
            guess = guess_from(line, None) if estimate is fresh else 1.0
            try:
                found = search(self.line_search, line, guess, WOLFE_FLATNESS)
            except Stuck:
                if estimate is fresh:
                    raise
                # Rounding or a kink can spoil the estimate. Its scale is all that is worth keeping.
                estimate = fresh = self.round_estimate(len(p), scale)
                continue
            new_g = f.gradient(found.point)
            s, y = found.point - p, new_g - g
            learnt = estimate
            # Without upward curvature along s the update would leave no bowl.
            if 1e-300 < (curvature := dot(s, y)) < math.inf:
                change = norm(y)
                learnt, scale = estimate.updated(s, y, curvature), curvature / change / change
            yield Step(found.point, partial(self._explain, line, found, g, new_g, estimate, learnt, estimate is fresh))
            p, g, estimate = found.point, new_g, learnt

    def _explain(
        self, line: Line, found: Trial, g: Vector, new_g: Vector, estimate: Estimate, learnt: Estimate, fresh: bool
    ) -> Explanation:
        p, point = line.p, found.point
        *before, direction = estimate.worked_direction(Term.of("g", g))
        marks: list[Mark] = [Quadratic(p, g, estimate.multiply, Text("estimated model")), line.probe(found.t)]
        marks.append(Arrow(p, point, "αd"))
        if fresh:
            summary = Text("With no curvature learnt, the model is round and points straight downhill.")
        else:
            summary = Text("Head for the bottom of a model whose curvature was learnt from earlier gradients.")
        rule = [*before, *worked_move(self.line_search, p, direction, found.t)]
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
