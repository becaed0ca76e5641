import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from viewing import ROSENBROCK, SHEWCHUK, detail_of


def stretched(*scene, **view):
    return detail_of(*scene, panels=["stretched"], **view).stretched


def mapped(view, frame, points):
    return points @ view.maps[frame][:4].reshape(2, 2) + view.maps[frame][4:]


@given(seed=st.integers(0, 2**32))
def test_cg_meets_at_a_right_angle_and_the_rings_are_circles(seed):
    rng = np.random.default_rng(seed)
    problem = {"kind": "quadratic", "condition": rng.uniform(1.5, 500), "angle": rng.uniform(-90, 90)}
    view = stretched(problem, rng.uniform(-3, 3, 2).tolist(), "cg", step=1)
    (corner,) = view.corners
    first, second = np.diff(mapped(view, -1, corner.points), axis=0)
    assert abs(first @ second) <= 1e-7 * np.linalg.norm(first) * np.linalg.norm(second)
    assert corner.angles[-1] == pytest.approx(90, abs=1e-5) and corner.right[-1]
    *rings, centre = (mapped(view, -1, shape.points) for shape in view.shapes)
    for ring in rings:
        radii = np.linalg.norm(ring - centre, axis=1)
        assert_allclose(radii, radii[0], rtol=1e-8)
    assert all(np.abs(mapped(view, frame, corner.points)).max() <= 1 + 1e-9 for frame in (0, 50, 100))


def test_the_right_angle_moves_from_steepest_descent_to_cg():
    cg, steepest = stretched(SHEWCHUK, [-2, -2], "steepest", "cg", run=1, step=1).corners
    assert_allclose(cg.angles[[0, -1]], [69.53, 90], atol=0.005)
    assert_allclose(steepest.angles[[0, -1]], [90, 119.93], atol=0.005)
    assert np.flatnonzero(cg.right).tolist() == [100]
    assert np.flatnonzero(steepest.right).tolist() == [0]


@pytest.mark.parametrize(
    ("method", "right"),
    [
        ({"method": "cg"}, False),
        ({"method": "cg", "beta": "daniel"}, True),
        ("newton_cg", True),
        ("hessian_free", True),
    ],
)
def test_off_a_quadratic_only_true_conjugacy_is_marked(method, right):
    (corner,) = stretched("x^4+x^2+x*y+y^2", [1, 3], method, step=1).corners
    assert corner.right[-1] == right


@pytest.mark.parametrize(
    ("formula", "start", "obstacle"),
    [
        ("x^2-y^2", [1, 1], "not positive definite"),
        ("(x+y)^2", [1, 1], "singular"),
        ("log(x)+y^2", [-1, 1], "no value"),
    ],
)
def test_what_cannot_be_stretched_says_why(formula, start, obstacle):
    view = stretched(formula, start, "cg")
    assert obstacle in view.obstacle
    assert view.corners == []


def test_the_landscape_covers_the_picture_at_the_chosen_morph():
    view = stretched(ROSENBROCK, [-1.2, 1], "newton_cg", morph=0.5)
    assert_allclose(mapped(view, 50, view.landscape.corners), 2.3 * np.array([[-1, -1], [1, -1], [-1, 1]]), atol=1e-9)


def test_a_turn_that_leaves_the_plane_is_still_called_conjugate():
    bowl = {"kind": "family", "name": "spectrum", "dimension": 20}
    cg, steepest = stretched(bowl, None, "steepest", "cg", run=1, step=1).corners
    assert cg.conjugate and not cg.right[-1]
    assert not steepest.conjugate
