from base64 import b64decode

import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.panels.landmarks import LandmarksRequest
from thalweg.panels.landscape import LandscapeRequest
from thalweg.protocol.request import replies
from viewing import ROSENBROCK, scene_of

WINDOW = (-2, 2, -2, 2)


def landscape(formula):
    request = LandscapeRequest(scene=scene_of(formula, [1, 1]), window=WINDOW, columns=120, rows=80)
    picture = replies(request)[-1]
    shade = np.frombuffer(b64decode(picture.shade), np.uint8).reshape(picture.rows, picture.columns)
    shares = np.frombuffer(b64decode(picture.contours), "<u2").reshape(-1, 2)
    return picture, shade, -2 + 4 * (shares[shares[:, 0] < 65535] / 65534)


def test_contours_lie_on_their_levels():
    picture, _, points = landscape("x^2+3y^2")
    values = points**2 @ [1, 3]
    assert len(points) > 500
    assert np.abs(values[:, None] - picture.levels).min(axis=1).max() < 3e-3


@pytest.mark.parametrize("scale", ["1e-15", "1e15"])
def test_the_picture_does_not_depend_on_the_scale_of_f(scale):
    assert_allclose(landscape(f"{scale}*({ROSENBROCK})")[1].astype(int), landscape(ROSENBROCK)[1], atol=1)


def test_the_map_is_blank_exactly_where_f_has_no_value():
    _, shade, points = landscape("log(x)+y^2")
    assert ((shade == 0) == (np.linspace(-2, 2, 120) <= 0)).all()
    assert points[:, 0].min() > 0
    assert not landscape("sqrt(-1-x^2-y^2)")[1].any()


@pytest.mark.parametrize("formula", ["exp(1000x)+y", "0*x+0*y", "1/(x-y)", "floor(x)+floor(y)"])
def test_overflow_plateaus_and_poles_still_give_a_picture(formula):
    picture, shade, _ = landscape(formula)
    assert np.isfinite(picture.levels).all() and (shade > 0).mean() > 0.95


def test_himmelblau_has_nine_stationary_points_and_a_field_that_runs_downhill():
    scene = scene_of("(x^2+y-11)^2+(x+y^2-7)^2", [0, 0], layers=["stationary", "field"])
    (found,) = replies(LandmarksRequest(scene=scene, window=(-5, 5, -5, 5)))
    assert sorted(each.kind for each in found.stationary) == ["maximum"] + 4 * ["minimum"] + 4 * ["saddle"]
    assert max(np.linalg.norm(scene.objective.gradient(np.array(each.place))) for each in found.stationary) < 1e-9
    places, downhill = found.field[:, :2], found.field[:, 2:]
    assert (scene.objective.values(places + 1e-6 * downhill) < scene.objective.values(places)).all()
