import numpy as np
import pytest

import thalweg
from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.framing import FrameRequest
from thalweg.editing.presets import presets
from thalweg.editing.setup import OpenRequest
from thalweg.editing.window import shows
from thalweg.problems.gallery import gallery
from thalweg.protocol.request import replies
from viewing import ROSENBROCK, scene_of


def typed(formula, over=None, **more):
    return replies(AdaptRequest(scene=over or presets().opening, problem={"formula": formula}, **more))[0].scene


@pytest.mark.parametrize(
    ("formula", "points", "width"),
    [
        (ROSENBROCK, [(1, 1), (0, 0)], 5),
        ("(x-1000)^2+(y+500)^2", [(1000, -500)], 2000),
        ("1e-20((x-40)^2+y^2)", [(40, 0)], 70),
        ("-exp(-1e6(x^2+y^2))", [(0, 0)], 0.005),
        ("-exp(-(x^2+y^2)/1e6)", [(0, 0)], 5000),
        ("((1000x)^2-1)^2+(1000y)^2", [(0.001, 0), (-0.001, 0)], 0.004),
        ("(x^2+y-11)^2+(x+y^2-7)^2", [(3, 2), (-3.78, -3.28), (-2.8, 3.13)], 10),
        ("abs(x-200)+abs(y)", [(200, 0)], 400),
        ("x+2y-log(x)-log(y)", [(1, 0.5)], 5),
        ("sin(x)+cos(y)", [(1.57, 0), (-1.57, 0)], 12),
        ("x+y", [(0, 0)], 5),
        ("x^4-3x^2+x", [(-1.3,), (1.13,)], 5),
        ("sqrt(x-10)+y^2", [(11, 0)], 30),
        *((valley, [(0, 0)], 5) for valley in ("(x+y)^2", "(y-x^2)^2", "cos(x)+0y", "max(0,x)^2+y^2", "floor(x)+y^2")),
        ("(x+y-1e4)^2", [(5000, 5000)], 1e4),
        ("((x-3)^2+y^2-1)^2", [(2, 0), (3, 0)], 5),
        *((plain, [(0, 0)], 5) for plain in ("exp(-x)+y^2", "tanh(x)+y^2", "xy/(x^2+y^2)")),
        ("tan(x)", [(0,), (1.57,)], 5),
        ("1/(x-2)", [(0,), (2,)], 5),
        ("x*sin(1/x)", [(0.1,)], 0.5),
    ],
)
def test_a_typed_formula_is_framed_on_its_features_with_a_start_that_runs(formula, points, width):
    scene = typed(formula)
    window = scene.view.window
    assert all(shows(window, np.array(point)) for point in [*points, scene.start])
    assert width / 4 <= window[1] - window[0] <= 4 * width
    assert np.isfinite(scene.objective.value(scene.start_point))


def test_a_start_from_a_tiny_window_is_not_kept_in_a_usual_one():
    assert np.hypot(*typed("x^2+3y^2", typed("-exp(-1e6(x^2+y^2))")).start) > 1


@pytest.mark.parametrize("methods", [("gd", "cg"), ("newton", "bfgs")])
@pytest.mark.parametrize(
    "formula", ["atan2(y-1, x+2)", "(x+y)^2+x", "exp(x+y)", "tanh(x)+y^2", "x/sqrt(x^2+y^2)", "log(1+exp(-x-y))"]
)
def test_a_link_does_not_follow_a_run_that_has_nowhere_to_end(formula, methods):
    window = replies(OpenRequest(scene=scene_of(formula, [1.5, 0.7], *methods)))[-1].scene.view.window
    assert shows(window, np.array([1.5, 0.7])) and 1 < window[1] - window[0] < 25


@pytest.mark.parametrize(
    ("problem", "start", "places"),
    [
        ("x^2+y^2", [1, 1], None),
        ("x^2+y^2", [40, 1], [(40, 1), (0, 0)]),
        ({"kind": "quadratic", "A": [[1, 0], [0, 2]], "b": [90, 0]}, [1, 1], [(1, 1), (90, 0)]),
        ("x^8", [2], [(2, 256), (0, 0)]),
    ],
)
def test_a_window_is_replaced_only_if_it_misses_the_start_or_the_end(problem, start, places):
    (frame,) = replies(FrameRequest(scene=scene_of(problem, start, "cg"), window=(-3, 3, -3, 3)))
    assert all(shows(frame.window, np.array(place)) for place in places) if places else frame.window is None


def test_a_small_edit_keeps_the_start_the_window_and_the_settings():
    before = scene_of(
        {"formula": "x^2+b*y^2", "parameters": {"b": 7}}, [30, 1], {"method": "gd", "rate": 0.01}, window=(0, 40, -3, 3)
    )
    after = typed("2x^2+b*y^2+c", before)
    assert (after.start, after.view, after.methods) == (before.start, before.view, before.methods)
    assert after.problem.parameter_values() == {"b": 7, "c": 1}
    assert typed("x^2+y^2", before).problem.parameters == {}


def test_a_presets_rate_is_chosen_afresh_for_another_function():
    run = thalweg.run(typed(ROSENBROCK, retune=True)).runs[0]
    assert (np.diff(run.values) < 0).all()


def test_a_scene_with_no_window_shows_its_start_and_its_end_but_not_a_runaway():
    scene = scene_of("(x-50)^2+10y^2", [20, 9], "cg", {"method": "gd", "rate": 1})
    window = replies(OpenRequest(scene=scene))[-1].scene.view.window
    assert shows(window, np.array([20, 9])) and shows(window, np.array([50, 0]))
    assert window[1] - window[0] < 100


@pytest.mark.parametrize("entry", [each for each in gallery() if each.rate], ids=lambda entry: entry.name)
def test_a_gallery_entry_starts_in_view_with_a_rate_that_gains(entry):
    run = thalweg.run(
        entry.formula, entry.start, {"method": "gd", "rate": entry.rate}, parameters=entry.parameters
    ).runs[0]
    assert all(shows(entry.window, point) for point in run.points[:4])
    assert run.values[-1] < run.values[0]


def test_the_opening_scene_zigzags_beside_two_conjugate_steps():
    gd, cg = thalweg.run(presets().opening).runs
    steps = np.diff(gd.points[:12], axis=0)
    assert ((steps[1:] * steps[:-1]).sum(axis=1) < 0).all() and gd.verdict.kind == "minimum"
    assert (len(cg.points), cg.verdict.kind) == (3, "minimum")


def test_a_link_with_no_window_also_shows_the_minima_that_were_not_reached():
    window = replies(OpenRequest(scene=scene_of("x^4-3x^2+x", [2], "newton")))[-1].scene.view.window
    assert window[0] < -1.3 and window[1] > 2


@pytest.mark.parametrize(("unit", "origin", "height"), [(1, 0, 1), (1e-9, 0, 1e12), (60, 1.7e9, 1e-12)])
@pytest.mark.parametrize("model", ["a*exp(-((x-m)/{unit})^2)", "a*exp(-((x-m)/s)^2)"])
def test_a_fit_is_framed_in_each_parameters_own_units(model, unit, origin, height):
    rows = "".join(f"{origin + unit * (656 + x)},{height * np.exp(-x * x)}\n" for x in np.linspace(-3, 3, 13))
    problem = {"kind": "fit", "model": model.format(unit=f"({unit})"), "data": "x,y\n" + rows}
    setup = replies(OpenRequest(scene=scene_of(problem, None, "gauss_newton", "gd")))[-1]
    window = setup.scene.view.window
    assert shows(window, setup.start[:2]) and shows(window, np.array([height, origin + 656 * unit]))
    assert 0.05 < (window[1] - window[0]) / height < 5
    assert 0.05 < (window[3] - window[2]) / unit < 5


def test_a_fit_that_starts_at_its_minimum_is_framed_by_its_scatter():
    problem = {"kind": "fit", "model": "y = a*x + b", "data": "x,y\n-1e6,0\n0,3e-9\n1e6,0\n"}
    left, right, bottom, top = replies(OpenRequest(scene=scene_of(problem, [0, 1e-9], "cg")))[-1].scene.view.window
    assert -1e-14 < left < -1e-16 and 1e-16 < right < 1e-14
    assert -1e-8 < bottom < 0 and 2e-9 < top < 1e-8
