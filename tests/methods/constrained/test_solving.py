"""Whole runs of the methods for constraints: on published problems, beside SciPy, and in any units."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import thalweg
from known_answers import CASES
from methods.constrained.programmes import NEWTON_LIKE, Programme, run

HOCK_SCHITTKOWSKI = json.loads((CASES / "hock_schittkowski.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("method", ["sqp", "interior_point"])
@pytest.mark.parametrize("case", HOCK_SCHITTKOWSKI, ids=lambda case: str(case["number"]))
def test_hock_and_schittkowski(case, method):
    result = run(case["formula"], case["constraints"], case["start"], method)
    assert result.verdict.kind == "minimum"
    assert any(result.values[-1] == pytest.approx(value, rel=1e-6, abs=1e-6) for value in case["minima"])


def in_units(seed, formula, constraints, start, alike=False):
    """The same problem with f, each constraint and each coordinate scaled by up to 1e±9."""
    random = np.random.default_rng(seed)
    unit = 10.0 ** random.choice([-9, 0, 9], 1 if alike else 2) * np.ones(2)

    def scaled(text):
        text = re.sub(r"\b[xy]\b", lambda name: f"({name[0]}/{float(unit['xy'.index(name[0])])!r})", text)
        factor = float(10.0 ** random.choice([-9, 0, 9]))
        return "".join(part if "=" in part else f"{factor!r}*({part})" for part in re.split("([<>]?=)", text))

    return scaled(formula), [*map(scaled, constraints)], unit * start, unit


CURVED = "(x-2)^2+(y-1)^2", ["x+y <= 2", "y >= x^2"], (2, 2)
PROGRAMME = "-x-2.5*y", ["x+y <= 4", "x+3*y <= 6", "x >= 0", "y >= 0"], (0, 0)


@pytest.mark.parametrize("method", [*NEWTON_LIKE, "active_set", "projected_gradient", "frank_wolfe"])
@pytest.mark.parametrize("seed", range(3))
def test_the_answer_does_not_depend_on_units(method, seed):
    for problem, answer in [(PROGRAMME, (3, 1)), (CURVED, (1, 1))][
        : 1 if method in ("active_set", "frank_wolfe") else 2
    ]:
        # A projection measures all coordinates with one ruler.
        *scaled, unit = in_units(seed, *problem, alike=method == "projected_gradient")
        result = run(*scaled, method)
        assert result.verdict.kind == "minimum"
        assert_allclose(result.final / unit, answer, atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_linear_programmes_end_as_scipy_says(seed):
    random = np.random.default_rng(seed)
    n = random.integers(2, 5)
    A, b, cost = random.normal(size=(2 * n, n)), random.normal(0.5, 1, 2 * n), random.normal(size=n)
    peer = linprog(cost, A, b, bounds=(None, None))
    for method in [*NEWTON_LIKE, "active_set"]:
        result = Programme(cost, A, b).solve(method, random.normal(size=n))
        assert result.verdict.kind == {0: "minimum", 2: "infeasible", 3: "diverged"}[peer.status], method
        assert peer.status or np.allclose(result.final, peer.x, atol=1e-5)


@pytest.mark.parametrize("method", NEWTON_LIKE)
def test_with_no_constraints_f_alone_is_minimised(method):
    result = run("(1-x)^2+100(y-x^2)^2", [], (-1.2, 1), method)
    assert result.verdict.kind == "minimum"
    assert_allclose(result.final, (1, 1), atol=1e-6)


TRANSPORT = "x1+x2+x3 = 35, x4+x5+x6 = 50, x1+x4 = 45, x2+x5 = 20, x3+x6 = 20, x >= 0"
TWENTY = [f"x{i}" for i in range(1, 21)]


@pytest.mark.parametrize("method", NEWTON_LIKE[:4])
@pytest.mark.parametrize(
    ("programme", "start", "answer"),
    [
        ("max xyz s.t. 2xz + 2yz + xy = 12", (1, 1, 1), (2, 2, 1)),
        ("max lwh s.t. l + 2w + 3h = 18", (5, 2, 2), (2, 6, 3)),
        (f"min 8x1+6x2+10x3+9x4+12x5+13x6 s.t. {TRANSPORT}", [0] * 6, (0, 20, 15, 45, 0, 5)),
        (f"{'^2+'.join(TWENTY)}^2 s.t. {'+'.join(TWENTY)} = 1, 0 <= x <= 1", [0] * 20, [0.05] * 20),
    ],
    ids=["box", "other letters", "transport", "twenty"],
)
def test_a_programme_can_have_more_than_two_variables(programme, start, answer, method):
    result = run(programme, [], start, method)
    assert result.verdict.kind == "minimum"
    assert_allclose(result.final, answer, atol=1e-5)


def test_a_tolerance_bounds_the_kkt_residual():
    result = thalweg.run("x^2+y^2 s.t. x+y >= 2", (3, 2), ["penalty", "barrier"], tolerance=1e-3)
    for each in result.runs:
        assert each.verdict.kind == "limit" and "KKT residual" in each.verdict.message
        # Here λ is about 2 and g is along the normal, so the residual is the violation, or λ times the room.
        room = each.points[-2:].sum(axis=1) - 2
        before, last = np.where(room > 0, 2 * room, -room)
        assert last <= 1e-3 < before


CUBIC = "y+2y^2+y^3+x+3x*y-3x*y^2+2x^2-2x^2*y+3x^3 s.t. 3x <= 2, x+y >= 0, x^2+y^2 <= 9"
ZIGZAG = "3x+4y+x^2+2x^2*y+3x*y^2-3y^2 s.t. -2y^2 <= 1, 2y+x <= 0, x^2+y^2 <= 9"
# The sixteenth bound is touched with a multiplier of 0.
SIMPLEX = f"{'+'.join(f'(x{i}-{i / 10})^2' for i in range(1, 21))} s.t. {'+'.join(TWENTY)} = 1, x >= 0"


@pytest.mark.parametrize(
    ("programme", "start", "methods", "kind", "final"),
    [
        (CUBIC, (-2, -1.5), ["interior_point"], "minimum", None),
        (ZIGZAG, (-2, 1.5), ["interior_point"], "minimum", None),
        (SIMPLEX, [0] * 20, ["interior_point", "barrier"], "minimum", [0] * 16 + [0.1, 0.2, 0.3, 0.4]),
        ("x-3y+2z-w s.t. 3x+5y+3w <= 12, x,y,z,w >= 0", [0] * 4, ["sqp"], "minimum", (0, 2.4, 0, 0)),
        ("-5x-3y-2z+3w s.t. 5x+4y+3w = 5, x,y,z,w >= 0", (1, 0, 0, 1), ["penalty"], "diverged", None),
        ("x^2+y^2+z^2 s.t. xyz = 8", (0, 0, 0), NEWTON_LIKE[:2], "minimum", (2, 2, 2)),
        # f has no gradient at the start, or none at the minimum.
        ("max x^0.3 y^0.7 s.t. 2x+5y <= 100, x,y >= 0", (0, 0), NEWTON_LIKE[:2], "minimum", (15, 14)),
        ("max x^0.3 y^0.7 s.t. 2x+5y <= 100, x,y >= 0", (0, 0), ["projected_gradient"], "undefined", (0, 0)),
        ("x log(x)+y log(y) s.t. x+y = 1, x,y >= 0", (1, 0), NEWTON_LIKE[:2], "minimum", (0.5, 0.5)),
        ("sqrt(x)+(y-1)^2 s.t. x >= 0", (1, 0), NEWTON_LIKE, "minimum", (0, 1)),
        ("log(x)+(y-1)^2 s.t. x >= 0", (1, 0), ["sqp"], "diverged", None),
    ],
    ids=range(11),
)
def test_awkward_programmes(programme, start, methods, kind, final):
    for result in thalweg.run(programme, start, methods).runs:
        assert result.verdict.kind == kind, result.verdict.message
        assert final is None or np.allclose(result.final, final, atol=1e-5)


@pytest.mark.parametrize(("bound", "multiplier"), [(0, None), (1e-12, 5e5)])
def test_only_a_slope_that_is_infinite_has_no_multiplier(bound, multiplier):
    verdict = run("sqrt(x)", [f"x >= {bound}"], [2], "interior_point").verdict
    assert verdict.kind == "minimum" and ("infinite slope" in verdict.message) == (multiplier is None)
    assert verdict.multipliers == [multiplier and pytest.approx(multiplier, rel=1e-2)]
