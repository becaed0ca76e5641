import numpy as np
import pytest
from numpy.testing import assert_allclose

from methods.support import CONVEX, Counting, SoftValley, method, path, random_quadratic, run
from thalweg.numerics.preconditioner import jacobi, probed_diagonal
from thalweg.problems.quadratic import QuadraticObjective
from thalweg.runs.driver import driver_for

NAMES = ["cg", "newton_cg", "hessian_free"]
BETAS = ["polak_ribiere", "fletcher_reeves", "hestenes_stiefel", "daniel"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("cg", {"beta": beta}) for beta in BETAS] + [(name, {"inner_steps": 3}) for name in NAMES[1:]],
)
def test_preconditioned_cg_is_plain_cg_in_other_coordinates(name, options):
    f, start = random_quadratic(6, 0)
    units = np.geomspace(0.1, 10, 6)
    A, start = f.A * np.outer(units, units), start / units
    root = np.sqrt(A.diagonal())
    plain = path(method(name, **options), QuadraticObjective(A / np.outer(root, root), np.zeros(6)), root * start, 3)
    solver = method(name, preconditioner="diagonal", **options)
    assert_allclose(path(solver, QuadraticObjective(A, np.zeros(6)), start, 3) * root, plain, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "case", [("x^4+x+(y-1)^2", (0, 0)), ("x^4-2x^2+y^2+x*y", (0.1, 0.3)), ("x^4+y^4+x*y+x", (0, 0)), CONVEX]
)
def test_a_diagonal_that_is_zero_or_negative_still_descends(name, case):
    result = run(case, name, preconditioner="diagonal")
    assert (np.diff(result.values) <= 1e-14).all() and result.verdict.kind == "minimum"


def test_the_diagonal_costs_a_few_products_in_many_dimensions_and_no_matrix():
    f = Counting(SoftValley(5000))
    solver = method("hessian_free", product="exact", preconditioner="diagonal")
    result = driver_for(f, solver, np.full(5000, 0.5), 1).finish()
    assert (result.inner_steps[1], result.cost.products[1], f.calls["hessians"]) == (1, 12 + 1, 0)


def test_probing_is_exact_on_a_band_and_never_near_zero_on_a_full_matrix():
    n, rng = 300, np.random.default_rng(0)
    full = np.cov(rng.normal(size=(n, 40)))
    band = np.triu(np.tril(full, 5), -5)
    assert_allclose(probed_diagonal(band.dot, n), band.diagonal())
    assert (jacobi(probed_diagonal(full.dot, n)) > 0.01 * full.diagonal()).all()
