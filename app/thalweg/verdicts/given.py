"""The verdict on given points: where they leave the path of a method, and what their last point is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Readout
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text, number, step_count
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.given_points import GivenPoints
from thalweg.methods.base.method import explanation_of
from thalweg.verdicts import verdict
from thalweg.verdicts.judge import Judge
from thalweg.verdicts.verdict import POINTS, Verdict

# Two right programs differ by rounding, which builds up to this share of a coordinate and of how far it has come.
DRIFT = 1e-8
SHOWN_COORDINATES = 4


@dataclass
class Reference:
    """A method's run, which is followed for as long as the given points agree with it."""

    name: str
    steps: Iterator[Step]
    start: Vector | None = None
    rows: int = 0
    # Its point in the first row that differs, and how far off the given one is.
    expected: Vector | None = None
    distance: float = 0.0
    lacks_start: bool = False

    def follow(self, p: Vector, rounding: Vector) -> None:
        for step in self.steps:
            start = self.start = step.point if self.start is None else self.start
            if self._matches(p, step.point, start, rounding):
                self.rows += 1
                return
            if not self.rows and not self.lacks_start:
                # SciPy's callbacks leave out the start.
                first = next(self.steps, step)
                if self._matches(p, first.point, start, rounding):
                    self.rows, self.lacks_start = 1, True
                    return
            # Many programs print no row for a trial that is rejected.
            if step.passing or not step.idle:
                self.expected, self.distance, self.steps = step.point, norm(p - step.point), iter(())
                return

    @staticmethod
    def _matches(p: Vector, q: Vector, start: Vector, rounding: Vector) -> bool:
        drift = DRIFT * (np.abs(q) + np.abs(q - start)) + 1e-15 * norm(q)
        return bool(np.isfinite(q).all() and (np.abs(p - q) <= rounding + drift).all())


class GivenJudge:
    """Every point is drawn, wherever it lies, so only the last one is judged."""

    def __init__(self, judge: Judge, given: GivenPoints, references: list[Reference]) -> None:
        self._given, self._references, self._row = given, references, -1
        self._judge = judge

    def observe(self, p: Vector, value: float, g: Vector, gradient_norm: float, step: Step) -> Verdict | None:
        row = self._row = self._row + 1
        for reference in self._references:
            reference.follow(p, self._given.rounding[row])
        best = self._best()
        if row and best and best.rows == row and best.expected is not None:
            step.explain = partial(_explain_departure, replace(step), best.name, best.expected)
        is_last = row == len(self._given.points) - 1
        judged = self._judge.observe(p, value, g, gradient_norm, step) if row == 0 or is_last else None
        if not is_last:
            return None
        judged = judged or self._judge.cut_short(verdict.out_of_steps(row))
        steps = step_count(row)
        if judged.kind in POINTS:
            return self._told(judged, Text("Ends on {point} after {steps}.", point=POINTS[judged.kind], steps=steps))
        if judged.kind == "infeasible":
            return self._told(judged, Text("Ends outside the constraints after {steps}.", steps=steps))
        if not np.isfinite(value):
            return self._told(Verdict("undefined", ""), Text("Ends where f has no value, after {steps}.", steps=steps))
        ending = Text("Ends after {steps}, where ‖g‖ = {norm}.", steps=steps, norm=number(gradient_norm, 3))
        return self._told(Verdict("limit", ""), ending)

    def cut_short(self, ending: Verdict) -> Verdict:
        counts = {"shown": f"{self._row + 1:,}", "count": f"{len(self._given.points):,}"}
        return self._told(ending, Text("The limit on steps or time leaves {shown} of the {count} points.", **counts))

    def stuck(self, cause: Stuck) -> Verdict:
        return verdict.stalled(self._row, cause.reason)

    def _best(self) -> Reference | None:
        return max(self._references, key=lambda each: (each.rows, -each.distance), default=None)

    def _told(self, judged: Verdict, ending: Text) -> Verdict:
        sentences = [*self._comparison(), ending, Text("The cost is not known."), *self._given.notes]
        message = reduce(lambda first, second: Text("{first} {second}", first=first, second=second), sentences)
        return replace(judged, message=message)

    def _comparison(self) -> list[Text]:
        if (best := self._best()) is None:
            return []
        shift = [Text("The start is left out, so row 0 is compared with step 1.")] * best.lacks_start
        if best.expected is None:
            if best.rows <= self._row:
                return [
                    Text(
                        "Agrees with {method} up to row {row}, where that run ends.",
                        method=best.name,
                        row=best.rows - 1,
                    ),
                    *shift,
                ]
            return [Text("Agrees with {method} in every row, to the digits given.", method=best.name), *shift]
        p, expected = self._given.points[best.rows], best.expected
        digits = next((count for count in range(4, 17) if _written(p, count) != _written(expected, count)), 4)
        departure = Text(
            "Departs from {method} in row {row}, by {distance}: {point} in place of {expected}.",
            method=best.name,
            row=best.rows,
            distance=number(best.distance, 3),
            point=_written(p, digits),
            expected=_written(expected, digits),
        )
        return [departure, *shift]


def _written(p: Vector, digits: int) -> str:
    shown = [number(x, digits) for x in p[:SHOWN_COORDINATES]] + ["…"] * (len(p) > SHOWN_COORDINATES)
    return f"({', '.join(shown)})"


def _explain_departure(step: Step, name: str, expected: Vector) -> Explanation:
    given, point = explanation_of(step), Equation.given("q", expected)
    distance = Equation(r"\delta", (Term.of("p_+", step.point) - point.result).norm())
    marks = [*given.marks, Arrow(step.point, expected, "q", "aside"), Readout(distance.result)]
    summary = Text("Here the given points first depart from {method}, which steps to q.", method=name)
    return Explanation(summary, marks, [*given.rule, point, distance])
