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


def finest(formula, reach):
    window = (-reach, reach, -reach, reach)
    picture = replies(LandscapeRequest(scene=scene_of(formula, [1, 1]), window=window, columns=640, rows=640))[-1]
    shares = np.frombuffer(b64decode(picture.contours), "<u2").reshape(-1, 2)
    return picture, reach * (2 * (shares[shares[:, 0] < 65535] / 65534) - 1)


@pytest.mark.parametrize("formula", ["sin(x*y)", "sin(9x)+sin(9y)", "sin(1e9*x*y)", "log(sin(x*y))", "tan(x^2+y^2)"])
def test_contours_are_bounded_and_say_so(formula):
    picture, _ = finest(formula, 100)
    assert picture.thinned
    assert len(picture.contours) < 1_200_000
    assert len(b64decode(picture.shade)) == picture.rows * picture.columns


def test_the_contours_that_are_kept_are_whole():
    picture, points = finest("sin(x)+sin(y)", 40)
    assert picture.thinned and len(picture.levels) > 1
    errors = np.abs(np.sin(points).sum(axis=1)[:, None] - picture.levels)
    assert errors.min(axis=1).max() < 0.01
    # f is periodic, so each of the 12 × 12 whole periods in view has every level.
    periods = np.floor(points / (2 * np.pi))
    inside = ((periods >= -6) & (periods < 6)).all(axis=1)
    found = np.unique(np.column_stack([periods, errors.argmin(axis=1)])[inside], axis=0)
    assert len(found) == 144 * len(picture.levels)


def test_an_egg_box_keeps_every_level():
    picture, _ = finest("20+x^2+y^2-10cos(2pi*x)-10cos(2pi*y)", 4)
    assert (picture.thinned, len(picture.levels)) == (False, 15)


def test_a_clock_that_stands_still_gives_the_same_landscape(monkeypatch):
    scene = {"problem": "x^2 + 3y^2", "start": [1, 1], "methods": []}
    request = LandscapeRequest(scene=scene, window=(-1, 1, -1, 1), columns=40, rows=40)
    usual = replies(request)[-1].levels
    monkeypatch.setattr("thalweg.panels.landscape.perf_counter", lambda: 0.0)
    assert replies(request)[-1].levels.tolist() == usual.tolist()
