import math
import random

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from thalweg.problems.formula import FormulaProblem
from thalweg.problems.formula.functions import FUNCTIONS


def objective(text, **parameters):
    return FormulaProblem(formula=text, parameters=parameters).objective()


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("sqrt(x)^2", -1),
        ("x/x", 0),
        ("0*log(x)", -1),
        ("log(x) - log(x)", -1),
        ("log(x)^0", -1),
        ("log(x)", 0),
        ("exp(log(x))", -1),
        ("max(log(x), 1)", -1),
        ("min(1, 1/x)", 0),
        ("atan(1/x)", 0),
        ("x^-2", 0),
        ("x^0.5", -1),
        ("x^(3/2)", -1),
        ("x^(-1/3)", 0),
        ("(-2)^x", 0.5),
        ("0^x", -1),
        ("asin(x)", 2),
        ("x + 0*asin(2)", 1),
        ("x + 1/0", 1),
        ("atanh(x)", 1),
        ("1/(1 - exp(x))", 0),
        ("log(exp(x) - 2)", 0),
        ("where(log(x) > 0, 1, 2)", -1),
        (r"\begin{cases} x & x > 0 \end{cases}", -1),
        ("sign(x)", math.nan),
    ],
)
def test_everything_is_nan_outside_the_domain(text, x):
    f, p = objective(f"f(x, y) = {text} + y^2"), np.array([x, 1.0])
    results = f.value(p), f.gradient(p), f.hessian(p), f.product(p, np.ones(2)), f.values(p[None])
    assert all(np.isnan(result).all() for result in (*results, *f.value_and_gradient(p)))


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("log(1 + e^x)", 1000, (1000, 1, 0)),
        ("log(1 + exp(x))", -100, (math.exp(-100),) * 3),
        ("softplus(x)", 0, (math.log(2), 0.5, 0.25)),
        ("log(exp(x) + 2exp(2x) + 3)", 1000, (2000 + math.log(2), 2, 0)),
        ("log(exp(x) + exp(2x))", -1000, (-1000, 1, 0)),
        ("log2(1 + 2^x)", 5000, (5000, 1, 0)),
        ("1/(1 + exp(-x))", -1000, (0, 0, 0)),
        ("exp(x)/(1 + exp(x))", 1000, (1, 0, 0)),
        ("(1 + exp(x))^-2", 1000, (0, 0, 0)),
        ("-log(sigmoid(x))", -1000, (1000, -1, 0)),
        ("log(cosh(x))", -1000, (1000 - math.log(2), -1, 0)),
        ("log(cosh(x))", 0, (0, 0, 1)),
        ("sinh(x)/cosh(x) + csch(x)", -1000, (-1, 0, 0)),
        ("sinh(x)/2", 0, (0, 0.5, 0)),
        ("min(exp(x), 1)", 1000, (1, 0, 0)),
        ("x^2", 0, (0, 0, 2)),
        ("x^a where a = 2", 0, (0, 0, 2)),
        ("x^a where a = 1", 0, (0, 1, 0)),
        ("x^a where a = 0", 0, (1, 0, 0)),
        ("x^a where a = 2.5", 0, (0, 0, 0)),
        ("x^a where a = 3", -2, (-8, 12, -12)),
        ("x^a where a = 2.5", -2, (math.nan,) * 3),
        ("x^(1/3)", -8, (-2, 1 / 12, 1 / 144)),
        ("x^(1/n) where n = 3", -8, (-2, 1 / 12, 1 / 144)),
        ("x^-(2/3)", -1, (1, 2 / 3, 10 / 9)),
        ("x^(4/3)", 0, (0, 0, math.nan)),
        ("sqrt(x)", 0, (0, math.nan, math.nan)),
        ("x log(x) if x > 0 else x^2", -1, (1, -2, 2)),
        ("where(x > 0 and log(x) > 1, 1, x)", -1, (-1, 1, 0)),
        ("exp(x)", 1000, (math.inf,) * 3),
    ],
)
def test_value_and_derivatives_at_hard_points(text, x, expected):
    f, p = objective(text), np.array([float(x)])
    assert_allclose([f.value(p), f.gradient(p)[0], f.hessian(p)[0, 0]], expected, rtol=1e-12)
    assert_allclose(f.values(p[None]), expected[:1], rtol=1e-12)


def test_a_cone_has_a_value_but_no_gradient_at_its_tip():
    value, g = objective("sqrt(x^2 + y^2) + 1").value_and_gradient(np.zeros(2))
    assert value == 1
    assert np.isnan(g).all()


def test_overflow_is_not_mistaken_for_leaving_the_domain():
    f, p = objective("x^4 - y^2"), np.array([1e200, 1e200])
    assert f.value(p) == f.values(p[None])[0] == math.inf


def test_results_and_objectives_do_not_share_memory():
    f, other = objective("a x^2 y", a=1), objective("a x^2 y", a=5)
    p = np.array([1.0, 2.0])
    results = f.gradient(p), f.value_and_gradient(p)[1], f.hessian(p), f.product(p, p)
    assert other.value(p) == 10
    f.gradient(-3 * p), f.hessian(-3 * p), f.product(-3 * p, p)
    for result, expected in zip(results, ([4, 1], [4, 1], [[4, 2], [2, 0]], [8, 2]), strict=True):
        assert_array_equal(result, expected)
    assert type(f.value(p)) is float


def test_a_power_has_a_derivative_by_its_exponent_where_the_base_is_zero():
    f, p = objective("f(b1, b2) = b1*x^b2", x=0), np.array([2.0, 1.5])
    assert_array_equal([f.value(p), *f.gradient(p), *f.hessian(p).ravel()], 0)


class OutsideError(Exception):
    pass


def real(function):
    def checked(*args):
        result = function(*args)
        if isinstance(result, mpmath.mpc) or not mpmath.isfinite(result):
            raise OutsideError
        return result

    return checked


UNARY = {
    **{name: real(getattr(mpmath, name)) for name in FUNCTIONS if hasattr(mpmath, name)},
    "abs": abs,
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "log2": real(lambda x: mpmath.log(x, 2)),
    "square": lambda x: x * x,
    "relu": lambda x: max(x, 0),
    "softplus": lambda x: mpmath.log(1 + mpmath.exp(x)),
}
UNARY = {name: function for name, function in UNARY.items() if FUNCTIONS[name].arity == 1}
BINARY = {
    "max": max,
    "min": min,
    "hypot": mpmath.hypot,
    "pow": real(mpmath.power),
    "logsumexp": lambda a, b: mpmath.log(mpmath.exp(a) + mpmath.exp(b)),
}
SUM, PRODUCT, POWER, ATOM = range(4)
RAISED = str.maketrans("-123", "⁻¹²³")


def expression(rng, depth):
    """A random text with as few brackets as school rules allow, how tightly it binds, and its function."""
    if depth == 0:
        number = round(rng.uniform(0.1, 3), 2)
        text, f = rng.choice([("x", lambda x, y: x), ("y", lambda x, y: y), (str(number), lambda x, y: number)])
        return text, ATOM, lambda x, y: mpmath.mpf(f(x, y))
    (a, a_binding, f), (b, b_binding, g) = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    start, end = rng.choice(["()", "（）", (r"\left(", r"\right)")])

    def left(binding):
        return a if a_binding >= binding else f"{start}{a}{end}"

    def right(binding):
        return b if b_binding >= binding else f"{start}{b}{end}"

    unary, binary, n = rng.choice(sorted(UNARY)), rng.choice(sorted(BINARY)), rng.choice([2, 3, -1, -2])
    raised = rng.choice([f"^{n}", f"**{n}", f".^({n})", f"^{{{n}}}", str(n).translate(RAISED)])
    times, prefix = rng.choice(["*", ".*", " × ", r" \cdot "]), rng.choice(["", "np."])
    return rng.choice(
        [
            (f"{a} + {b}", SUM, lambda x, y: f(x, y) + g(x, y)),
            (f"{a}{rng.choice('-−')}{right(PRODUCT)}", SUM, lambda x, y: f(x, y) - g(x, y)),
            (f"-{left(PRODUCT)}", SUM, lambda x, y: -f(x, y)),
            (f"{left(PRODUCT)}{times}{right(POWER)}", PRODUCT, lambda x, y: f(x, y) * g(x, y)),
            (f"{left(POWER)} ({b})", PRODUCT, lambda x, y: f(x, y) * g(x, y)),
            (f"{left(PRODUCT)}/{right(POWER)}", PRODUCT, lambda x, y: f(x, y) / g(x, y)),
            (rf"\frac{{{a}}}{{{b}}}", POWER, lambda x, y: f(x, y) / g(x, y)),
            (f"{left(ATOM)}{raised}", POWER, lambda x, y: f(x, y) ** n),
            (f"e^{left(POWER)}", POWER, lambda x, y: mpmath.exp(f(x, y))),
            (f"{prefix}{unary}({a})", ATOM, lambda x, y: UNARY[unary](f(x, y))),
            (f"{unary.title()}[{a}]", ATOM, lambda x, y: UNARY[unary](f(x, y))),
            (f"{binary}({a}, {b})", ATOM, lambda x, y: BINARY[binary](f(x, y), g(x, y))),
        ]
    )


def test_random_formulas_agree_with_mpmath():
    rng = random.Random(0)
    compared = 0
    for _ in range(300):
        text, _, exact = expression(rng, rng.randint(1, 4))
        p = np.array([rng.uniform(-2, 2), rng.uniform(-2, 2)])
        try:
            with mpmath.workdps(30):
                orders = (0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (1, 1), (0, 2)
                expected = [float(mpmath.diff(exact, p.tolist(), order)) for order in orders]
        except (OutsideError, ZeroDivisionError):
            expected = [math.nan] * 7
        if abs(expected[0]) > 1e6:
            continue
        problem = FormulaProblem(formula=f"f(x, y) = {text} + x")
        f = problem.objective()
        expected = np.add(expected, [p[0], 1, 0, 0, 0, 0, 0])
        found = [f.value(p), *f.gradient(p), *f.hessian(p).ravel()]
        assert_allclose(found, expected, rtol=1e-6, atol=1e-8, err_msg=text)
        assert_allclose(f.product(p, p), f.hessian(p) @ p, rtol=1e-6, atol=1e-8, err_msg=text)
        assert_allclose(f.values(p[None]), expected[:1], rtol=1e-6, atol=1e-8, err_msg=text)
        # The echo says the same as the text.
        assert_allclose(objective(problem.latex()).value(p), expected[0], rtol=1e-6, atol=1e-8, err_msg=text)
        compared += math.isfinite(expected[0])
    assert compared > 200
