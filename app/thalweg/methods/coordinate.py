from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle
from typing import Literal

import numpy as np

from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Dot
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, tolerance
from thalweg.methods.base import groups
from thalweg.methods.base.method import Method
from thalweg.numerics.line import Line, Trial, rounding
from thalweg.numerics.line_search import guess_from, search, worked_move

# How far, as a share of the coordinate, to look either way where the slope shows no way down.
NUDGE = 1e-6


class CoordinateDescent(Method):
    """Change one coordinate at a time, to the lowest point along its axis.

        p ← p + αeᵢ, with α from an exact line search in either direction

    The axes take turns, the first one first. It is quick where the coordinates hardly interact, crawls in a
    slanted valley, and stalls in a slanted crease.
    """

    title = "Coordinate descent"
    group = groups.SEARCHES
    rank = 160

    method: Literal["coordinate"] = "coordinate"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        rests = 0
        for axis in cycle(range(len(p))):
            if (result := _search_axis(f, p, axis)) is not None:
                line, found = result
                explain = partial(_explain, f.variables[axis], axis, p, line, found)
                yield Step(found.point, explain, columns={"alpha": abs(found.point[axis] - p[axis])})
                p, rests = found.point, 0
            elif (rests := rests + 1) < len(p):
                yield Step(p, partial(_explain_rest, f.variables[axis], p), idle=True)
            else:
                raise Stuck(Text("no move along a single axis lowers f"))


def _search_axis(f: Objective, p: Vector, axis: int) -> tuple[Line, Trial] | None:
    for line in _ways_down(f, p, axis):
        with suppress(Stuck):
            return line, search("exact", line, guess_from(line, None))
    return None


def _ways_down(f: Objective, p: Vector, axis: int) -> Iterator[Line]:
    value, g = f.value_and_gradient(p)
    e = np.zeros_like(p)
    e[axis] = 1.0
    if g[axis] != 0:
        yield Line(f, p, e if g[axis] < 0 else -e)
    # On a ridge or a kink the slope can miss a way down that the values show.
    for d in (e, -e):
        nudged = p + tolerance(NUDGE, f.epsilon) * (1 + abs(p[axis])) * d
        if f.value(nudged) < value - rounding(value, f.epsilon):
            yield Line(f, nudged, d)


def _explain(name: str, axis: int, p: Vector, line: Line, found: Trial) -> Explanation:
    e = Term.of(f"e_{{{axis + 1}}}", np.abs(line.d))
    direction = Equation("d", e if line.d[axis] > 0 else -e)
    return Explanation(
        Text("Change only {name}, to the lowest point along its axis.", name=name),
        [line.probe(found.t), Arrow(p, found.point, name)],
        worked_move("exact", line.f, p, direction, abs(found.point[axis] - p[axis])),
        line.explain_trials(found.t),
    )


def _explain_rest(name: str, p: Vector) -> Explanation:
    summary = Text("Changing {name} alone cannot lower f, so go on to the next axis.", name=name)
    return Explanation(summary, [Dot(p, Text("stays"))], [Equation("p_+", Term.of("p", p))])
