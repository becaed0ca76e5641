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
from thalweg.core.text import Text, rounded
from thalweg.core.vector import Vector, tolerance
from thalweg.methods.base import groups
from thalweg.methods.base.method import Method
from thalweg.numerics.line import Line, Trial, rounding
from thalweg.numerics.line_search import guess_from, search, worked_move

# How far, as a share of the coordinate, to look either way where the slope shows no way down.
NUDGE = 1e-6
# A search that ends on more than this share of its first slope has ended beside a kink.
KINKED = 1e-6


class CoordinateDescent(Method):
    """Change one coordinate at a time, to the lowest point along its axis.

        p ← p + αeᵢ, with α from an exact line search in either direction

    The axes take turns, the first one first. It is quick where the coordinates hardly interact, crawls in a
    slanted valley, and stalls in a slanted crease. It lands exactly on a kink, so it finds the zeros of a lasso.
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
            return line, _onto_kink(line, search("exact", line, guess_from(line, None)), axis)
    return None


def _onto_kink(line: Line, found: Trial, axis: int) -> Trial:
    """The search only brackets a kink to the last digits. A kink that was typed is the roundest number in there."""
    x = found.point.item(axis)
    width = 16 * line.epsilon * max(abs(x), abs(line.p[axis]))
    if not (abs(found.slope) > -KINKED * line.start.slope or (line.f.regulariser and abs(x) <= width)):
        return found
    point = found.point.copy()
    point[axis] = next((each for each in (0.0, *map(partial(rounded, x), range(1, 14))) if abs(each - x) <= width), x)
    value = line.f.value(point)
    blur = rounding(value, line.epsilon) + width * abs(found.slope)
    return Trial(found.t, point, value, found.slope) if value <= found.value + blur else found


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
