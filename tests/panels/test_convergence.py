import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import replies
from thalweg.runs.cost import in_gradients
from viewing import ROSENBROCK, SHEWCHUK, scene_of


def comparison(*scene):
    return replies(RunRequest(scene=scene_of(*scene), compare=True))[-1].comparison


def test_the_minimum_is_known_to_more_digits_than_a_run_stops_at():
    found = comparison(SHEWCHUK, [-2, -2], "gd")
    assert found.lowest == pytest.approx(-10, abs=1e-14)
    assert_allclose(found.minima, [[2, -2]], atol=1e-14)


def test_the_minimum_is_found_for_a_run_that_is_still_on_its_way():
    assert_allclose(comparison(ROSENBROCK, [-1.2, 1], "gd").minima, [[1, 1]])


@pytest.mark.parametrize(("formula", "start"), [("x^2-y^2", [1, 1]), ("log(x)+y^2", [-1, 1])])
def test_no_minimum_is_invented(formula, start):
    found = comparison(formula, start, "gd", "newton")
    assert (found.lowest, found.minima) == (None, [])


def test_a_hessian_costs_n_gradients():
    assert in_gradients(thalweg.run(SHEWCHUK, (-2, -2), "newton").runs[0].cost, 2).tolist() == [0, 3]


def test_a_flat_point_that_another_run_passes_is_no_minimum():
    assert comparison("x^3", [1], "newton", {"method": "gd", "rate": 0.5}).lowest is None
