import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from methods.support import CONVEX, ROSENBROCK, method, problem, run, steps

# Boyd and Vandenberghe's example (9.20) is the sum of exp(Ap − 0.1).
A = np.array([[1, 3], [1, -3], [-1, 0]])
BOYD = {"c1": 0.1, "shrink": 0.7}


def boyds_descent(p, newton, count, first=1):
    """Their algorithms 9.2, 9.3 and 9.5, with derivatives by hand."""
    rows = []
    for _ in range(count):
        terms, t = np.exp(A @ p - 0.1), first
        g = A.T @ terms
        d = -np.linalg.solve(A.T * terms @ A, g) if newton else -g
        while np.exp(A @ (p + t * d) - 0.1).sum() > terms.sum() + 0.1 * t * g @ d:
            t *= 0.7
        p = p + t * d
        rows.append([*p, t])
    return rows


@pytest.mark.parametrize("first", [1, 3])
@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("steepest", {"line_search": "backtracking"}, 15),
        ("newton", {"safeguard": "line_search"}, 4),
        ("newton_cg", {}, 4),
        ("hessian_free", {"product": "exact"}, 4),
    ],
)
def test_backtracking_is_boyd_and_vandenberghes(name, options, count, first):
    result = run(CONVEX, name, count, **options, **BOYD, first_step=first)
    rows = np.column_stack([result.points, result.columns["alpha"]])[1:]
    assert_allclose(rows, boyds_descent(np.array(CONVEX[1]), name != "steepest", count, first), atol=1e-10)


@pytest.mark.parametrize("name", ["steepest", "cg", "bfgs", "lbfgs", "newton_cg", "hessian_free"])
def test_each_step_meets_the_wolfe_conditions_that_were_asked_for(name):
    search = {"line_search": "wolfe"} if "line_search" in type(method(name)).model_fields else {}
    result, (f, _) = run(ROSENBROCK, name, 8, **search, c1=0.3, c2=0.35), problem(*ROSENBROCK)
    for p, q in zip(result.points, result.points[1:], strict=False):
        slope = f.gradient(p) @ (q - p)
        assert f.value(q) <= f.value(p) + 0.3 * slope and abs(f.gradient(q) @ (q - p)) <= -0.35 * slope


@pytest.mark.parametrize("given", ["bfgs:c1=0.9", "cg:line_search=wolfe,c1=0.2", "newton_cg:c1=0.3,c2=0.2"])
def test_c1_must_be_below_c2(given):
    with pytest.raises(thalweg.InputError, match="c1 must be below c2") as error:
        thalweg.run(*ROSENBROCK, methods=[given])
    assert error.value.field == "methods.0.c1"


def test_a_trial_says_which_condition_it_failed():
    # On x² from 1, these constants accept α from 0.45 to 0.55, and f falls enough up to 0.91.
    for first, words in [(0.1, "curvature"), (0.6, "curvature"), (0.95, "sufficient decrease"), (0.5, "kept")]:
        (step,) = steps(("x^2", (1,)), "steepest", 1, line_search="wolfe", c1=0.09, c2=0.1, first_step=first)
        assert words in step.explain().inner[0]().summary


@pytest.mark.parametrize(
    ("given", "option", "advice"),
    [
        ("steepest:c1=0.1", "c1", "Set line_search to wolfe or backtracking"),
        ("bfgs:shrink=0.7", "shrink", "Set line_search to backtracking"),
        ("newton:first_step=2", "first_step", "Set safeguard to line_search"),
        ("newton_cg:c2=0.5,shrink=0.7", "shrink", "A Wolfe search"),
    ],
)
def test_a_constant_that_the_search_does_not_use_is_refused(given, option, advice):
    with pytest.raises(thalweg.InputError, match=advice) as error:
        thalweg.run(*ROSENBROCK, methods=[given])
    assert error.value.field == f"methods.0.{option}"
