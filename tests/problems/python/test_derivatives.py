"""Finite differences of a Python objective, against exact derivatives and in any units."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import rosen, rosen_der, rosen_hess

import thalweg
from thalweg.api.arguments import scene_of

FORMULAS = [
    "(1-x)^2+100(y-x^2)^2",
    "x^2+10y^2",
    "(x^2+y-11)^2+(x+y^2-7)^2",
    "sin(x)*cos(y)",
    "1-exp(-x^2-2y^2)",
    "sqrt(1+x^2)+sqrt(1+y^2)-2",
    "x^4+y^4+x*y",
    "x-log(x+3)+(y-x)^2",
    "20+x^2+y^2-10cos(2pi*x)-10cos(2pi*y)",
    "x^2+y^2+sin(3x)",
]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def objective(f, start, **derivatives):
    return scene_of(f, start, [], **derivatives).objective


def errors(formula, seed, offset, with_gradient):
    """Of g and H in the formula's own units, when f and each coordinate are rescaled and shifted at random."""
    random, exact = np.random.default_rng(seed), objective(formula, (1, 1))
    height, unit = 10 ** random.uniform(-30, 30), 10 ** random.uniform(-9, 9, 2)
    origin = unit * 10 ** random.uniform(0, 8, 2) * random.integers(2, size=2)
    start, point = random.uniform(-2, 2, (2, 2)) * unit + origin
    more = {"gradient": lambda p: height * exact.gradient((p - origin) / unit) / unit} if with_gradient else {}
    f = objective(lambda p: height * (exact.value((p - origin) / unit) + offset), start, **more)
    # Near the middle several of the formulas are a small difference of large terms.
    for p in (start, point, origin + 1e-7 * unit):
        g, H = exact.gradient((p - origin) / unit), exact.hessian((p - origin) / unit)
        size = max(np.abs(g).max(), np.abs(H).max(), 1)
        yield (
            np.abs(f.gradient(p) * unit / height - g).max() / size,
            np.abs(f.hessian(p) * np.outer(unit, unit) / height - H).max() / size,
        )


@pytest.mark.parametrize(
    ("offset", "with_gradient", "bounds"),
    [(0, False, (1e-8, 1e-6)), (1e8, False, (1e-5, 3e-3)), (1e8, True, (1e-15, 1e-9))],
)
@settings(derandomize=True, max_examples=100, deadline=None)
@given(formula=st.sampled_from(FORMULAS), seed=st.integers(0, 2**32))
def test_the_accuracy_does_not_depend_on_units_or_origin(offset, with_gradient, bounds, formula, seed):
    assert (np.array(list(errors(formula, seed, offset, with_gradient))) <= bounds).all()


@pytest.mark.parametrize("method", ["newton", "bfgs", "trust_region"])
@pytest.mark.parametrize(("offset", "bound"), [(0, 1e-7), (1e8, 1e-3)])
def test_runs_end_as_near_the_minimum_as_rounding_allows(method, offset, bound):
    (run,) = thalweg.run(lambda p: rosen(p) + offset, (-1.2, 1), method).runs
    assert run.verdict.kind == "minimum"
    assert_allclose(run.final, 1, atol=bound)


@pytest.mark.parametrize("offset", [0, 1e8])
@pytest.mark.parametrize("seed", range(8))
def test_newton_reaches_a_minimum_in_any_units(seed, offset):
    random = np.random.default_rng(seed)
    height, unit = 10 ** random.uniform(-20, 20), 10 ** random.uniform(-3, 3, 2) * 10 ** random.uniform(-6, 6)
    origin = unit * 10 ** random.uniform(0, 6, 2)
    (run,) = thalweg.run(lambda p: height * (rosen((p - origin) / unit) + offset), origin - unit, "newton").runs
    assert run.verdict.kind == "minimum"
    assert_allclose((run.final - origin) / unit, 1, atol=1e-3)


@pytest.mark.parametrize("with_gradient", [False, True])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_product_in_many_dimensions(unit, with_gradient):
    p, d = np.random.default_rng(0).normal(size=(2, 30))
    more = {"gradient": lambda p: rosen_der(p / unit) / unit} if with_gradient else {}
    f, exact = objective(lambda p: rosen(p / unit), np.zeros(30), **more), rosen_hess(p) @ d
    assert_allclose(f.product(p * unit, d) * unit**2, exact, atol=1e-6 * np.abs(exact).max())
    assert not f.product(p * unit, 0 * d).any()


@pytest.mark.parametrize("x", [1e-12, 1e-6, 1, 1e6, 1e12])
def test_the_step_follows_a_function_whose_scale_changes_up_to_the_edge_of_its_domain(x):
    f = objective(lambda x: math.log(x), 1.0)
    assert f.gradient(np.array([x])) == pytest.approx(1 / x, rel=1e-8, abs=0)
    assert f.hessian(np.array([x]))[0] == pytest.approx(-1 / x**2, rel=1e-5, abs=0)


@pytest.mark.parametrize("x", [1e-3, 1e-7, -1e-11])
def test_a_kink_nearby_does_not_blur_the_slope(x):
    f = objective(lambda x, y: abs(x) + y * y, (1, 1))
    assert_allclose(f.gradient(np.array([x, 0])), [np.sign(x), 0], atol=1e-4)


def test_an_exception_beside_the_point_only_shortens_the_step():
    def guarded(x):
        assert x > 0.99
        return 1e8 + x * x

    assert objective(guarded, 1.0).gradient(np.ones(1)) == pytest.approx(2, rel=1e-4)


def test_single_precision_is_noticed_even_after_conversion():
    f = objective(lambda p: float(rosen(p.astype(np.float32))), (-1.2, 1))
    assert f.epsilon == 2**-23
    assert_allclose(f.gradient(np.array([0.5, 0.7])), rosen_der([0.5, 0.7]), rtol=1e-4)
    assert objective(lambda x: 1e8 + x**4, 0.0).epsilon == objective(rosen, (0, 0)).epsilon == 2**-52


def test_derivatives_do_not_depend_on_what_was_asked_before():
    fresh, used = objective(rosen, (-1.2, 1)), objective(rosen, (-1.2, 1))
    used.hessian(np.array([1e3, -1e5]))
    assert fresh.hessian(np.array([0.3, 0.2])).tolist() == used.hessian(np.array([0.3, 0.2])).tolist()


def test_the_calls_are_as_many_as_the_docs_state():
    calls, n = [], 20
    f = objective(lambda p: calls.append(1) or rosen(p), np.full(n, 1.5))
    p = np.linspace(1, 2, n)

    def count(ask, *arguments):
        calls.clear()
        ask(*arguments)
        return len(calls)

    assert count(f.gradient, p) <= 12 * n
    assert count(f.gradient, p) == 2 * n + 1
    assert count(f.hessian, p) <= 2 * n * n + 6 * n
    f.product(p, p)
    assert count(f.product, p, -p) <= 4 * n + 8
