"""Kinds of input on which a judge is tempted to lie, each tried with every method."""

from itertools import combinations

import numpy as np
import pytest

import thalweg
from thalweg.methods.base.method import known_methods

EVERY = [
    name
    for name, method in known_methods().items()
    if method.computes and not (method.fits_only or method.honours_constraints)
]
INNER_CG = ["newton_cg", "hessian_free"]
DAMPED = [{"method": name, "safeguard": "damping"} for name in INNER_CG]
SCALE_FREE = ["steepest", "cg", "newton", "bfgs", "lbfgs", "trust_region", "nelder_mead", *INNER_CG, *DAMPED]
STATIONARY = {"minimum", "saddle", "maximum", "flat"}


def run(formula, start, method, steps=200):
    return thalweg.run(formula, start, [method], max_steps=steps).runs[0]


def kinds(formula, start, methods=EVERY, steps=60):
    return {method: run(formula, start, method, steps).verdict.kind for method in methods}


@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("x + y", (1, 1)),
        ("x^2 + 1e-30y", (1, 1)),
        ("1/x^2 + (y-1)^2", (1e-9, 1)),
        ("log(x^2 + y^2)", (1, 2)),
        ("sqrt(x) + y^2", (1, 1)),
        ("abs(x) + y^3 + y", (0, 0)),
        ("x^2 + floor(x) + y^2", (0.7, 1)),
        ("1/(1 + x^2 + y^2)", (1, 1)),
        ("abs(x) + 2x", (1.3,)),
    ],
)
def test_no_stationary_point_is_found_where_there_is_none(formula, start):
    assert {method: kind for method, kind in kinds(formula, start).items() if kind in STATIONARY} == {}


@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("log(1 + exp(x)) - x + y^2", (40, 1)),
        ("sqrt(1 + x^2) - x + y^2", (1e7, 1)),
        ("1e-20 exp(-x^2) + y^2", (26.5, 1)),
        ("x^2 + y^2 - 3abs(x*y)", (0, 0)),
        ("x*abs(x) + y^2", (1, 1)),
        ("(x+y-1)^3 + (x-y)^2", (2, 1)),
        ("(y - x^2)(y - 2x^2)", (1, 0.5)),
        ("x^3 - 3x^2 + 3x", (2,)),
    ],
)
def test_no_minimum_is_found_where_there_is_none(formula, start):
    assert [method for method, kind in kinds(formula, start).items() if kind == "minimum"] == []


@pytest.mark.parametrize(
    "formula",
    [
        "(x^2 + y^2 - 1)^2",
        "x^4 + 2x^2y^2 + y^4 - 2x^2 - 2y^2",
        "x^2 + 4x*y + 4y^2 - 6x - 12y",
        "(x*y - 1)^2",
        "max(0, x)^2 + y^2",
        "abs(x)^2.5 + y^2",
        "x^10 + y^2",
        "max(0, x+y)^2 + (x-y)^2",
        "(x+y)^4 + (x-y)^2",
    ],
)
def test_lowest_points_without_curvature_are_flat(formula):
    assert set(kinds(formula, (2.1, 0.7), ["newton_cg", "bfgs", "trust_region"], 500).values()) == {"flat"}


@pytest.mark.parametrize(
    ("formula", "start", "end"),
    [
        ("1e-200((x-1)^2 + 10(y+2)^2)", (4, 3), (1, -2)),
        ("1e200((x-1)^2 + 10(y+2)^2)", (4, 3), (1, -2)),
        ("(1e9x - 1)^2 + 10(1e9y + 2)^2", (4e-9, 3e-9), (1e-9, -2e-9)),
        ("(1e9x - 5)^2 + (y-1)^2", (1e-9, 1), (5e-9, 1)),
        ("(x/1e9 - 1)^2 + 10(y/1e9 + 2)^2", (4e9, 3e9), (1e9, -2e9)),
        ("(x - 1e9)^2 + (y-1)^2", (1e9 + 3, 1), (1e9, 1)),
        ("(x - 1e15)^2 + (y - 1e15)^2", (1, 2), (1e15, 1e15)),
        ("x - log(x) + (y-1)^2", (1e-10, 1), (1, 1)),
    ],
)
@pytest.mark.parametrize("method", ["cg", "newton", "bfgs", "trust_region"])
def test_a_minimum_is_reached_at_any_scale(formula, start, end, method):
    result = run(formula, start, method)
    assert result.verdict.kind == "minimum"
    assert (np.abs(result.final - end) <= 1e-5 * np.abs(np.subtract(start, end)) + 1e-7 * np.abs(end)).all()


@pytest.mark.parametrize(
    ("formula", "start", "method", "kind", "words"),
    [
        ("x^2 + y^2 - abs(x)", (0, 0), "gd", "stalled", "kink"),
        ("sqrt((x-1)^2 + y^2)", (4, 2), "cg", "minimum", "It is a kink"),
        ("abs(x) + y^3", (0, 0), "gd", "stalled", "kink"),
        ("abs(x + y)", (1, 0.5), "cg", "flat", "a kink at (0.25, −0.25)"),
        ("sqrt(abs(x)) + sqrt(abs(y))", (0, 0), "gd", "minimum", "kink"),
        ("max(0, abs(x - 3) - 1)^2", (3.25,), "gd", "flat", "at 3.25"),
        ("abs(x - 1) + abs(x - 2)", (1.25,), "gd", "flat", "at 1.25"),
        ("abs(x - 1) + abs(x - 2) + abs(x) + abs(x - 9)", (3,), "cg", "flat", "a flat point at 1."),
        ("x^2 + floor(x)", (0.7,), "cg", "stalled", "jumps"),
        ("(x - 1e-30)^2", (1,), "newton", "minimum", "at 1e−30"),
        ("(x - 1000000.5)^2", (1000003,), "gd", "minimum", "at 1000000.5"),
        ("(x+y-1)^2 + (x-y-1)^2", (3, 0), "cg", "minimum", "at (1, 0)"),
        ("exp(x) - 1 - x", (0,), "gd", "minimum", "Started on a minimum at 0"),
        ("1e16(x-y)^2 + (x+y-1)^2", (0.5, 0.5), "gd", "minimum", "(0.5, 0.5)"),
        ("x^4 - 4x^3 + 6x^2 - 4x + 1", (3,), "newton", "flat", "at 1 "),
        ("(x+1)^2 + y^2 + x^2.5", (1, 1), "cg", "stalled", "edge"),
        ("log((x-1)^2 + y^2)", (2, 2), "cg", "diverged", "without bound"),
        ("-1/((x-1)^2 + y^2)", (2, 2), "steepest", "diverged", "without bound"),
        ("log(x) + y^2", (1, 1), "bfgs", "diverged", "without bound"),
        ("-log(x) + y^2", (1, 1), "newton", "diverged", "still falling"),
        ("x^2 - y^2", (1, 1e-12), {"method": "gd", "rate": 0.4}, "diverged", "still falling"),
        ("(2x - 3y)^2 + log(1 + x^2)", (3, 2), "newton", "diverged", "Ran away"),
        ("x^4", (3,), {"method": "gd", "rate": 1}, "diverged", "Ran away"),
        ("x + y^2", (1, 1), {"method": "gd", "rate": 0.1}, "diverged", "without bound"),
        ("x + y", (1, 1), "gd", "diverged", "without bound"),
        ("x + y", (1, 1), "adam", "diverged", "without bound"),
        ("abs(x + 1e30)/1e5", (1,), "gd", "limit", "still moving"),
        ("sqrt(1 + x^2)", (1e6,), {"method": "gd", "rate": 1}, "limit", "still moving"),
        ("x^3", (1,), {"method": "gd", "rate": 0.01}, "limit", "still moving"),
        ("x + 0 log(x + 1e6)", (1,), "gd", "limit", "still moving"),
        ("abs(x+y) + 3abs(x-y)", (3, 2), "hessian_free", "stalled", "kink"),
        ("sqrt(x^2 + y^2)", (3, 2), {"method": "gd", "rate": 1e-9}, "limit", "still moving"),
        ("x^2 + y^2", (1, 1), {"method": "gd", "rate": 1.03}, "diverged", "Ran away after 200 steps."),
        ("x^2 + y^2 - 1e9", (1, 1), {"method": "gd", "rate": 1.01}, "diverged", "Ran away after 200 steps."),
        ("x^2 + y^2", (1, 1), {"method": "gd", "rate": 1.001}, "limit", "higher than at the start"),
        ("-cos(x)", (1e-9,), {"method": "gd", "rate": 2.05}, "limit", "higher than at the start"),
        ("exp(-x)", (0,), "steepest", "diverged", "down a tail"),
        ("exp(x) + y^2", (0, 1), "cg", "diverged", "down a tail"),
        ("tanh(x)", (0,), "cg", "diverged", "down a tail"),
        ("exp(x+y) + (x-y)^2", (1.3, 0.7), "newton", "diverged", "down a tail"),
        ("exp(2x-y) + (x+2y-1)^2", (1.3, 0.7), "newton", "diverged", "down a tail"),
        ("x^2 - 2x*y + y^2 + exp(x+y) + 5", (2, 0.7), "cg", "diverged", "down a tail"),
        ("1/(1 + (x+y)^2) + (x-y)^2", (1.3, 0.7), "nelder_mead", "diverged", "down a tail"),
        ("-exp(-(x+y)^2) + (x-y)^2", (20, 21), "cg", "stalled", "plateau"),
        ("-exp(-x^2)", (1,), {"method": "gd", "rate": 100}, "stalled", "plateau"),
        ("-exp(-x^2 - y^2)", (30, 30), "gd", "stalled", "plateau"),
        ("exp(-1/x^2)", (1,), "steepest", "flat", "flat point"),
        ("max(0, x)^8", (1,), {"method": "gd", "rate": 1}, "flat", "flat point"),
        ("max(0, x)", (1,), {"method": "gd", "rate": 3}, "flat", "flat point"),
        ("x log(x)", (3,), "newton", "undefined", "no value"),
        ("(1e9x - 5)^2 + y^2", (1e-9, 1), "newton", "minimum", "(5e−9, 0)"),
    ],
)
def test_the_verdict_says_what_happened(formula, start, method, kind, words):
    verdict = run(formula, start, method).verdict
    assert verdict.kind == kind
    assert words in verdict.message


@pytest.mark.parametrize("steps", [30, 50, 500])
@pytest.mark.parametrize("method", ["bfgs", "lbfgs", *INNER_CG])
def test_ackleys_tip_is_a_minimum_however_soon_the_steps_run_out(method, steps):
    ackley = "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2pi*x) + cos(2pi*y))/2)"
    result = run(ackley, (0.3, 0.2), method, steps)
    assert result.final == pytest.approx([0, 0], abs=1e-7)
    assert result.verdict.kind == "minimum"
    assert "kink" in result.verdict.message


@pytest.mark.parametrize("period", [2, 7, 60])
def test_a_cycle_is_measured(period):
    # Down a slope of 1, until a wall throws it back to the top.
    result = run(f"max(x, -{period - 1}x)", (0.5,), {"method": "gd", "rate": 1}, 500)
    assert result.verdict.kind == "cycle"
    assert f"same {period} points" in result.verdict.message


def test_the_floor_of_a_valley_too_narrow_for_h_is_not_flat():
    result = run("1e16(x-y)^2 + (x+y-1)^2", (3, 2), "cg")
    assert result.verdict.kind not in STATIONARY or result.final == pytest.approx([0.5, 0.5])


def test_a_tail_along_a_curved_valley_is_not_flat():
    for start in [(1, 1), (2, -2)]:
        assert not set(kinds("exp(x) + (y - x^2)^2", start, SCALE_FREE[:-2], 200).values()) & STATIONARY


def test_a_bounce_that_dies_slowly_is_no_cycle():
    assert run("x^2", (1,), {"method": "gd", "rate": 1 - 1e-9}).verdict.kind == "limit"


def test_a_bounce_in_the_last_digits_is_no_cycle():
    assert "kink" in run("abs(x - 1)", (1 + 3e-15,), {"method": "gd", "rate": 1e-14}).verdict.message


@pytest.mark.parametrize("method", SCALE_FREE)
@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("(1-x)^2 + 100(y - x^2)^2", (-1.2, 1)),
        ("(x^2+y-11)^2 + (x+y^2-7)^2", (0.1, -0.7)),
        ("exp(x+3y) + exp(x-3y) + exp(-x)", (-1, 0.7)),
        ("x^2 - y^2", (1, 0.5)),
        ("(x^2 + y^2 - 1)^2", (2, 0.7)),
    ],
)
def test_scaling_or_raising_f_changes_no_verdict(formula, start, method):
    forms = ["{}", "1e-30({})", "3e-7({})", "7e8({})", "1e30({})", "{} + 100", "{} - 17"]
    found = {form: run(form.format(formula), start, method, 500).verdict.kind for form in forms}
    assert set(found.values()) == {found["{}"]}


def test_a_fit_names_its_parameters():
    fit = {"kind": "fit", "model": "v = Vmax*S/(Km + S)", "data": "S,v\n2,5\n3,6\n8,8"}
    (result,) = thalweg.run({"problem": fit}, methods="gauss_newton").runs
    assert "a minimum at (Km = 2, Vmax = 10) in" in result.verdict.message


@pytest.mark.parametrize("method", ["gauss_newton", "nelder_mead"])
def test_a_fit_with_the_absolute_loss_gives_its_parameters(method):
    x, y = np.array([[1, 2.5], [2, 3], [3.5, 9], [5, 9], [7, 11.3]]).T
    data = "x,y\n" + "\n".join(map("{},{}".format, x, y))
    fit = {"kind": "fit", "model": "y = a*x + b", "data": data, "loss": "absolute"}
    (result,) = thalweg.run({"problem": fit}, methods=method).runs
    # The best line passes through two of the points.
    lines = [np.polyfit(x[[*pair]], y[[*pair]], 1) for pair in combinations(range(5), 2)]
    a, b = min(lines, key=lambda line: np.abs(np.polyval(line, x) - y).sum())
    assert f"a minimum at (a = {a:.5g}, b = {b:.5g})".replace("-", "−") in result.verdict.message


@pytest.mark.parametrize("method", ["cg", "newton", "bfgs", "trust_region", "nelder_mead"])
def test_a_python_function_with_a_large_constant_has_a_minimum(method):
    result = run(lambda x, y: (1 - x) ** 2 + 100 * (y - x * x) ** 2 + 1e8, (-1.2, 1), method)
    assert "a minimum at (1, 1)" in result.verdict.message


@pytest.mark.parametrize("method", SCALE_FREE[:-2])
def test_the_noise_of_differences_makes_no_minimum_of_an_inflection(method):
    assert run(lambda x, y: (x - 1) ** 3 + y * y + 1, (2, 1), method, 300).verdict.kind != "minimum"
