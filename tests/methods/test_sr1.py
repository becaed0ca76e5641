import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.methods.sr1 import updated

ROSENBROCK = "100(y - x^2)^2 + (1 - x)^2"


def test_n_independent_steps_give_the_hessian_of_a_quadratic_even_if_it_curves_down():
    rng = np.random.default_rng(0)
    H, B = rng.normal(size=(5, 5)), np.eye(5)
    for s in rng.normal(size=(5, 5)):
        B = updated(B, s, (H + H.T) @ s)
    assert_allclose(B, H + H.T, atol=1e-9)


def test_an_update_that_would_divide_by_almost_nothing_is_skipped():
    B = np.eye(2)
    assert updated(B, np.array([1.0, 0]), np.array([1 + 1e-12, 1])) is B


@pytest.mark.parametrize("solver", ["exact", "dogleg", "steihaug"])
def test_the_radius_follows_algorithm_6_2_at_one_gradient_a_trial(solver):
    run = thalweg.run(ROSENBROCK, [-1.2, 1], {"method": "sr1", "solver": solver}, max_steps=5000).runs[0]
    radius, rho = run.columns["radius"][1:], run.columns["rho"][1:]
    lengths = np.linalg.norm(np.diff(run.points, axis=0), axis=1)
    growth = np.where(rho < 0.1, 0.5, np.where((rho > 0.75) & (lengths > 0.8 * radius), 2, 1))
    assert_allclose(radius[1:], (growth * radius)[:-1])
    assert ((lengths > 0) == (rho > 1e-4)).all()
    assert (run.verdict.kind, run.cost.hessians[-1], run.cost.gradients[-1]) == ("minimum", 0, len(run.points))


@pytest.mark.parametrize("safeguard", ["none", "line_search"])
def test_a_fraction_of_newtons_step_shrinks_the_error_on_a_quadratic_by_the_rest(safeguard):
    method = {"method": "newton", "fraction": 0.25, "safeguard": safeguard}
    run = thalweg.run("x^2 + xy + 9y^2", [3, 1], method, max_steps=6).runs[0]
    assert_allclose(run.points, np.outer(0.75 ** np.arange(7), [3, 1]))
