import io
import json
from base64 import b64encode
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

import thalweg
from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.editing.window import shows
from thalweg.geometry.map_plane import fitted
from thalweg.panels.data import SHOWN_ROWS
from thalweg.protocol.request import replies

LINE = {"kind": "fit", "model": "y = a*x + b", "data": "x,y\n-1,0\n0,2\n1,2\n2,4\n"}
POINTS = [[-1, 0], [0, 2], [1, 2], [2, 4]]
GD = {"method": "gd", "rate": 0.3}
WINDOW = (-2, 3, -5, 5)


def ask(kind, **body):
    (reply,) = replies(read_request({"type": kind, **body}))
    return reply


def scene(problem=LINE, start=(-1, -1), methods=(GD,), **view):
    return {"problem": problem, "start": start, "methods": methods, "view": view}


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def check(data, **problem):
    return ask("check", problem=LINE | {"data": data} | problem)


def test_a_fit_opens_at_its_start_beside_the_map_and_leaves_no_empty_panel_behind():
    before = scene("x^2+y^2", methods=[{"method": "cg"}, {"method": "gd", "rate": 0.01}], step=3)
    fit = ask("adapt", scene=before, problem={"kind": "fit"}, example="line", retune=True).scene
    assert (fit.problem.data, fit.start, fit.methods[1].rate) == (LINE["data"], (-1, -1), 0.3)
    assert (fit.view.panels, fit.view.run, fit.view.step) == (("map", "data"), 1, 0)
    assert ask("adapt", scene=fit, problem={"kind": "quadratic", "condition": 5}).scene.view.panels == ("map",)
    with pytest.raises(InputError, match="no built-in table"):
        ask("adapt", scene=before, problem={"kind": "fit"}, example="lion")


def test_the_cloud_is_framed_with_the_starting_line():
    cloud = ask("cloud", scene=scene())
    assert (cloud.points.tolist(), cloud.axes, cloud.editable) == (POINTS, ("x", "y"), True)
    assert all(shows(cloud.window, np.array(point)) for point in [*POINTS, [2, -3]])


def test_each_iterate_is_a_line_and_the_focused_one_has_the_residuals():
    reply = ask("curves", scene=scene(run=1), window=WINDOW, iterates=[(-1, -1), (1.2, 1.4)])
    for curve, (a, b) in zip(reply.curves, [(-1, -1), (1.2, 1.4)], strict=True):
        assert_allclose(curve[:, 1], a * curve[:, 0] + b, atol=1e-12)
    _, observed, predicted = reply.residuals.T
    assert np.mean((observed - predicted) ** 2) / 2 == pytest.approx(0.1)


def test_without_iterates_the_runs_are_taken_to_the_step():
    (curve,) = ask("curves", scene=scene(step=1), window=WINDOW).curves
    assert_allclose(np.polyfit(*curve.T, 1), [0.35, 0.05])


def test_a_curve_breaks_at_a_pole():
    problem = LINE | {"model": "y = a/(x - b)"}
    (curve,) = ask("curves", scene=scene(problem), window=WINDOW, iterates=[(1, 0.51)]).curves
    assert curve[np.isnan(curve[:, 1]), 0] == pytest.approx([0.51], abs=0.03)


@pytest.mark.parametrize("step", range(5))
def test_the_lit_point_is_the_one_that_the_step_goes_by(step):
    batched = scene(methods=[GD | {"batch_size": 1}], step=step)
    p, following = thalweg.run(batched).runs[0].points[step : step + 2]
    ((x, y),) = ask("batch", scene=batched).points
    assert_allclose(following, p - 0.3 * (p[0] * x + p[1] - y) * np.array([x, 1]))


def test_nothing_is_lit_without_batches_or_on_the_last_row():
    assert ask("batch", scene=scene()).size == 0
    assert ask("batch", scene=scene(methods=[GD | {"batch_size": 1}], step=500)).size == 0


def test_several_inputs_show_observed_against_predicted():
    plane = scene(LINE | {"model": "z = a*u + b*v", "data": "u,v,z\n1,0,3\n0,1,4\n1,1,8"})
    cloud = ask("cloud", scene=plane)
    assert (cloud.axes, cloud.editable) == (("predicted z", "observed z"), False)
    assert ask("curves", scene=plane, window=WINDOW, iterates=[(3, 4)]).curves[0].tolist() == [[3, 3], [4, 4], [7, 8]]


def test_a_model_with_no_input_is_drawn_along_the_rows():
    constant = scene(LINE | {"model": "y = a"}, start=[2])
    assert ask("cloud", scene=constant).points.tolist() == [[1, 0], [2, 2], [3, 2], [4, 4]]
    assert set(ask("curves", scene=constant, window=WINDOW).curves[0][:, 1]) == {2}


def test_a_large_table_is_thinned_but_keeps_its_extremes():
    y = np.where(np.arange(9000) == 4321, 99, 1)
    cloud = ask("cloud", scene=scene(LINE | {"data": table("x,y", range(9000), y)}))
    assert (cloud.rows, cloud.editable) == (9000, False)
    assert SHOWN_ROWS <= cloud.shown == len(cloud.points) <= SHOWN_ROWS + 4
    assert [4321, 99] in cloud.points.tolist()


def test_moving_a_point_moves_the_minimum():
    data = ask("point", problem=LINE, row=3, place=(2, 0)).data
    assert_allclose(thalweg.run(scene(LINE | {"data": data})).runs[0].points[-1], [0, 1], atol=1e-6)


def test_points_are_added_and_deleted_in_the_columns_that_the_model_uses():
    swapped = LINE | {"data": "y;x\n1,5;1\n2,5;2\n"}
    assert ask("point", problem=swapped, place=(3, 0.5)).data == "y;x\n1,5;1\n2,5;2\n0,5;3\n"
    assert ask("point", problem=swapped, row=0).data == "y;x\n2,5;2\n"


@pytest.mark.parametrize(("low", "height", "label"), [(0, 0.7, "1"), (0, 0.3, "0"), (-1, 0.3, "-1")])
def test_a_class_snaps_to_the_tables_own_labels(low, height, label):
    classes = LINE | {"loss": "logistic", "data": f"x,y\n0,{low}\n1,1\n"}
    assert ask("point", problem=classes, place=(2, height)).data.endswith(f"2,{label}\n")


def test_a_check_tells_what_was_read():
    checked = check("Lab 3\nname;Time (s);Height (m)\nA;0;1,5\nB;1;2,7")
    assert (checked.fault, checked.roles, checked.parameters) == (None, [("x", 2), ("y", 3)], ("a", "b"))
    assert (checked.table.rows, checked.table.skipped, checked.table.ambiguous) == (2, ("Lab 3",), False)
    assert [row.cells for row in checked.table.preview] == [["A", "0", "1.5"], ["B", "1", "2.7"]]


def test_a_bad_cell_far_down_joins_the_preview():
    checked = check(table("x,y", range(30), [*range(20), "lost", *range(9)]).replace("\n", "\r\n"))
    last = checked.table.preview[-1]
    assert (checked.line, last.line, last.cells, last.unread, checked.way_out) == (22, 22, ["20", "lost"], [1], None)


def test_an_unclear_decimal_mark_can_be_chosen():
    data = "x\ty\n1\t1,234\n2\t2,345"
    assert check(data).fault
    assert check(data).table.ambiguous
    assert [check(data, decimal=mark).table.preview[0].cells[1] for mark in ".,"] == ["1234", "1.234"]


@pytest.mark.parametrize(
    ("data", "problem", "way_out"),
    [
        ("u,v\n1,2\n2,3", {"model": "height = a*time + b"}, ("y = a*x + b", "squared")),
        ("u,v\n1,2\n2,3", {"model": "y = a*x", "columns": {"x": "Time"}}, ("y = a*x", "squared")),
        ("u,v\n1,2\n2,3\n3,4", {"model": "y = a*x", "loss": "logistic"}, ("y = a*x", "squared")),
        ("u\n1\n2", {"loss": "huber"}, ("y = a", "huber")),
    ],
)
def test_a_table_that_the_model_cannot_use_has_a_way_out(data, problem, way_out):
    checked = check(data, **problem)
    assert checked.fault
    assert (checked.way_out.model, checked.way_out.loss) == way_out


def test_a_workbook_becomes_text_and_a_broken_file_a_message():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "y"], *POINTS]:
        book.active.append(row)
    book.save(file)
    assert ask("file", name="a.xlsx", content=b64encode(file.getvalue()).decode()).text == LINE["data"]
    with pytest.raises(InputError, match="did not arrive whole"):
        ask("file", name="a.csv", content="é")


def test_a_badly_scaled_fit_is_framed_on_each_parameters_own_scale():
    case = json.loads((Path(__file__).parents[1] / "cases/fits.json").read_text(encoding="utf-8"))[0]
    window = ask("open", scene=case["scene"]).scene.view.window
    ends = np.array([case["scene"]["start"], case["expect"]["final_relative"]])
    assert all(shows(window, end) for end in ends)
    assert (np.diff(window)[::2] < 4 * np.ptp(ends, axis=0)).all()


def test_the_paths_plane_owns_up_to_missing_a_small_coordinate():
    corners = np.vstack([np.diag([500, 2, 1e-4]), -np.diag([500, 2, 1e-4])])
    assert fitted(corners, np.zeros(3))[1].arguments == {"share": "66.7"}
    assert fitted(corners * [1, 1, 0], np.zeros(3))[1].arguments == {"share": "100"}


def test_the_paths_plane_does_not_turn_when_the_paths_turn_within_it():
    within = np.array([[1, 0, 0.3], [0, 1, -0.2]])
    first, second = (fitted(np.array(path) @ within, np.zeros(3))[0] for path in ([[5, 1], [1, 0]], [[-1, 4], [1, 1]]))
    assert_allclose(first.basis, second.basis, atol=1e-12)
    assert_allclose(first.lift(first.project(within)), within, atol=1e-12)


def test_a_large_table_is_framed_on_its_start_and_minimum():
    x = np.linspace(0, 4, 3000)
    decay = {"kind": "fit", "model": "y = a*exp(b*x)", "data": table("x,y", x, 2 * np.exp(-x / 2))}
    window = ask("open", scene=scene(decay, start=(1, -1.5))).scene.view.window
    assert all(shows(window, np.array(point)) for point in [(1, -1.5), (2, -0.5)])
