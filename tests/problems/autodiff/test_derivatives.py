import math
from functools import cache

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from thalweg.problems.autodiff.compiler import Kernel
from thalweg.problems.autodiff.derivatives import PARTIALS, Differentiator
from thalweg.problems.autodiff.graph import Graph
from thalweg.problems.autodiff.primitives import CONDITIONS, ON_ARRAYS
from thalweg.problems.formula import FormulaProblem
from thalweg.problems.formula.reading import read

NAN = math.nan
BELOW_ONE, ABOVE_ONE = math.nextafter(1, 0), math.nextafter(1, 2)


def both_signs(*sizes):
    return [(sign * size,) for size in sizes for sign in (1, -1)]


def single(*numbers):
    return [(number,) for number in numbers]


ANYWHERE = both_signs(1e-100, 1e-9, 0.3, 1, 2.5, 30) + single(0)
POSITIVE = single(1e-100, 1e-9, 0.3, BELOW_ONE, 1, 7, 1e100)
WITHIN_ONE = both_signs(1e-100, 1e-9, 0.3, 1 - 1e-9, BELOW_ONE) + single(0)
BETWEEN_STEPS = both_signs(1e-100, 0.3, BELOW_ONE, ABOVE_ONE, 1e9 + 0.5)
PAIRS = [(0.3, 2), (-3, 0.7), (2, -5), (-1, -1.5), (1e-100, 3e-100), (3e100, -1e100), (0, 2)]
EXACT = {
    "add": (lambda x, y: x + y, PAIRS),
    "subtract": (lambda x, y: x - y, PAIRS),
    "multiply": (lambda x, y: x * y, PAIRS),
    "divide": (lambda x, y: x / y, PAIRS),
    "pow": (mpmath.power, [(0.3, 2), (2, -5.5), (1, 3), (7, 0), (7, 1), (1e-100, 2.5), (1e100, 0.5), (ABOVE_ONE, 1e9)]),
    "hypot": (mpmath.hypot, PAIRS),
    "atan2": (mpmath.atan2, [*PAIRS, (2, 0), (1e-100, -1)]),
    "sqrt": (mpmath.sqrt, POSITIVE),
    "log": (mpmath.log, POSITIVE),
    "log1p": (mpmath.log1p, POSITIVE + single(0, -1e-100, -BELOW_ONE)),
    "exp": (mpmath.exp, ANYWHERE + both_signs(700)),
    "expm1": (mpmath.expm1, ANYWHERE + both_signs(700)),
    "sin": (mpmath.sin, ANYWHERE + both_signs(math.pi, 1e15)),
    "cos": (mpmath.cos, ANYWHERE + both_signs(math.pi / 2, 1e15)),
    "tan": (mpmath.tan, ANYWHERE + both_signs(math.pi / 2)),
    "asin": (mpmath.asin, WITHIN_ONE),
    "acos": (mpmath.acos, WITHIN_ONE),
    "atan": (mpmath.atan, ANYWHERE + both_signs(1e50, 1e200)),
    "sinh": (mpmath.sinh, ANYWHERE + both_signs(700)),
    "cosh": (mpmath.cosh, ANYWHERE + both_signs(700)),
    "tanh": (mpmath.tanh, ANYWHERE + both_signs(300, 1000)),
    "asinh": (mpmath.asinh, ANYWHERE + both_signs(1e100, 1e200)),
    "acosh": (mpmath.acosh, single(ABOVE_ONE, 1 + 1e-9, 2.5, 1e100, 1e200)),
    "atanh": (mpmath.atanh, WITHIN_ONE),
    "erf": (mpmath.erf, both_signs(1e-100, 1e-9, 0.3, 2.5, 6) + single(0)),
    "fabs": (abs, BETWEEN_STEPS),
    "sign": (mpmath.sign, BETWEEN_STEPS),
    "floor": (mpmath.floor, BETWEEN_STEPS),
    "ceil": (mpmath.ceil, BETWEEN_STEPS),
    "sech_squared": (lambda x: mpmath.sech(x) ** 2, ANYWHERE + both_signs(1000)),
    "one_minus_square": (lambda x: 1 - x * x, WITHIN_ONE),
}


@cache
def reference(op, x, y):
    """The value, the gradient and the Hessian's lower triangle. So many digits serve arguments from 1e-100 to 1e200."""
    exact, points = EXACT[op]
    with mpmath.workdps(360):
        h = mpmath.mpf(10) ** -180
        if len(points[0]) == 1:
            f, g, H = (float(mpmath.diff(exact, x, order, h=h)) for order in range(3))
            return [f, g, 0, H, 0, 0]
        orders = (0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)
        return [float(mpmath.diff(exact, (x, y), order, h=h)) for order in orders]


def test_every_primitive_is_compared_with_mpmath():
    assert set(EXACT) == {*ON_ARRAYS, *PARTIALS} - CONDITIONS - {"where"}


# A spare third variable makes the gradient run backwards.
@pytest.mark.parametrize("variables", ["xy", "xyz"])
@pytest.mark.parametrize("op", EXACT)
def test_a_primitive_and_two_of_its_derivatives_agree_with_mpmath(op, variables):
    points = EXACT[op][1]
    graph, arity = Graph("xyz"), len(points[0])
    differentiator = Differentiator(graph, variables)
    f = graph.apply(op, *differentiator.variables[:arity])
    g = differentiator.gradient(f)
    H = differentiator.hessian(g)
    kernel = Kernel([f, *g[:2], *H[0], *H[1]])
    for point in points:
        inputs = np.array([*point, 0, 0][:3], float)
        expected = reference(op, *inputs[:2].tolist())
        with np.errstate(all="ignore"):
            found = [kernel.on_scalars(*inputs), np.hstack(kernel.on_arrays(*inputs[:, None]))]
        if abs(point[0]) != 1000:  # There cosh overflows, and `math` raises.
            found.append(kernel.on_floats(*inputs.tolist()))
        for results in found:
            assert_allclose(results, expected, rtol=1e-13, atol=1e-300, err_msg=str(point))


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("sqrt(x)", 0, (0, NAN, NAN)),
        ("x^1.5", 0, (0, 0, NAN)),
        ("x^2.5", 0, (0, 0, 0)),
        ("x^a where a = 0.5", 0, (0, NAN, NAN)),
        ("x^a where a = 1.5", 0, (0, 0, NAN)),
        ("0^x", 0.5, (0, 0, 0)),
        ("0^x", 0, (1, NAN, NAN)),
        ("asin(x)", 1, (math.pi / 2, NAN, NAN)),
        ("acos(x)", -1, (math.pi, NAN, NAN)),
        ("acosh(x)", 1, (0, NAN, NAN)),
        ("hypot(x, 0)", 0, (0, NAN, NAN)),
        ("log1p(x)", -1, (NAN, NAN, NAN)),
        ("atan2(x, 0)", 0, (NAN, NAN, NAN)),
        ("abs(x)", 0, (0, 0, 0)),
        ("max(x, 3x)", 0, (0, 2, 0)),
        ("floor(x) + sign(x)", 0, (0, 0, 0)),
        ("sqrt(x^2)", 0, (0, NAN, NAN)),
        ("sqrt(x*sign(x))", 0, (0, NAN, NAN)),
        ("sqrt(a*x) where a = 1", 0, (0, NAN, NAN)),
        ("sqrt(a*x) where a = 0", 0, (0, 0, 0)),
        ("sqrt(max(x, 0))", -1, (0, 0, 0)),
        ("sqrt(x*floor(x))", 0.5, (0, 0, 0)),
        ("tanh(x)", 1000, (1, 0, 0)),
        ("(x > 0) + (x > 1) - (x > 2)*x", 3, (-1, -1, 0)),
    ],
)
def test_at_the_edge_of_a_domain_a_derivative_is_nan_only_if_there_is_none(text, x, expected):
    f, p = FormulaProblem(formula=text).objective(), np.array([float(x)])
    assert_array_equal([f.value(p), f.gradient(p)[0], f.hessian(p)[0, 0]], expected)
    assert_array_equal(f.values(p[None]), expected[:1])


def test_formulas_in_one_graph_share_their_work():
    graph = Graph("xy")
    differentiator = Differentiator(graph, "xy")
    f, c = graph.include(*(read(text).program.value for text in ("sin(x*y) + x", "sin(x*y)")))
    f_gradient, c_gradient = differentiator.gradient(f), differentiator.gradient(c)
    assert f_gradient[1] is c_gradient[1]
    kernel = Kernel([f, c, *f_gradient, *c_gradient, *differentiator.hessian(c_gradient)[1]])
    assert kernel.on_floats(0.0, 3.0) == (0, 0, 4, 0, 3, 0, 1, 0)
