import re
from html import unescape

import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.methods.base.method import known_methods
from thalweg.problems.gallery import gallery
from thalweg.runs.result import to_json
from viewing import ROSENBROCK, SHEWCHUK, detail_of, labelled, scene_of

PANELS = ["map", "stretched", "inspector", "slice", "product", "surface"]
METHODS = [
    name
    for name, method in known_methods().items()
    if method.computes and not (method.fits_only or method.honours_constraints)
]


def words(mathml):
    return unescape(re.sub("<[^>]*>", "", mathml))


def column(mathml):
    return [float(words(cell).replace("−", "-").replace("×10", "e")) for cell in re.findall("<mtd>.*?</mtd>", mathml)]


def test_cg_adds_beta_d_to_the_gradient_tip_to_tail():
    detail = detail_of(SHEWCHUK, [-2, -2], "cg", step=1)
    old, gradient, carried, new = (labelled(detail.marks, label) for label in ("d", "−g", "βd", "d₊"))
    assert_allclose([*old, *new], [[-2, -2], [0.08, -0.92 / 1.5], [0.08, -0.92 / 1.5], [2, -2]])
    assert_allclose([gradient[0], gradient[1], carried[1]], [new[0], carried[0], new[1]])
    beta, conjugacy = detail.readings
    assert words(beta.mathml) == "β=0.1394"
    assert conjugacy.note == "conjugate"
    assert detail_of(SHEWCHUK, [-2, -2], "steepest", step=1, conjugacy=True).readings[-1].note == "not conjugate"


@pytest.mark.parametrize("method", ["newton_cg", "hessian_free"])
def test_inner_cg_crosses_a_frozen_model_to_its_minimum(method):
    whole, first, second = (detail_of("x^4+x^2+x*y+y^2", [1, 3], method, inner=inner) for inner in range(3))
    legs = labelled(whole.marks, "inner CG")
    assert_allclose(legs, [[1, 3], [0.1384, 2.3299], [0.5926, -0.2963]], atol=5e-5)
    assert_allclose([labelled(first.marks, "d = −g"), labelled(second.marks, "d₊")], [legs[:2], legs[1:]])
    for each in (whole, first, second):
        assert_allclose(labelled(each.model, "model's minimum")[0], legs[-1], atol=1e-6)


def test_on_a_quadratic_the_model_lies_on_the_true_contours():
    f = scene_of(SHEWCHUK, [-2, -2]).objective
    shapes = detail_of(SHEWCHUK, [-2, -2], "newton", levels=(-5, 0, 30)).model
    for shape, level in zip(shapes, (-5, 0, 30, 14, -10), strict=True):
        assert_allclose(f.values(shape.points), level, atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("step", [0, 3])
def test_the_inspector_works_out_the_next_iterate(method, step):
    run = thalweg.run(ROSENBROCK, (-1.2, 1), method, max_steps=500).runs[0]
    worked = detail_of(ROSENBROCK, [-1.2, 1], method, panels=["inspector"], step=step).worked
    known, rule = ({words(line[0]): line for line in lines} for lines in (worked.known, worked.rule))
    assert_allclose(column(known["p"][-1]), run.points[step], rtol=5e-6)
    assert_allclose(column(rule["p+"][-1]), run.points[step + 1], rtol=5e-6)


def test_the_inspector_shows_the_rule_and_then_its_numbers():
    worked = detail_of("x^2+10y^2", [3, 1], {"method": "gd", "rate": 0.05}, panels=["inspector"]).worked
    assert [words(side) for side in worked.rule[0]] == ["p+", "p−αg", "[31]−0.05[620]", "[2.70]"]
    assert column(worked.known[-1][-1]) == [2, 20]


def test_the_slice_holds_f_the_model_the_bound_and_the_tangent():
    method = {"method": "steepest", "line_search": "backtracking"}
    shapes = detail_of("x^4+y^2", [1, 1], method, panels=["slice"], layers=["model"]).slice.shapes
    t, truth = next(each for each in shapes if each.tone == "truth").points.T
    assert_allclose(truth, (1 - 4 * t) ** 4 + (1 - 2 * t) ** 2)
    assert_allclose(labelled(shapes, "model")[:, 1], 2 - 20 * t + 100 * t**2)
    t, bound = labelled(shapes, "Armijo line").T
    assert_allclose(bound, 2 - 20e-4 * t)
    t, tangent = labelled(shapes, "tangent").T
    assert_allclose(tangent, 2 - 20 * t)
    assert_allclose(labelled(shapes, "step"), [[0.5, 1]])


@pytest.mark.parametrize(
    ("options", "error"),
    [({"epsilon": 1e-4}, 2.1e-2), ({"epsilon": 1e-19}, 1), ({"epsilon": 1e-4, "product": "central"}, 1.1e-4)],
)
def test_the_product_panel_measures_the_error(options, error):
    view = detail_of(ROSENBROCK, [-1.2, 1], {"method": "hessian_free", **options}, panels=["product"]).product
    assert view.used and view.error == pytest.approx(error, rel=0.05)


def test_the_error_is_a_v_with_the_default_epsilon_near_its_foot():
    view = detail_of(ROSENBROCK, [-1.2, 1], "hessian_free", panels=["product"]).product
    assert view.epsilon == pytest.approx(1.64e-10, rel=0.005) and view.error < 1e-7
    for name, order in (("forward", 1), ("central", 2)):
        powers, errors = labelled(view.errors.shapes, name).T
        truncating = (powers > -6) & (powers < -4)
        assert np.polyfit(powers[truncating], errors[truncating], 1)[0] == pytest.approx(order, abs=0.02)
        assert errors[0] > -1 > -7 > errors.min()


def test_the_bowl_is_the_model():
    rings = np.vstack(detail_of(SHEWCHUK, [-2, -2], "newton", panels=["surface"]).bowl)
    assert_allclose(rings[:, 2], scene_of(SHEWCHUK, [0, 0]).objective.values(rings[:, :2]), atol=1e-9)


def test_one_variable_gets_the_tangent_and_newtons_parabola():
    shapes = detail_of("exp(x)-2x", [0], "newton").model
    x, tangent = labelled(shapes, "tangent").T
    assert_allclose(tangent, 1 - x)
    assert_allclose(labelled(shapes, "Newton's parabola")[:, 1], 1 - x + x**2 / 2)
    assert_allclose(shapes[-1].points, [[1, 0.5]])


def test_past_the_end_the_last_row_gives_the_verdict():
    detail = detail_of(SHEWCHUK, [-2, -2], "cg", step=99, inner=3)
    assert (detail.row, detail.inner, detail.marks) == (2, 0, [])
    assert detail.summary.startswith("Reached a minimum")


@pytest.mark.parametrize("entry", [each for each in gallery() if each.rate], ids=lambda entry: entry.name)
def test_every_panel_answers_anywhere(entry):
    rng = np.random.default_rng(len(entry.formula))
    problem = {"formula": entry.formula, "parameters": entry.parameters}
    wild = {"method": "gd", "rate": 50 * entry.rate}
    for method in [wild, "newton", *rng.choice(METHODS, 3).tolist()]:
        start = rng.choice([entry.start, rng.integers(-2, 3, len(entry.start))]).tolist()
        step, inner = int(rng.choice([0, 1, 4, 600])), int(rng.integers(3))
        view = {"panels": PANELS, "layers": ["eigenvectors"], "step": step, "inner": inner}
        detail = detail_of(problem, start, method, window=entry.window, levels=(-1, 3), **view)
        assert detail.row <= step and detail.summary and to_json(detail)
        assert np.isfinite(detail.stretched.maps).all()
        for chart in filter(None, [detail.slice, detail.product and detail.product.vectors]):
            assert np.isfinite(chart.window).all() and chart.window[1] > chart.window[0]


def _text(sides):
    return [unescape(re.sub("<[^>]*>", "", side)) for side in sides]


@pytest.mark.parametrize(
    "method",
    [
        name
        for name, kind in known_methods().items()
        if kind.computes and not (kind.fits_only or kind.honours_constraints)
    ],
)
def test_in_one_variable_the_inspector_has_numbers_and_no_matrices(method):
    worked = detail_of("x^4+x", [2], method, panels=["inspector"], step=1).worked
    assert "mtable" not in str(worked)
    assert [_text(line)[1] for line in worked.known[2:]] == ["f′(p)", "f″(p)"]


@pytest.mark.parametrize(
    ("formula", "method", "step", "rule"),
    [
        (SHEWCHUK, "steepest", 0, "r⊤rd⊤Ad"),
        (SHEWCHUK, "cg", 1, "r⊤rd+⊤Ad+"),
        (SHEWCHUK, "coordinate", 0, "r⊤dd⊤Ad"),
        (ROSENBROCK, "coordinate", 1, "argmin"),
        (SHEWCHUK, {"method": "cg", "line_search": "wolfe"}, 0, "Wolfe"),
    ],
)
def test_on_a_quadratic_an_exact_search_is_worked_out(formula, method, step, rule):
    lines = [_text(line) for line in detail_of(formula, [-2, -2], method, panels=["inspector"], step=step).worked.rule]
    (alpha,) = (line for line in lines if line[0] == "α")
    assert re.sub(r"\s", "", alpha[1]).startswith(rule)
    assert alpha[-1] in lines[-1][2]


@pytest.mark.parametrize("epsilon", [1e-20, 1e-3, 1])
@pytest.mark.parametrize("step", [0, 9999])
@pytest.mark.parametrize("hybrid", [False, True])
def test_the_product_panel_has_the_methods_own_epsilon_on_every_row(epsilon, step, hybrid):
    method = {"method": "hessian_free", "product": "central", "epsilon": epsilon}
    method = {"method": "hybrid", "first": "gd", "then": method} if hybrid else method
    product = detail_of(SHEWCHUK, [-2, -2], method, panels=["product"], step=step).product
    assert (product.epsilon, product.used) == (epsilon, True)
