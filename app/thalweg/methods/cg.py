import math
from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.marks import Arrow, Mark, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, extreme, norm
from thalweg.methods.base.conjugacy import conjugacy
from thalweg.methods.base.method import Method
from thalweg.numerics.line import Line, Trial
from thalweg.numerics.line_search import guess_from, search, worked_move

WOLFE_FLATNESS = 0.1


class ConjugateGradient(Method):
    """Bend each new direction towards the last, so that it does not undo what the last one gained.

        d₊ = −g₊ + βd
        p ← p + αd₊, with α from a line search

    Fletcher and Reeves (1964), Polak and Ribière (1969), Hestenes and Stiefel (1952), Daniel (1967).
    On a quadratic all four β are linear CG. It restarts with −g₊ only when d₊ does not descend.
    """

    title = "Conjugate gradients"
    rank = 40

    method: Literal["cg"] = "cg"
    beta: Literal["polak_ribiere", "fletcher_reeves", "hestenes_stiefel", "daniel"] = Field(
        "polak_ribiere", description="The formula for β, the share of the last direction that is kept."
    )
    line_search: Literal["exact", "wolfe"] = Field("exact", description="How the length of each step is found.")

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        g = f.gradient(p)
        line = Line(f, p, -g)
        found = search(self.line_search, line, guess_from(line, None), WOLFE_FLATNESS)
        yield Step(found.point, partial(self._explain_first, line, found))
        while True:
            p, last, old_g = found.point, line, g
            g = f.gradient(p)
            beta = self._beta(f, p, old_g, g, last.d)
            line = Line(f, p, beta * last.d - g)
            if restart := not _descends(line, g):
                line = Line(f, p, -g)
            guess = guess_from(line, found.t * last.start.slope)
            found = search(self.line_search, line, guess, WOLFE_FLATNESS)
            yield Step(found.point, partial(self._explain, last, line, found, old_g, g, None if restart else beta))

    def _beta(self, f: Objective, p: Vector, old_g: Vector, g: Vector, d: Vector) -> float:
        size = norm(old_g)
        if extreme(size):
            # β is the same at any scale, but its parts overflow long before f does.
            old_g, g, d = old_g / size, g / size, d / size
        match self.beta:
            case "polak_ribiere":
                over, under = max(0.0, dot(g, g - old_g)), dot(old_g, old_g)
            case "fletcher_reeves":
                over, under = dot(g, g), dot(old_g, old_g)
            case "hestenes_stiefel":
                y = g - old_g
                over, under = dot(g, y), dot(d, y)
            case "daniel":
                Hd = f.product(p, d)
                over, under = dot(g, Hd), dot(d, Hd)
        return over / under if under else math.nan

    def _worked_beta(self, old_g: Term, g: Term, d: Term, Hd: Term) -> list[Equation]:
        change = Equation("y", g - old_g)
        y = change.result
        match self.beta:
            case "polak_ribiere":
                return [change, Equation(r"\beta", (g.dot(y) / old_g.dot(old_g)).at_least(0))]
            case "fletcher_reeves":
                return [Equation(r"\beta", g.dot(g) / old_g.dot(old_g))]
            case "hestenes_stiefel":
                return [change, Equation(r"\beta", g.dot(y) / d.dot(y))]
            case "daniel":
                return [Equation(r"\beta", g.dot(Hd) / d.dot(Hd))]

    def _explain_first(self, line: Line, found: Trial) -> Explanation:
        return Explanation(
            Text("The first direction is straight downhill, as in steepest descent."),
            [line.probe(found.t), Arrow(line.p, found.point, "d = −g")],
            worked_move(self.line_search, line.p, Equation("d", -Term.of("g", -line.d)), found.t),
            line.explain_trials(found.t),
        )

    def _explain(
        self, last: Line, line: Line, found: Trial, old_g: Vector, g: Vector, kept: float | None
    ) -> Explanation:
        f, p = line.f, line.p
        Hd = f.product(p, last.d)
        gradient, d = Term.of("g", g), Term.of("d", last.d)
        rule = self._worked_beta(Term.of("g_-", old_g), gradient, d, Term.of(r"H \, d", Hd))
        if kept is not None and not math.isclose(rule[-1].term.value, kept):
            rule = [Equation.given(r"\beta", kept)]  # Its parts overflow, so only β itself can be shown.
        beta = rule[-1].result
        # All three arrows are scaled by α, so that they meet at the next point.
        bend = p - found.t * g
        marks: list[Mark] = [line.probe(found.t), Arrow(last.p, p, "d", "memory")]
        if kept is None:
            summary = Text("The bent direction would climb, so start again straight downhill.")
            direction = Equation("d_+", -gradient)
            marks += [Arrow(p, found.point, "d₊ = −g")]
        else:
            summary = Text("Add β of the last direction to −g, so that the last step is not undone.")
            direction = Equation("d_+", -gradient + beta * d)
            marks += [Arrow(p, bend, "−g", "gradient"), Arrow(bend, found.point, "βd", "memory")]
            marks += [Arrow(p, found.point, "d₊"), Readout(beta)]
        marks.append(conjugacy(last.d, Hd, line.d, f.product(p, line.d)))
        rule += worked_move(self.line_search, p, direction, found.t)
        return Explanation(summary, marks, rule, line.explain_trials(found.t))


def _descends(line: Line, g: Vector) -> bool:
    """Whether gᵀd < 0. That overflows or underflows long before f does, and is then asked of d's unit vector."""
    return -math.inf < line.start.slope < 0 or -math.inf < dot(g, line.d / (norm(line.d) or 1.0)) < 0
