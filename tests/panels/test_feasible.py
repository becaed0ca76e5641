import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.editing.adapt import AdaptRequest
from thalweg.editing.setup import OpenRequest, set_up
from thalweg.editing.window import shows
from thalweg.panels.detail import DetailRequest
from thalweg.panels.feasible import FeasibleRequest
from thalweg.panels.landmarks import LandmarksRequest
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import gathered
from thalweg.protocol.slices import finished
from thalweg.runs.driver import run_scene
from thalweg.runs.kept import forget_runs
from thalweg.scene.scene import read_scene

WINDOW = (-3, 3, -3, 3)


def scene(*constraints, formula="(x-4)^2 + (y-1)^2", start=(0.1, 0.1), method="sqp", **view):
    problem = {"formula": formula, "constraints": constraints}
    return read_scene({"problem": problem, "start": start, "methods": [method], "view": view})


def reply(kind, scene, window=WINDOW, **more):
    return finished(gathered(kind(scene=scene, window=window, **more)))[-1]


def known(points):
    return points[np.isfinite(points[:, 0])]


def area(rings):
    (x, y), (u, v) = rings[:-1].T, rings[1:].T
    return np.nansum(x * v - u * y) / 2


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_edges_meet_at_their_corners_in_any_units(unit):
    asked = scene(f"x^2 + y^2 <= 4 * {unit}^2", f"x <= {unit}", f"1e7 x <= 1e7 * {unit}")
    circle, line, repeated = reply(FeasibleRequest, asked, tuple(unit * np.array(WINDOW))).region.edges
    assert_allclose(np.hypot(*known(circle.points).T) / unit, 2, atol=1e-3)
    assert known(circle.points)[:, 0].max() / unit == pytest.approx(1, abs=1e-4)
    for edge in (line, repeated):
        assert_allclose(known(edge.points)[[0, -1]] / unit, [[1, -(3**0.5)], [1, 3**0.5]], atol=1e-3)


@pytest.mark.parametrize(
    ("constraint", "outside"),
    [("x^2 + y^2 <= 4", 36 - 4 * np.pi), ("sqrt(x - 0.3) <= 1", 30), ("x <= 9", 0), ("x >= 9", 36), ("x = y", 0)],
)
def test_what_is_dimmed_is_what_breaks_an_inequality_or_has_no_value(constraint, outside):
    region = reply(FeasibleRequest, scene(constraint, start=(0.5, 0))).region
    assert area(region.outside) == pytest.approx(outside, abs=0.01)


def test_an_equality_is_not_drawn_along_its_pole():
    (edge,) = reply(FeasibleRequest, scene("1/(x - 0.3) = y")).region.edges
    x, y = known(edge.points).T
    assert_allclose((x - 0.3) * y, 1, atol=1e-3)


def test_only_an_edge_whose_text_can_be_rewritten_whole_is_draggable():
    (edge,) = reply(FeasibleRequest, scene("x <= a", "x y <= 1", "2x >= y + 3")).straight
    assert (edge.link, edge.line) == (2, (-2, 1, 3))


def test_the_central_path_runs_from_the_analytic_centre_to_the_minimum():
    path = reply(FeasibleRequest, scene("0 <= x, y <= 2", formula="x + 2y", layers=["central"])).central_path
    assert_allclose(path[[0, -1]], [[1, 1], [0, 0]], atol=0.05)
    # ∇f = μ(1/p − 1/(2 − p)), with one μ for both coordinates.
    pulls = 1 / path - 1 / (2 - path)
    assert_allclose(pulls[:, 1], 2 * pulls[:, 0], rtol=1e-4)


def test_ahead_the_arrows_stand_at_the_end_of_the_step_and_the_lines_at_its_beginning():
    def kkt(step, **more):
        return reply(DetailRequest, scene("x^2 + y^2 <= 4", step=step, panels=["inspector"]), **more).kkt

    before, after, ahead = kkt(1), kkt(2), kkt(1, ahead=True)
    assert ahead.place.tolist() == after.place.tolist() != before.place.tolist()
    assert ahead.lines == before.lines != after.lines


def test_a_negative_multiplier_comes_with_a_feasible_way_down():
    kkt = reply(DetailRequest, scene("y <= 2", "x + y <= 4", start=(2, 2), panels=["inspector"])).kkt
    tips = {each.part: each.points[-1] for each in kkt.shapes}
    assert [line.holds for line in kkt.lines] == [True, True, False, True]
    assert {"λ₁ = −6", "λ₂ = 4"} <= {each.label for each in kkt.shapes}
    assert_allclose(tips["push"] + tips["pull"], tips["downhill"])
    assert_allclose(tips["descent"] / tips["downhill"][0] * 4, [3, -3])
    (cone,) = (each.points[1:-1] for each in kkt.shapes if each.part == "cone")
    assert_allclose(np.sort(np.degrees(np.arctan2(cone[:, 1], cone[:, 0])))[[0, -1]], [45, 90])


@pytest.mark.parametrize(
    ("start", "step", "holds"),
    [
        ((0, 0), 50, [True, True, True, True]),
        ((0, 0), 0, [False, True, True, True]),
        ((3, 0), 0, [True, False, True, False]),
        ((0.99, 0), 0, [True, True, True, False]),
    ],
)
def test_each_condition_fails_where_it_should(start, step, holds):
    asked = scene("x <= 1", formula="(x-4)^2 + y^2", start=start, step=step, panels=["inspector"])
    assert [line.holds for line in reply(DetailRequest, asked).kkt.lines] == holds


def test_a_barriers_contours_are_level_and_closed_beside_the_wall():
    detail = reply(DetailRequest, scene("x^2 + y^2 <= 4", method={"method": "barrier", "weight": 0.5}))
    line = next(each.points for each in detail.model if each.label == "Φ")
    x, y = known(line).T
    assert np.ptp((x - 4) ** 2 + (y - 1) ** 2 - 0.5 * np.log(4 - x * x - y * y)) < 1e-2
    assert np.hypot(*np.diff(known(line), axis=0, append=known(line)[:1]).T).max() < 0.1


def test_landmarks_are_the_minima_that_the_constraints_leave():
    asked = scene("x^2 + y^2 = 4", formula="x^2 + 3y^2", layers=["stationary"])
    places = sorted(each.place for each in reply(LandmarksRequest, asked).stationary)
    assert_allclose(places, [(-2, 0), (2, 0)], atol=1e-5)


def test_the_window_holds_a_bounded_feasible_set():
    window = finished(set_up(scene("x + 2y <= 10", "x, y >= 0", formula="-x y", start=(3, 2)))).scene.view.window
    assert all(shows(window, np.array(corner)) for corner in [(0, 0), (10, 0), (0, 5)])
    assert window[1] - window[0] < 20


@pytest.mark.parametrize(("bound", "kept"), [("x <= 1", True), ("x >= 40", False)])
def test_a_first_constraint_brings_sqp_and_moves_the_window_only_if_it_must(bound, kept):
    old = scene(method="gd", window=WINDOW, panels=["map", "stretched"], intro=True)
    problem = old.problem.model_copy(update={"constraints": (bound,)})
    new = finished(gathered(AdaptRequest(scene=old, problem=problem)))[0].scene
    assert ([each.method for each in new.methods], new.start) == (["gd", "sqp"], old.start)
    assert (new.view.window == WINDOW, new.view.panels) == (kept, ("map",))
    assert shows(new.view.window, np.array([float(bound[4:]), 1]))


def ticks(problem, start, method, side, max_steps=500):
    view = {"step": 500, "panels": ["inspector"]}
    given = {"problem": problem, "start": start, "methods": [method], "stop": {"max_steps": max_steps}, "view": view}
    asked = read_scene(given)
    lines = reply(DetailRequest, asked, (-side, side, -side, side)).kkt.lines
    return run_scene(asked).runs[0].verdict.kind, {line.name: line.holds for line in lines}


@pytest.mark.parametrize("side", [1e-9, 3, 1e9])
def test_the_ticks_agree_with_the_verdict_in_any_window(side):
    disc = {"formula": "(x-4)^2 + (y-1)^2", "constraints": ["x^2 + y^2 <= 4", "y <= 0.5"]}
    lasso = {"formula": "(x-4)^2 + (y-1)^2", "constraints": ["x + y <= 1"], "regulariser": "l1:5"}
    kinked = {"formula": "abs(y) + (x-4)^2", "constraints": ["x <= 1"]}
    for problem, method in [(disc, "barrier"), (disc, "penalty"), (lasso, "proximal_gradient"), (kinked, "sqp")]:
        kind, lines = ticks(problem, (0.1, 0), method, side)
        assert kind == "minimum"
        assert set(lines.values()) == {True}
    kind, lines = ticks(disc, (0.1, 0), "penalty", side, max_steps=6)
    assert (kind, lines["Feasibility"]) == ("infeasible", False)
    kind, lines = ticks(disc, (0.1, 0), "barrier", side, max_steps=6)
    assert (kind, lines["Feasibility"], all(lines.values())) == ("limit", True, False)


def test_the_edges_in_a_links_formula_can_be_dragged():
    link = "formula=max xy s.t. x + y <= 4&constraints=x <= 1&start=0,1&m=sqp"
    opened = finished(gathered(OpenRequest(link=link)))[0].scene
    assert opened.problem.constraints == ("x + y <= 4", "x <= 1")
    assert [each.entry for each in reply(FeasibleRequest, opened).straight] == [0, 1]


def test_details_are_the_same_whether_or_not_the_paths_came_first():
    asked = [scene("x^2 + y^2 <= 4", step=step, panels=["inspector"]) for step in (50, 1, 3, 0)]
    finished(gathered(RunRequest(scene=asked[0])))
    for each, shared in [(each, reply(DetailRequest, each)) for each in asked]:
        forget_runs()
        alone = reply(DetailRequest, each)
        assert (shared.row, shared.summary, shared.worked) == (alone.row, alone.summary, alone.worked)
