from collections.abc import Iterator
from functools import partial
from typing import Literal

from thalweg.core.marks import Arrow, Mark
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.methods.base import groups
from thalweg.methods.base.conjugacy import conjugacy
from thalweg.methods.base.search_options import LineSearchMethod
from thalweg.methods.base.theory import LinearRate
from thalweg.numerics.line import Line, Trial
from thalweg.numerics.line_search import guess_from, search, worked_move


class SteepestDescent(LineSearchMethod):
    """Go against the gradient for as long as that helps, then look again.

        d = −g
        p ← p + αd, with α from a line search

    Cauchy (1847). With exact searches each step is at right angles to the one before.
    """

    title = "Steepest descent"
    group = groups.FIRST_ORDER
    rank = 20

    method: Literal["steepest"] = "steepest"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        last, constants = None, self.constants
        while True:
            line = Line(f, p, -f.gradient(p))
            found = search(self.line_search, line, guess_from(line, last), constants)
            yield Step(found.point, partial(self._explain, last, line, found), columns={"alpha": found.t})
            p, last = found.point, line

    def rate_in_theory(self, low: float, high: float) -> LinearRate | None:
        """Kantorovich's inequality."""
        exact = self.line_search == "exact"
        return LinearRate((high - low) / (high + low), "(κ − 1)/(κ + 1)", bound=1) if exact else None

    def _explain(self, last: Line | None, line: Line, found: Trial) -> Explanation:
        f, p, d = line.f, line.p, line.d
        marks: list[Mark] = [line.probe(found.t), Arrow(p, found.point, "−αg")]
        if last is not None:
            marks += [Arrow(last.p, p, "d", "memory"), conjugacy(f.multiplier(p), last.d, d, f.epsilon)]
        direction = Equation("d" if last is None else "d_+", -Term.of("g", -d))
        return Explanation(
            Text("Head straight downhill, and forget the way that you came."),
            marks,
            worked_move(self.line_search, f, p, direction, found.t),
            line.explain_trials(found.t),
        )
