import math
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import rosen, rosen_der, rosen_hess, rosen_hess_prod

import thalweg
from thalweg import Arrow, Explanation, InputError, Method, Step
from thalweg.editing.catalogue import catalogue
from thalweg.methods.base.method import known_methods
from thalweg.runs.driver import run_scene
from thalweg.runs.result import to_json
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

BOWL = ("x^2+10y^2", (3, 1))
GD = thalweg.GradientDescent(rate=0.05)


pytestmark = pytest.mark.usefixtures("own_code")


def own(generator):
    class Mine(Method):
        def steps(self, f, p):
            return generator(f, p)

    return Mine


def page_runs(*methods):
    """As the server runs them."""
    return run_scene(read_scene({"problem": BOWL[0], "start": BOWL[1], "methods": methods})).runs


def in_place(f, p):
    while True:
        g = f.gradient(p)
        g *= 0.05
        p -= g
        yield p


def as_lists(f, p):
    x, y = p
    while True:
        x, y = x - 0.05 * f.gradient([x, y])[0], y - 0.05 * f.gradient((x, y))[1]
        yield [x, y]


def as_columns(f, p):
    while True:
        p = p.reshape(2, 1) - 0.05 * f.gradient(p).reshape(2, 1)
        yield Step(p)


@pytest.mark.parametrize("generator", [in_place, as_lists, as_columns])
def test_however_it_is_written_descent_has_the_rows_and_the_cost_of_the_built_in_one(generator):
    mine, built_in = thalweg.run(*BOWL, [own(generator), GD]).runs
    assert built_in.points[0].tolist() == [3, 1]
    assert_array_equal(mine.points, built_in.points)
    assert_array_equal(mine.gradient_norms, built_in.gradient_norms)
    assert to_json(mine.cost) == to_json(built_in.cost)
    assert mine.verdict == built_in.verdict


def test_probing_in_place_gives_each_point_its_own_value():
    seen = []

    def probing(f, p):
        for _ in range(3):
            seen.append(f.value(p))
            p[0] -= 1
        yield p

    (run,) = thalweg.run(*BOWL, own(probing)).runs
    assert (seen, run.cost.values[-1], run.values.tolist()) == ([19, 14, 11], 3, [19, 10])


def test_the_guard_holds_in_a_hybrid_and_in_the_choice_of_a_rate():
    class Hasty(thalweg.GradientDescent):
        def descend(self, p, stages):
            for rate, f in stages:
                p -= rate * f.gradient(p)
                yield p

    hybrid = thalweg.Hybrid(first=own(in_place)(), then=Hasty())
    mine, built_in = thalweg.run(*BOWL, [hybrid, thalweg.Hybrid(first=GD)]).runs
    assert_array_equal(mine.points, built_in.points)


@pytest.mark.parametrize(
    ("name", "method", "title"),
    [("SignDescent", "sign_descent", "Sign descent"), ("MyBFGS", "my_bfgs", "My BFGS"), ("DFP2", "dfp2", "DFP2")],
)
def test_a_class_names_its_method(name, method, title):
    kind = type(name, (thalweg.Adam,), {"__module__": __name__})
    assert (kind().method, kind.title, thalweg.Adam().method) == (method, title, "adam")
    scene = thalweg.run(*BOWL, kind(rate=0.5), max_steps=0).scene
    assert read_link(write_link(scene)).methods == (kind(rate=0.5),)


def test_a_class_replaces_its_own_earlier_self_but_no_built_in_one():
    own(in_place)
    again = own(as_lists)
    assert known_methods()["mine"] is again
    with pytest.raises(InputError, match=r"“adam” is a built-in.*MyAdam"):

        class Adam(again):
            pass

    assert known_methods()["adam"] is thalweg.Adam


def dividing(f, p):
    yield p / 2
    yield 1 / 0


def test_an_exception_reaches_python_with_its_traceback():
    with pytest.raises(ZeroDivisionError) as caught:
        thalweg.run(*BOWL, own(dividing))
    assert caught.traceback[-1].name == "dividing"


def test_on_the_page_an_exception_ends_only_its_own_run():
    mine, other = page_runs(own(dividing)(), "newton")
    assert re.search(r"1 step.*ZeroDivisionError \(division by zero\) at test_user_code.py:\d+", mine.verdict.message)
    assert other.verdict.kind == "minimum"


@pytest.mark.parametrize(
    ("generator", "cause"),
    [
        (lambda f, p: iter([[1, 2, 3]]), r"should have shape \(2,\), but has \(3,\)"),
        (lambda f, p: iter([None]), "should be numbers, but is None"),
        (lambda f, p: iter([f.gradient(1)]), "asked about should have shape"),
        (lambda f, p: p, "should yield each point"),
    ],
)
def test_a_wrong_step_is_named(generator, cause):
    with pytest.raises(InputError, match=cause):
        thalweg.run(*BOWL, own(generator))
    assert re.search(cause, page_runs(own(generator)())[0].verdict.message)


@pytest.mark.parametrize(
    ("given", "summary", "marks"),
    [
        (Explanation("Go {on}.", [Arrow([0, 0], (1, 1), "a")]), "Go {on}.", 1),
        (lambda: "Go.", "Go.", 0),
        (Arrow([0, 0], [1, 1]), "", 1),
        (lambda: [][0], "This step cannot be explained: its code raised IndexError", 0),
        ([Arrow([0], [1, 1])], "This step cannot be explained: Arrow.start should have shape", 0),
    ],
)
def test_an_explanation_may_be_given_loosely(given, summary, marks):
    f = thalweg.run(*BOWL, []).scene.objective
    explanation = next(own(lambda f, p: [Step(p, given)])().steps(f, np.ones(2))).explain()
    assert explanation.summary.startswith(summary)
    assert [(mark.end - mark.start).tolist() for mark in explanation.marks] == [[1, 1]] * marks


@pytest.mark.parametrize(
    ("given", "digits"),
    [
        ({}, (10, 7)),
        ({"gradient": rosen_der}, (15, 11)),
        ({"gradient": rosen_der, "hessian": rosen_hess}, (15, 14)),
        ({"gradient": rosen_der, "product": rosen_hess_prod}, (15, 14)),
    ],
)
def test_derivatives_have_the_digits_that_the_docs_state(given, digits):
    p, d = np.array([-1.2, 1, 0.3, 2]), np.array([1, -2, 3, 0.5])
    f = thalweg.run(rosen, p, [], **given).scene.objective
    pairs = [(f.gradient(p), rosen_der(p)), (f.hessian(p), rosen_hess(p)), (f.product(p, d), rosen_hess_prod(p, d))]
    for (found, exact), wanted in zip(pairs, (*digits, digits[1]), strict=True):
        assert_allclose(found, exact, rtol=0, atol=10.0**-wanted * np.abs(exact).max())


def shifting(p):
    p -= 1
    return p @ p


@pytest.mark.parametrize(
    ("f", "start", "variables"),
    [
        (lambda u, v: (u - 1) ** 2 + math.cosh(v - 1), (3, 2), ["u", "v"]),
        (lambda t: t - math.log(t), 1.5, ["t"]),
        (lambda p: (p - 1) ** 2, [3], ["x"]),
        (shifting, [0, 2, 3], ["x1", "x2", "x3"]),
    ],
)
def test_a_function_takes_its_point_in_any_usual_way(f, start, variables):
    result = thalweg.run(f, start)
    assert result.variables == variables
    for run in result.runs:
        assert run.verdict.kind == "minimum"
        assert_allclose(run.final, 1, atol=1e-6)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: math.log(x),
        lambda x: x**0.5,
        lambda x: 1 / (x + 1),
        lambda x: np.sqrt(x),
        math.sqrt,
        lambda x: sum(math.acos(2 * each) for each in [x]),
        lambda x: sum(map(math.log, [x])),
        lambda x: np.sum(list(map(math.log1p, [x]))),
        lambda x: np.vectorize(math.log)(x),
        lambda x: math.pow(x, 0.5),
        math.lgamma,
    ],
)
def test_a_domain_error_means_no_value(f):
    result = thalweg.run(f, -1, "gd", gradient=lambda x: 1)
    assert result.runs[0].verdict.kind == "undefined"
    assert np.isnan(result.runs[0].gradient_norms[0])


@pytest.mark.parametrize(
    "f", [rosen, shifting, lambda x, y: x * y, lambda x, y: max(x, y), lambda p: p[0] + np.linalg.norm(p)]
)
def test_a_picture_has_the_values_of_single_calls(f):
    objective = thalweg.run(f, (1, 2), []).scene.objective
    points = np.random.default_rng(0).normal(size=(1100, 2))
    assert_allclose(objective.values(points), [objective.value(p) for p in points])


def test_any_other_exception_in_a_function_is_raised_or_named():
    def fragile(x):
        return x**2 if x > 1 else int("one")

    with pytest.raises(ValueError, match="invalid literal") as caught:
        thalweg.run(fragile, 3, "newton")
    assert caught.traceback[-1].name == "fragile"
    with pytest.raises(InputError, match="fragile failed: its code raised ValueError"):
        run_scene(read_link("kind=python&function=fragile&m=newton"))


@pytest.mark.parametrize(
    ("f", "start", "given", "cause"),
    [
        (rosen, None, {}, "needs a start"),
        (lambda x, y: x, (1, 2, 3), {}, "each of x, y, but has 3"),
        (lambda p: p, (1, 2), {}, "should be one number"),
        (lambda p: None, (1, 2), {}, "is None"),
        (rosen, (1, 2), {"hessian": rosen_der}, r"Hessian should have shape \(2, 2\)"),
        (rosen, (1, 2), {"gradient": [1, 2]}, "should be a function"),
        (lambda x, y, a: a * x, (1, 2), {"parameters": {"a": 2}}, r"only with a formula.*functools\.partial"),
        ("x^2", 1, {"gradient": rosen_der}, "only with a Python function"),
    ],
)
def test_a_wrong_function_is_named(f, start, given, cause):
    with pytest.raises(InputError, match=cause):
        thalweg.run(f, start, "gd", **given)


def test_a_function_takes_its_constants_from_partial():
    def bowl(x, y, a):
        return (x - a) ** 2 + y**2

    assert_allclose(thalweg.run(partial(bowl, a=2), (1, 1), "newton").runs[0].final, [2, 0], atol=1e-6)


def test_a_link_names_only_a_function_that_is_loaded():
    link = "v=2&kind=python&function=rosen&start=0,0&m=newton"
    with pytest.raises(InputError, match="No Python function “rosen” is loaded"):
        read_link(link)
    assert catalogue().functions == []
    assert write_link(thalweg.run(rosen, (0, 0), "newton").scene) == write_link(read_link(link)) == link
    assert [each.name for each in catalogue().functions] == ["rosen"]


def test_a_result_keeps_its_function_when_the_name_goes_to_another():
    first = thalweg.run(lambda x: x**2, 3, "newton")
    thalweg.run(lambda x: x**4, 3, [])
    assert thalweg.run(first.scene).runs[0].values[0] == 9


@pytest.mark.parametrize(("more", "joins"), [([], True), (["cg"], False)])
def test_with_no_problem_own_methods_join_the_opening_scene(monkeypatch, more, joins):
    links = []
    monkeypatch.setattr("thalweg.server.launch.serve", lambda *_, fragment, **__: links.append(fragment))
    thalweg.serve([own(in_place), *more], block=True)
    names = [method.method for method in read_link(links[0]).methods]
    assert (names[0], "gd" in names) == ("mine", joins)


def test_serving_again_on_a_port_takes_it_over():
    first = thalweg.serve(port=0, open_browser=False, block=False)
    port = httpx.URL(first.address).port
    first.stop()
    for formula in ("x^2", "x^4"):
        page = thalweg.serve(formula, port=port, open_browser=False, block=False)
    assert (httpx.get(page.address).status_code, read_link(page.address).problem.formula) == (200, "x^4")
    page.stop()
    with pytest.raises(httpx.ConnectError):
        httpx.get(page.address)


def test_a_script_serves_its_own_function_until_it_is_stopped():
    code = "import thalweg; thalweg.serve(lambda x: (x - 2) ** 2, 5, 'newton', port=0, open_browser=False)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as script:
        try:
            base, link = re.search(r"(http\S+)#(\S+)", script.stdout.readline()).groups()
            scene = {"problem": {"kind": "python", "function": "f"}, "methods": ["newton"]}
            answer = httpx.post(f"{base}api/run", json=scene, timeout=30).json()
        finally:
            script.kill()
    assert link == "v=2&kind=python&function=f&start=5&m=newton"
    assert answer["runs"][0]["final"] == pytest.approx([2])


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    docs = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "docs"}
    for example in re.findall(r"```python\n(.*?)```", docs, re.DOTALL):
        exec(example, names)
    assert (tmp_path / "clipped.html").stat().st_size > 1e6
    step = next(names["Clipped"]().steps(thalweg.run(*BOWL, []).scene.objective, np.array([3.0, 1])))
    assert_allclose(step.explain().rule[0].term.value, step.point)


@pytest.mark.parametrize(
    "f",
    [
        lambda p: math.sqrt(p @ np.ones(3)),
        lambda p: sum(p * np.ones(3) for _ in p),
        lambda p: math.log(p.reshape(3)[0]),
        lambda p: float("math domain error"),
        lambda p: math.dist(p, (1, 2, 3)),
        lambda p: sum(map(float, ["one"])),
    ],
)
def test_any_other_value_error_reaches_the_user(f):
    with pytest.raises(ValueError) as caught:
        thalweg.run(f, (1, 2), "gd")
    assert not isinstance(caught.value, InputError)
