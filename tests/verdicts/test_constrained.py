import re
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import thalweg
from known_answers import numbers_in
from thalweg.core.errors import Stuck
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.methods.gd import GradientDescent
from thalweg.problems.formula import FormulaProblem
from thalweg.runs.driver import Driver
from thalweg.verdicts.constrained.judge import ConstrainedJudge

# A formula, its constraints, a point, the verdict on a run that ends there, and the multipliers.
POINTS = [
    ("(x-3)^2+y^2", ["x^2+y^2 <= 1"], (1, 0), "minimum", [2]),
    ("(x-1)^2+(y+0.5)^2", ["x^2+y^2 <= 4"], (1, -0.5), "minimum", [0]),
    ("x+y", ["x^2+y^2 = 2"], (-1, -1), "minimum", [0.5]),
    ("x+y", ["x^2+y^2 = 2"], (1, 1), "maximum", [-0.5]),
    ("x+y", ["x^2+y^2 <= 2"], (1, 1), "maximum", [-0.5]),
    ("x+y", ["x^2+y^2 >= 2"], (1, 1), "saddle", [0.5]),
    ("-x-2.5y", ["x+y <= 4", "x+3y <= 6", "x >= 0"], (3, 1), "minimum", [0.25, 0.75, 0]),
    ("-x-2.5y", ["x+y <= 4", "x+3y <= 6", "x >= 0"], (0, 2), "stalled", None),
    ("-x-y", ["x+y <= 4"], (3, 1), "flat", [1]),
    ("x^2+y^2", ["x^2+y^2 = 25"], (3, 4), "flat", [-1]),
    ("2y-x^2", ["y >= 0"], (0, 0), "saddle", [2]),
    ("y+x^3", ["y >= 0"], (0, 0), "flat", [1]),
    # Only the curvature of the edge makes these what they are.
    ("y-x^2", ["y >= 2x^2"], (0, 0), "minimum", [1]),
    ("y+x^2", ["y >= -2x^2"], (0, 0), "saddle", [1]),
    # Edges that are touched but do not push.
    ("(x-1)^2+y^2", ["x <= 1"], (1, 0), "minimum", [0]),
    ("-x^2-y^2", ["x >= 0"], (0, 0), "maximum", [0]),
    ("x^2+y^2+3x*y", ["x >= 0", "y >= 0"], (0, 0), "minimum", [0, 0]),
    ("x^2+y^2-3x*y", ["x >= 0", "y >= 0"], (0, 0), "saddle", [0, 0]),
    ("y-x^2", ["x >= 0", "y >= 0"], (0, 0), "saddle", [0, 1]),
    # More edges than the point needs.
    ("x+2y", ["x >= 0", "y >= 0", "x+y >= 0"], (0, 0), "minimum", None),
    ("-x-0.1y^2", ["x <= 1", "x^2+y^2 <= 1"], (1, 0), "minimum", [0, 0.5]),
    ("y-3x", ["x*(2x+3y-1) <= 0", "x >= 0", "y >= 0"], (-1e-30, 0.04), "stalled", None),
    # Cusps, and edges that touch and part again.
    ("(x-2)^2+y^2", ["y <= (1-x)^3", "y >= 0"], (1, 0), "minimum", [None, None]),
    ("(x-2)^2+y^2", ["y <= (1-x)^2", "y >= 0"], (1, 0), "stalled", None),
    # Kinks.
    ("(x-3)^2+(y-0.5)^2", ["abs(x)+abs(y) <= 1"], (1, 0), "minimum", [None]),
    ("(x-3)^2+(y-3)^2", ["abs(x)+abs(y) <= 1"], (1, 0), "stalled", None),
    ("abs(x)+y", ["y >= 1"], (0, 1), "minimum", [None]),
    ("x-2abs(x)+y^2", ["x >= 0"], (0, 0), "stalled", None),
    ("y-abs(x)+x^2", ["y >= 0"], (0, 0), "stalled", None),
    # Wrong points.
    ("(x-3)^2+y^2", ["x^2+y^2 <= 1"], (0.8, 0.6), "stalled", None),
    ("(x-3)^2+y^2", ["x^2+y^2 <= 1"], (0.999, 0), "stalled", None),
    ("(x-3)^2+y^2", ["x^2+y^2 <= 1"], (1.001, 0), "infeasible", None),
    ("(x-3)^2+y^2", ["x^2+y^2 <= 1"], (3, 0), "infeasible", None),
    ("-x-y", ["x-y <= 1", "x >= 0", "y >= 0"], (1, 0), "diverged", None),
]


class Approach:
    """Closes in on a point by a factor a step, or with a factor of 0 jumps there, and then has no more steps."""

    def __init__(self, end, factor):
        self.end, self.factor = end, factor

    def settled(self, *_):
        return self

    def steps(self, f, p):
        for k in count(1):
            yield Step(self.end + (p - self.end) * self.factor**k)
            if self.factor**k < 1e-13:
                raise Stuck(Text("it is done"))


def verdict_on(formula, constraints, start, end, factor):
    f = FormulaProblem(formula=formula, constraints=constraints).objective()
    start, end = np.array(start, float), np.array(end, float)
    return Driver(f, Approach(end, factor), start, ConstrainedJudge(f, f.constraints, start), 200).finish().verdict


@pytest.mark.parametrize("factor", [0, 0.2])
@pytest.mark.parametrize(("formula", "constraints", "point", "kind", "multipliers"), POINTS)
def test_a_point_gets_its_kind_multipliers_and_digits(formula, constraints, point, kind, multipliers, factor):
    verdict = verdict_on(formula, constraints, np.add(point, (-0.4, 0.3)), point, factor)
    if multipliers == [None, None] and not factor:
        assert verdict.kind in (kind, "stalled")
        return
    assert verdict.kind == kind, verdict.message
    assert len(verdict.multipliers) == len(constraints)
    if multipliers:
        assert verdict.multipliers == pytest.approx(multipliers, abs=1e-9)
        assert numbers_in(verdict.message)[:2] == list(point), verdict.message


SMOOTH = [case for case in POINTS if "abs" not in str(case) and "(1-x)" not in str(case)]


@settings(max_examples=120, deadline=None, derandomize=True)
@given(seed=st.integers(min_value=0))
def test_units_origin_and_repeats_change_no_verdict(seed):
    random = np.random.default_rng(seed)
    formula, constraints, point, kind, _ = SMOOTH[random.integers(len(SMOOTH))]
    scales, height = 10 ** random.uniform(-8, 8, 2), 10 ** random.uniform(-12, 12)
    shifts = scales * random.uniform(-100, 100, 2) * random.integers(2)
    new = {
        name: f"(({name}-({shift!r}))/{scale!r})"
        for name, shift, scale in zip("xy", shifts.tolist(), scales.tolist(), strict=True)
    }

    def moved(text, factor):
        return f"{factor!r}*({re.sub('[xy]', lambda name: new[name[0]], text)})"

    repeated = [*constraints, *random.choice(constraints, random.integers(3))]
    sides = [(*re.split(" ([<>]?=) ", each), 10 ** random.uniform(-10, 10)) for each in repeated]
    scaled = [f"{moved(left, factor)} {sign} {moved(right, factor)}" for left, sign, right, factor in sides]
    start, end = (shifts + scales * each for each in (np.add(point, random.uniform(0.2, 0.5, 2) * (-1, 1)), point))
    verdict = verdict_on(
        moved(f"{formula} + {random.integers(100)}", height), scaled, start, end, random.choice([0, 0.2])
    )
    assert verdict.kind == kind, (formula, constraints, verdict.message)


def test_a_coordinate_that_f_is_level_along_takes_its_length_from_the_constraints():
    assert verdict_on("2x*y-2y-3x+x^2", ["x = 1", "x+y <= 0"], (0, -1), (1, -1), 0).kind == "flat"


def run(formula, start, method, **options):
    return thalweg.run(formula, start, [method], **options).runs[0]


def test_a_method_that_ignores_the_constraints_runs_as_it_would_without_them():
    free, bound = (run(f"(x-3)^2+2y^2{rest}", [0, 1], "gd") for rest in ("", " s.t. x <= 1, y <= 5"))
    assert np.array_equal(free.points, bound.points)
    assert (free.verdict.kind, bound.verdict.kind) == ("minimum", "infeasible")
    assert re.fullmatch(r"Gradient descent ignored the constraints\. .* violates x ≤ 1\.", bound.verdict.message)


@pytest.mark.parametrize(
    ("programme", "kind"),
    [
        ("(x-3)^2+2y^2 s.t. x <= 4", "minimum"),
        ("(x-3)^2+2y^2 s.t. x >= 3", "minimum"),
        ("x+y^2 s.t. x >= -1", "infeasible"),
        ("0.001x+y^2 s.t. x >= -1e6", "limit"),
    ],
)
def test_where_it_ends_is_held_to_the_constraints(programme, kind):
    verdict = run(programme, [0, 1], GradientDescent(rate=0.1)).verdict
    assert verdict.kind == kind, verdict.message
    assert "ignored the constraints" in verdict.message


def test_a_users_method_reads_the_constraints_and_is_judged_by_them(own_code):
    class BackToTheEdge(thalweg.Method):
        def steps(self, f, p):
            while True:
                p = p - 0.1 * f.gradient(p)
                (c,), (normal,) = f.constraints.value(p), f.constraints.jacobian(p)
                p = p - max(c, 0) * normal / normal.dot(normal)
                yield p

    verdict = run("x^2+2y^2", [3, 3], BackToTheEdge, constraints="x+y >= 3").verdict
    assert verdict.kind == "minimum"
    assert verdict.multipliers == pytest.approx([4])
    assert "at (2, 1)" in verdict.message and "ignored" not in verdict.message


@pytest.mark.parametrize(("formula", "value"), [("7.5-(x-1)^2-y^2", "7.5"), ("-(x-0.1)^2-(y-0.3)^2", "0")])
def test_a_maximum_is_given_with_its_own_value(formula, value):
    result = thalweg.run(f"maximise {formula}", [3, 3], ["gd"])
    assert f"f is minus the formula, so the formula has a maximum of {value} there" in result.runs[0].verdict.message
    assert "minimise f, its negative" in result.notes[0]
