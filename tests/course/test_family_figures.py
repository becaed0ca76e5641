"""The figures that the lessons on many dimensions quote."""

import numpy as np
import pytest

import thalweg


def arrival(method, name, dimension, **settings):
    """The first row whose ‖g‖ is 10⁻⁴ of the start's, and the gradients spent by then."""
    problem = {"kind": "family", "name": name, "dimension": dimension} | settings
    (run,) = thalweg.run({"problem": problem}, methods=method, max_steps=1200).runs
    row = np.flatnonzero(run.gradient_norms <= 1e-4 * run.gradient_norms[0])[0]
    return row, run.cost.gradients[row]


def about(count):
    return pytest.approx(count, rel=0.1)


def gd(rate):
    return {"method": "gd", "rate": rate}


def hybrid(first, then, switch_after):
    return {"method": "hybrid", "first": first, "then": then, "switch_after": switch_after}


@pytest.mark.parametrize(
    ("dimension", "settings", "steps"),
    [
        (100, {"distinct": 2}, 2),
        (100, {"distinct": 5}, 5),
        (1000, {"distinct": 5}, 5),
        (100, {"distinct": 5, "spread": 0.01}, about(12)),
        (100, {}, about(34)),
    ],
)
def test_cg_takes_a_step_for_each_distinct_eigenvalue(dimension, settings, steps):
    assert arrival("cg", "spectrum", dimension, **settings)[0] == steps


def test_rounding_makes_cg_take_over_n_steps():
    assert arrival("cg", "spectrum", 20, condition=1e4)[0] > 20


@pytest.mark.parametrize(
    ("n", "descent", "full", "truncated"), [(2, 85, 12, 12), (10, 81, 44, 44), (100, 71, 227, 30), (1000, 64, 244, 30)]
)
def test_full_hessian_free_loses_as_n_grows_and_truncation_cures_it(n, descent, full, truncated):
    methods = gd(2 / 21), {"method": "hessian_free", "inner_steps": n}, "hessian_free"
    assert [arrival(method, "soft_valley", n)[1] for method in methods] == [descent, about(full), about(truncated)]


def test_hessian_free_wins_on_an_ill_conditioned_quadratic():
    costs = [arrival(method, "spectrum", 100, condition=1000)[1] for method in ("hessian_free", gd(0.0019))]
    assert costs == [about(112), 1088]


@pytest.mark.parametrize(
    ("method", "gradients"),
    [
        (gd(0.5), 21),
        (gd(1), 7),
        ("hessian_free", about(45)),
        (hybrid(gd(0.5), "hessian_free", 5), about(15)),
        (hybrid(gd(0.5), "hessian_free", 3), about(26)),
        (hybrid("hessian_free", gd(0.5), 5), about(53)),
    ],
)
def test_the_order_of_a_hybrid_matters(method, gradients):
    assert arrival(method, "soft_abs", 100)[1] == gradients
