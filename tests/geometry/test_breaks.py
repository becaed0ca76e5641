"""No panel draws a line across a pole or a jump, and none breaks a line that is merely steep."""

from base64 import b64decode

import numpy as np
import pytest

from thalweg.experiments.basins import BasinsRequest
from thalweg.panels.data import CurvesRequest
from thalweg.panels.landscape import BREAK, LandscapeRequest
from thalweg.panels.surface import SurfaceRequest
from thalweg.protocol.request import replies
from viewing import ROSENBROCK, detail_of, scene_of

WINDOW = (-4, 4, -4, 4)


def gaps(points):
    return np.unique(np.round(points[~np.isfinite(points[:, 1]), 0], 4) + 0).tolist()


def contours(landscape):
    shares = np.frombuffer(b64decode(landscape.contours), "<u2").reshape(-1, 2)
    corners = np.array(landscape.corners)
    return corners[0] + shares[shares[:, 0] != BREAK] / (BREAK - 1) @ (corners[1:] - corners[0])


def mapped(formula, start, window=WINDOW, size=100):
    return replies(LandscapeRequest(scene=scene_of(formula, start), window=window, columns=size, rows=size))[-1]


@pytest.mark.parametrize("window", [WINDOW, (-3, 4.98, -4, 4)], ids=["between nodes", "on a node"])
@pytest.mark.parametrize(
    ("formula", "places"),
    [
        ("1/(x-2)", [2]),
        ("1e-30/(x-2)", [2]),
        ("x^2+2sign(x+1)", [-1]),
        ("1e6+x^2-0.2sign(x-1)", [1]),
        ("1/(x-1)^2", [1]),
        ("log(abs(x-1))", [1]),
        ("x/abs(x)", [0]),
        ("floor(x/2.5)", [-2.5, 0, 2.5]),
        *((smooth, []) for smooth in ("abs(x)", "cbrt(x-1)", "tanh(1e4x)", "exp(x^2)", "sin(300x)", "1/(1e-6+x^2)")),
    ],
)
def test_a_curve_is_broken_at_its_poles_and_jumps_and_nowhere_else(formula, places, window):
    assert gaps(mapped(formula, [0.3], window).points) == places


def test_the_slice_the_basins_and_a_fitted_curve_are_broken_too():
    formula, descent = "x^2+2sign(x+1)", {"method": "gd", "rate": 0.5}
    curve, *_ = detail_of(formula, [-2], descent, panels=["slice"]).slice.shapes
    assert gaps(curve.points) == [0.5]
    basins = BasinsRequest(scene=scene_of(formula, [-2], descent), window=WINDOW, across=1, up=1, halvings=0)
    assert gaps(replies(basins)[-2].curve) == [-1]
    fit = {"kind": "fit", "model": "y = a*sign(x-1) + b/(x-2.01)", "data": "x,y\n0,1\n3,2\n4,3"}
    (found,) = replies(CurvesRequest(scene=scene_of(fit, [1, 0.01]), window=WINDOW))
    assert gaps(found.curves[0]) == [1, 2.01]


@pytest.mark.parametrize("size", [81, 100])
@pytest.mark.parametrize("formula", ["atan2(y-1, x+2)", "1/(x-y-1)", "x^2+y^2+5sign(x-1)", ROSENBROCK])
def test_every_point_of_a_contour_has_its_level_close_by(formula, size):
    landscape, f = mapped(formula, [0, 0], size=size), scene_of(formula, [0, 0]).objective
    places = contours(landscape)
    around = np.linspace(-0.1, 0.1, 41)[:, None, None] * np.eye(2)
    values = f.values((places[:, None] + around.reshape(-1, 2)).reshape(-1, 2)).reshape(len(places), -1)
    assert len(places) > 300
    # Along a cut, every level between its two sides would be drawn, and be far from all values there.
    gap = np.abs(values[:, :, None] - landscape.levels).min(axis=1) / np.gradient(landscape.levels)
    assert np.quantile(np.nanmin(gap, axis=1), 0.995) < 0.25


def test_the_surface_and_the_stretched_view_are_open_along_a_cut():
    (surface,) = replies(SurfaceRequest(scene=scene_of("atan2(y-1, x+2)", [0, 0]), window=WINDOW))
    assert np.nanmax(np.abs(np.diff(surface.heights[:, :15], axis=0))) < 1 and np.isnan(surface.heights).mean() < 0.02
    x, y = contours(detail_of("atan2(y, x)", [-2, 0.5], "gd", panels=["stretched"]).stretched.landscape).T
    assert len(x) > 100 and ((np.abs(y) < 0.02) & (x < -0.5)).sum() < 5
