import math
from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.form_hints import slider
from thalweg.core.marks import Arrow, Dot, Mark, Polygon
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.methods.base import groups
from thalweg.methods.base.method import Method

Move = Literal["reflect", "expand", "contract outside", "contract inside", "shrink"]

# Each trial lies on the line from the worst corner through the centre c of the others: c + k(c − worst).
REACH: dict[Move, float] = {"reflect": 1, "expand": 2, "contract outside": 1 / 2, "contract inside": -1 / 2}
SHRINKAGE = 1 / 2
# Each move's name, and why it was made.
WORDS: dict[Move, tuple[Text, Text]] = {
    "reflect": (Text("reflect"), Text("Reflect: flip the worst corner through the centre of the others.")),
    "expand": (Text("expand"), Text("Expand: the reflection beat every corner, so go twice as far.")),
    "contract outside": (
        Text("contract outside"),
        Text("Contract outside: the reflection beat only the worst corner, so go half as far."),
    ),
    "contract inside": (
        Text("contract inside"),
        Text("Contract inside: the reflection beat no corner, so pull the worst one half way in."),
    ),
    "shrink": (Text("shrink"), Text("Shrink: no trial helped, so pull every corner half way to the best.")),
}


@dataclass(slots=True)
class Vertex:
    value: float
    point: Vector


Simplex = list[Vertex]
Trials = dict[Move, Vertex]
_by_value = attrgetter("value")


class NelderMead(Method):
    """Feel the way with a simplex of n + 1 corners, by flipping the worst through the others. It needs no gradient.

        x = c + k(c − worst), with c the centre of the other corners
        k = 1 reflects, 2 expands, ½ and −½ contract; if none helps, shrink by ½ towards the best

    Nelder and Mead (1965), with the rules for ties of Lagarias, Reeds, Wright and Wright (1998). The path
    follows the best corner. A corner where f has no value counts as the worst.
    """

    title = "Nelder-Mead"
    group = groups.SEARCHES
    rank = 170
    needs_gradient = False
    # The simplex has n + 1 corners of n numbers each.
    needs_matrix = True

    method: Literal["nelder_mead"] = "nelder_mead"
    size: float | None = Field(
        None,
        gt=0,
        description="The first simplex's edge along each axis. Left empty, it is a tenth of 1 + |coordinate|.",
        json_schema_extra=slider(0.01, 10, log=True),
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        edges = 0.1 * (1 + np.abs(p)) if self.size is None else np.full_like(p, self.size)
        simplex = sorted((_corner(f, point) for point in (p, *(p + np.diag(edges)))), key=_by_value)
        first_size = norm(edges)
        while not _collapsed(simplex, first_size, f.epsilon):
            move, trials = _choose(f, simplex)
            if move == "shrink":
                moved = _shrunk(f, simplex)
            else:
                moved = simplex[:-1]
                insort(moved, trials[move], key=_by_value)
            best = moved[0].point
            yield Step(best, partial(_explain, simplex, move, trials, moved), idle=best is p)
            p, simplex = best, moved
        raise Stuck(Text("the simplex has shrunk to a point"))


def _collapsed(simplex: Simplex, first_size: float, epsilon: float) -> bool:
    """Whether only rounding parts the corners. The first size sets a floor, as digits never run out at the origin."""
    best = simplex[0].point
    least = 2 * epsilon * (norm(best) + first_size)
    # The first test is only the quicker.
    return abs(simplex[-1].point.item(0) - best.item(0)) <= least and all(
        norm(corner.point - best) <= least for corner in simplex[1:]
    )


def _corner(f: Objective, point: Vector) -> Vertex:
    value = f.value(point)
    return Vertex(math.inf if math.isnan(value) else value, point)


def _centre(simplex: Simplex) -> Vector:
    total = simplex[0].point
    for corner in simplex[1:-1]:
        total = total + corner.point
    return total / (len(simplex) - 1)


def _choose(f: Objective, simplex: Simplex) -> tuple[Move, Trials]:
    """The next move, and the trials that decided it."""
    best, next_worst, worst = simplex[0].value, simplex[-2].value, simplex[-1].value
    centre = _centre(simplex)
    away = centre - simplex[-1].point
    trials: Trials = {}

    def value_after(move: Move) -> float:
        trials[move] = _corner(f, centre + (away if move == "reflect" else REACH[move] * away))
        return trials[move].value

    reflected = value_after("reflect")
    if reflected < best:
        return "expand" if value_after("expand") < reflected else "reflect", trials
    if reflected < next_worst:
        return "reflect", trials
    if reflected < worst:
        return "contract outside" if value_after("contract outside") <= reflected else "shrink", trials
    return "contract inside" if value_after("contract inside") < worst else "shrink", trials


def _shrunk(f: Objective, simplex: Simplex) -> Simplex:
    best = simplex[0]
    edges = (corner.point - best.point for corner in simplex[1:])
    return sorted((best, *(_corner(f, best.point + SHRINKAGE * edge) for edge in edges)), key=_by_value)


def _explain(simplex: Simplex, move: Move, trials: Trials, moved: Simplex) -> Explanation:
    name, summary = WORDS[move]
    worst = Term.of(r"x_{\text{worst}}", simplex[-1].point)
    centre = Equation.given("c", _centre(simplex), r"\text{centre of the others}")
    rule = [centre, Equation.given(r"f(x_{\text{best}})", simplex[0].value)]
    rule.append(Equation.given(r"f(x_{\text{worst}})", simplex[-1].value))
    marks: list[Mark] = [
        Polygon([corner.point for corner in simplex], "", "memory"),
        Polygon([corner.point for corner in moved]),
        Dot(worst.value, Text("worst")),
    ]
    for tried, corner in trials.items():
        symbol = rf"x_{{\text{{{tried.split()[0]}}}}}"
        rule.append(Equation(symbol, centre.result + Term.constant(REACH[tried]) * (centre.result - worst)))
        rule.append(Equation.given(f"f({symbol})", corner.value))
        if tried != move:
            marks.append(Dot(corner.point, Text("tried")))
    if move == "shrink":
        best = Term.of(r"x_{\text{best}}", simplex[0].point)
        rule.append(Equation(r"x_{\text{shrink}}", best + Term.constant(SHRINKAGE) * (worst - best)))
    marks.append(Arrow(worst.value, rule[-1].term.value if move == "shrink" else trials[move].point, name))
    return Explanation(summary, marks, [*rule, Equation.given("p_+", moved[0].point, r"\text{best corner}")])
