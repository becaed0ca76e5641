"""SciPy on the two-variable problems of Moré, Garbow and Hillstrom (1981)."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from methods.support import CONVEX, ROSENBROCK, method, path, problem, run

PROBLEMS = {
    "rosenbrock": ROSENBROCK,
    "freudenstein_roth": ("(-13+x+((5-y)*y-2)*y)^2+(-29+x+((y+1)*y-14)*y)^2", (0.5, -2)),
    "powell_badly_scaled": ("(10000x*y-1)^2+(exp(-x)+exp(-y)-1.0001)^2", (0, 1)),
    "brown_badly_scaled": ("(x-1e6)^2+(y-2e-6)^2+(x*y-2)^2", (1, 1)),
    "beale": ("(1.5-x*(1-y))^2+(2.25-x*(1-y^2))^2+(2.625-x*(1-y^3))^2", (1, 1)),
    "jennrich_sampson": ("+".join(f"({2 + 2 * i}-exp({i}x)-exp({i}y))^2" for i in range(1, 11)), (0.3, 0.4)),
}
METHODS = [
    ("cg", {}),
    ("cg", {"line_search": "wolfe"}),
    ("newton", {"safeguard": "line_search"}),
    ("newton", {"safeguard": "damping"}),
    ("newton_cg", {}),
    ("hessian_free", {"product": "exact"}),
    ("bfgs", {}),
    ("bfgs", {"line_search": "exact"}),
    ("lbfgs", {}),
    ("trust_region", {}),
    ("trust_region", {"solver": "steihaug"}),
    ("trust_region", {"solver": "dogleg"}),
    ("nelder_mead", {}),
]


@cache
def scipys_answer(name):
    f, start = problem(*PROBLEMS[name])
    with np.errstate(all="ignore"):
        return minimize(f.value, start, jac=f.gradient, method="BFGS", options={"gtol": 1e-12, "maxiter": 5000}).x


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize(("solver", "options"), METHODS, ids=str)
def test_a_method_ends_at_scipys_minimum(solver, options, name):
    result = run(PROBLEMS[name], solver, **options)
    if (solver, name) == ("cg", "powell_badly_scaled") and result.verdict.kind != "minimum":
        # A condition number of 10¹⁸ can be beyond CG, which must then say so.
        assert result.verdict.kind in ("limit", "stalled") and result.values[-1] < 1e-6
    else:
        assert_allclose(result.points[-1], scipys_answer(name), rtol=1e-5, atol=1e-8)
        assert result.verdict.kind == "minimum"


def scipys_path(case, name, count, **options):
    f, start = problem(*case)
    points = []
    derivatives = {} if name == "Nelder-Mead" else {"jac": f.gradient, "hess": f.hessian}
    options |= {"maxiter": count + 1}
    minimize(f.value, start, method=name, callback=lambda p: points.append(p.copy()), options=options, **derivatives)
    return points[:count]


@pytest.mark.parametrize(("case", "count"), [(ROSENBROCK, 20), (CONVEX, 3)])
def test_the_dogleg_takes_scipys_steps(case, count):
    ours = path(method("trust_region", solver="dogleg"), *problem(*case), count)
    assert_allclose(ours[1:], scipys_path(case, "dogleg", count), atol=1e-9)


@pytest.mark.parametrize("case", [ROSENBROCK, CONVEX, ("sin(9x)*cos(7y)+x^2+y^2", (1.3, 2.1))])
def test_the_simplex_takes_scipys_steps(case):
    f, start = problem(*case)
    simplex = np.vstack([start, start + 0.5 * np.eye(2)])
    theirs = scipys_path(case, "Nelder-Mead", 30, initial_simplex=simplex, xatol=0, fatol=0)
    assert_allclose(path(method("nelder_mead", size=0.5), f, start, 30)[1:], theirs, atol=1e-10)
