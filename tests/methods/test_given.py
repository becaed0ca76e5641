import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.cli import main
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import read_scene

F, START, GD = "x^2 + 7y^2", [3.1, 1.3], {"method": "gd", "rate": 0.0613}


def descent(wrong_from=None):
    rows = [np.array(START)]
    for k in range(1, 9):
        rows.append(rows[-1] - (0.07 if wrong_from and k >= wrong_from else 0.0613) * np.array([2, 14]) * rows[-1])
    return np.array(rows)


def value(p):
    return p[0] ** 2 + 7 * p[1] ** 2


def lines(form, header=""):
    return lambda P: header + "\n".join(form.format(k=k, p=p, x=p[0], y=p[1], f=value(p)) for k, p in enumerate(P))


def matlab(P):
    return "\n".join("".join(f"{x:10.4f}" for x in row) for row in P)


FORMS = {
    "array": lambda P: P,
    "list of arrays": list,
    "rounded array": lambda P: P.round(4),
    "single precision": lambda P: P.astype("f"),
    "transposed array": lambda P: P.T,
    "print": str,
    "repr": repr,
    "repr of single precision": lambda P: repr(P.astype("f")),
    "printed transposed": lambda P: str(P.T),
    "printed list of arrays": lambda P: str(list(P)),
    "tuples of scalars": lambda P: str([tuple(p) for p in P]),
    "JSON": lambda P: json.dumps(P.tolist(), indent=2),
    "two lists": lambda P: f"xs = {P[:, 0].tolist()}\nys = {P[:, 1].tolist()}",
    "array a line": lines("{p}"),
    "step, array, f": lines("{k} {p} {f}"),
    "point and gradient": lines("{k} {p} [{f} {f}]"),
    "log of arrays": lines("iter {k}: x = {p}, g = [{f:.3f} 1.0], f(x) = {f:.2e}"),
    "log of numbers": lines("Iteration {k}: f = {f:.4f}, x = {x:.4f}, y = {y:.4f}", "Starting run 1\n"),
    "tensors": lines("tensor([{x:.4f}, {y:.4f}], grad_fn=<SubBackward0>)"),
    "CSV": lines("{x},{y}"),
    "CSV with a header": lines("{k},{f},{y:.3f},{x:.3f}", "k,f,y,x\n"),
    "numbered headers": lines("{k},0.5,{x:.3f},{y:.3f}", "iter,step,w1,w2\n"),
    "step and f": lines("{k}\t{x:.3f}\t{y:.3f}\t{f:.3f}"),
    "f first": lines("{k} {f:.4g} {x:.4g} {y:.4g}"),
    "savetxt": lines("{x:.18e} {y:.18e}"),
    "few digits": lines("{x:.2e}, {y:.2e}"),
    "decimal commas": lambda P: lines("{x:.4f};{y:.4f}")(P).replace(".", ","),
    "data frame": lines("{k}  {x:.6f}  {y:.6f}", "          0         1\n"),
    "MATLAB": lambda P: f">> X\n\nX =\n\n{matlab(P)}\n",
    "MATLAB with a factor": lambda P: f"X =\n\n   1.0e-03 *\n\n{matlab(1000 * P)}\n",
    "MATLAB in blocks": lambda P: (
        f"X =\n\n  Columns 1 through 5\n\n{matlab(P[:5].T)}\n\n  Columns 6 through 9\n\n{matlab(P[5:].T)}"
    ),
    "MATLAB in a loop": lambda P: "".join(f"k =\n\n  {k}\n\nx =\n\n{matlab(p[:, None])}\n\n" for k, p in enumerate(P)),
    "MATLAB source": lambda P: "[" + "; ".join(f"{x:.5g} {y:.5g}" for x, y in P) + "]",
}


def given(points, *others, **options):
    return thalweg.run(F, START, [*(others or [GD]), {"method": "given", "points": points}], **options).runs[-1]


@pytest.mark.parametrize("form", FORMS)
def test_right_iterates_agree_and_wrong_ones_depart_however_they_were_printed(form):
    right = given(FORMS[form](descent()))
    assert_allclose(right.points, descent(), atol=6e-3)
    assert right.verdict.message.startswith("Agrees with Gradient descent in every row")
    assert "Departs from Gradient descent in row 3, by 0.04" in given(FORMS[form](descent(3))).verdict.message


def test_the_last_digit_that_was_printed_counts():
    P = descent()
    P[5, 0] += 2e-4
    assert "in row 5" in given(matlab(P)).verdict.message
    assert "Agrees" in given(P.round(2)).verdict.message
    assert "Departs" in given(P.round()).verdict.message


def test_the_method_that_agrees_longest_is_the_one_compared():
    run = given(descent(4), "newton", GD | {"label": "Mine"}, "cg")
    assert "Departs from Mine in row 4" in run.verdict.message


def test_a_path_from_scipy_may_lack_its_start_and_its_rejected_trials():
    scene = {"problem": "100(y - x^2)^2 + (1 - x)^2", "start": [-1.2, 1], "methods": ["trust_region"]}
    rows = thalweg.run(scene).runs[0].points
    moves = rows[1:][np.diff(rows, axis=0).any(axis=1)]
    assert len(moves) < len(rows) - 1
    bare, whole = thalweg.run(
        scene, methods=["trust_region", thalweg.Given(points=moves), thalweg.Given(points=moves, start=(-1.2, 1))]
    ).runs[1:]
    assert_array_equal(bare.points, moves)
    assert_array_equal(whole.points, [rows[0], *moves])
    assert "in every row" in bare.verdict.message
    assert "start is left out" in bare.verdict.message
    assert "start is left out" not in whole.verdict.message


@pytest.mark.parametrize(
    ("points", "kind"),
    [
        ([[1, 1], [0, 0]], "minimum"),
        ([[0, 0], [1, 1]], "limit"),
        ([[1, 1], [0, 0], [0, 0], [0, 0], [0, 0], [1e-3, 0]], "limit"),
    ],
)
def test_every_point_is_drawn_and_only_the_last_is_judged(points, kind):
    run = given(points, tolerance=1)
    assert (run.points.tolist(), run.verdict.kind) == (points, kind)
    assert "cost is not known" in run.verdict.message


def test_what_is_guessed_or_left_out_is_said():
    assert "columns 2, 3" in given(FORMS["step and f"](descent())).verdict.message
    assert "Row 2 lacks a finite number" in given("[[3.1 1.3]\n [1e200 1e300]\n [inf nan]]").verdict.message
    assert "leaves 4 of the 9 points" in given(descent(), max_steps=3).verdict.message


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (str(np.ones((900, 2))), "not printed"),
        ([[1, 2], [3]], "Some rows"),
        ("1\n2\n3", "2 coordinates"),
        ("hello", "no column"),
    ],
)
def test_unreadable_points_are_refused_with_the_cause(points, cause):
    with pytest.raises(thalweg.InputError, match=cause):
        given(points)


@pytest.mark.parametrize("form", ["array", "repr", "CSV with a header", "MATLAB", "log of arrays"])
def test_points_survive_a_link(form):
    method = {"method": "given", "points": FORMS[form](descent(3)), "label": "a, b"}
    scene = read_scene({"problem": F, "start": START, "methods": [GD, method]})
    before, after = (thalweg.run(each).runs[1] for each in (scene, read_link(write_link(scene))))
    assert_array_equal(before.points, after.points)
    assert before.verdict == after.verdict


def test_the_command_line_reads_a_file_and_leaves_the_cost_empty(tmp_path, capsys):
    np.savetxt(tmp_path / "mine.txt", descent())
    assert main(["run", F, "--start", "3.1,1.3", "-m", "newton", "--given", str(tmp_path / "mine.txt"), "--csv"]) == 0
    last = capsys.readouterr().out.splitlines()[-1].split(",")
    assert (last[:3], last[7:11]) == (["1", "given", "8"], [""] * 4)
