import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import thalweg
from thalweg.runs.driver import drive
from thalweg.runs.result import to_json
from thalweg.scene.scene import read_scene

VALLEY = "(1-x)^2 + 100(y - x^2)^2"


def driver(method, **options):
    return drive(read_scene({"problem": VALLEY, "start": [-1.2, 1], "methods": [method]}), 0, **options)


def test_a_run_in_slices_is_the_same_run():
    sliced, parts = driver("bfgs"), []
    while sliced.verdict is None:
        first = sliced.row_count
        sliced.advance(to_row=first + 2)
        parts.append(sliced.rows(first))
    whole = driver("bfgs").finish()
    assert_array_equal(np.concatenate([part.points for part in parts]), whole.points)
    assert_array_equal(np.concatenate([part.cost.gradients for part in parts]), whole.cost.gradients)
    assert_array_equal(sliced.recent, whole.points[-3:])
    assert sliced.verdict == whole.verdict
    assert sliced.rows(sliced.row_count).points.shape == (0, 2)


def test_a_run_with_no_time_says_so():
    assert "out of time" in driver("cg", seconds=0).finish().verdict.message


@pytest.mark.parametrize(
    ("method", "values", "gradients", "hessians", "products", "inner_steps"),
    [
        ({"method": "gd", "rate": 1e-3}, 0, 1, 0, 0, 0),
        ("newton", 0, 1, 1, 0, 0),
        ({"method": "hessian_free", "safeguard": "none"}, 0, 3, 0, 0, 2),
        ({"method": "hessian_free", "safeguard": "none", "product": "exact"}, 0, 1, 0, 2, 2),
    ],
)
def test_only_what_the_method_asks_for_is_counted(method, values, gradients, hessians, products, inner_steps):
    (run,) = thalweg.run(VALLEY, (-1.2, 1), [method], max_steps=3).runs
    assert_array_equal(list(vars(run.cost).values()), np.outer([values, gradients, hessians, products], range(4)))
    assert_array_equal(run.inner_steps, [0] + 3 * [inner_steps])


def test_100_000_steps_are_all_recorded():
    (run,) = thalweg.run(VALLEY, (-1.2, 1), {"method": "gd", "rate": 1e-5}, max_steps=100_000).runs
    assert run.points.shape == (100_001, 2)
    assert run.verdict.kind == "limit"


def test_a_number_that_is_not_finite_is_written_as_null():
    (run,) = json.loads(to_json(thalweg.run("log(x)", [-1], "newton")))["runs"]
    assert (run["values"], run["final"], run["verdict"]["kind"]) == ([None], [-1], "undefined")


def test_mini_batches_that_hop_between_points_are_no_cycle():
    # Each step lands on one datum, and none is the minimum of the whole cost.
    problem = {"kind": "fit", "model": "y = a*x", "data": "x,y\n1,0\n1,2"}
    (run,) = thalweg.run({"problem": problem}, [5], {"method": "gd", "rate": 1, "batch_size": 1}).runs
    assert set(run.points[1:, 0]) == {0, 2}
    assert run.verdict.kind == "limit"
