"""Where each start ends, and what all experiments share: progress, cancelling and resuming."""

from base64 import b64decode

import numpy as np
import pytest

import thalweg
from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.experiments import experiment
from thalweg.protocol.request import replies
from thalweg.runs.cost import in_gradients

HIMMELBLAU = "(x^2+y-11)^2+(x+y^2-7)^2"


def request(formula=HIMMELBLAU, method="newton", start=(1, 1), window=(-5, 5, -5, 5), cells=4, halvings=2, **more):
    scene = {"problem": {"kind": "formula", "formula": formula}, "start": start, "methods": [method]}
    sizes = {"across": cells, "up": cells, "halvings": halvings}
    return read_request({"type": "basins", "scene": scene, "window": window, **sizes, **more})


def survey(*args, **options):
    return replies(request(*args, **options))[-2]


def grid(found, name="end"):
    return np.frombuffer(b64decode(getattr(found, name)), np.uint8).reshape(found.rows, found.columns)


def share(found, ending):
    return np.array([False, *(end.ending == ending for end in found.ends)])[grid(found)].mean()


def test_newton_finds_all_nine_stationary_points_of_himmelblaus_function():
    found = survey(cells=5, halvings=3)
    assert sorted(end.ending for end in found.ends) == ["maximum", *["minimum"] * 4, *["saddle"] * 4]
    assert any(end.place == pytest.approx([3, 2]) for end in found.ends)
    assert share(found, "saddle") == pytest.approx(0.36, abs=0.03)
    assert share(found, "maximum") == pytest.approx(0.06, abs=0.015)
    assert grid(found).all()


@pytest.mark.parametrize(("formula", "letters"), [(HIMMELBLAU, "ABCD"), ("x^4-x^2+y^2", "AB"), ("cos(3x)cos(3y)", "")])
def test_a_minimum_has_the_same_letter_and_hue_on_every_screen(formula, letters):
    scene = {"problem": formula, "start": [1, 1], "methods": ["newton"], "view": {"window": [-5, 5, -5, 5]}}
    wide, tall = (
        {tuple(np.round(end.place, 3) + 0): (end.letter, end.hue) for end in found.ends if end.ending == "minimum"}
        for window, across, up in [((-11, 11, -5, 5), 12, 5), ((-5, 5, -8, 8), 4, 7)]
        for found in [survey(scene=scene, window=window, across=across, up=up, halvings=0)]
    )
    shared = sorted(wide.keys() & tall.keys())
    assert len(shared) > 1 and [wide[place] for place in shared] == [tall[place] for place in shared]
    assert "".join(wide[place][0] for place in shared) == letters


@pytest.mark.parametrize(("origin", "unit", "reach"), [(0, 1, 2), (1e6, 1, 2), (0, 1e-7, 2), (0, 1, 1e4), (1, 1, 1e-3)])
def test_two_wells_are_two_in_any_units_and_any_window(origin, unit, reach):
    x = f"((x-{origin})/{unit})"
    # The last window lies about the saddle between the wells.
    window = (origin - reach * unit, origin + 1.1 * reach * unit, -1, 1.1)
    found = survey(f"({x}^2-1)^2+y^2", "trust_region", window=window, halvings=0)
    places = sorted((end.place[0] - origin) / unit for end in found.ends if end.ending == "minimum")
    assert places == pytest.approx([-1, 1], abs=1e-3)


def test_a_minimum_is_one_however_far_the_window_is_zoomed_in():
    found = survey(method="gd", window=(3 - 1e-7, 3 + 1e-7, 2 - 1e-7, 2 + 1e-7), halvings=0)
    assert [end.ending for end in found.ends if end.place] == ["minimum"]


def test_a_node_has_the_end_and_the_cost_of_a_run_from_there():
    found = survey(method="cg", window=(-4, 4, -2, 6))
    for row, column in [(0, 3), (5, 11), (16, 2), (9, 9)]:
        (run,) = thalweg.run(HIMMELBLAU, start=(column / 2 - 4, row / 2 - 2), methods="cg").runs
        assert found.ends[grid(found)[row, column] - 1].place == pytest.approx(run.final, abs=1e-6)
        depth = np.log(in_gradients(run.cost, 2)[-1] / found.cheapest) / np.log(found.dearest / found.cheapest)
        assert grid(found, "shade")[row, column] == pytest.approx(255 * np.clip(depth, 0, 1), abs=1)


def test_fine_grids_run_only_the_borders_and_still_get_them_right():
    # Newton maps x to −x³, so it converges only inside the unit square.
    *_, found, progress = replies(request("sqrt(1+x^2)+sqrt(1+y^2)", window=(-2.1, 2, -2.1, 2), cells=2, halvings=5))
    inside = np.abs(np.linspace(-2.1, 2, 65)) < 1
    converged = np.array([False, *(end.ending == "minimum" for end in found.ends)])[grid(found)]
    assert np.array_equal(converged, np.outer(inside, inside))
    assert share(found, "diverged") > 0.7
    assert progress.runs < converged.size / 2


@pytest.mark.parametrize(
    ("formula", "method", "ending"),
    [
        ("x^2+10y^2", {"method": "gd", "rate": 0.1}, "cycle"),
        ("x^2+10y^2", {"method": "gd", "rate": 1e-5}, "limit"),
        ("x-log(x)+y^2", "bfgs", "undefined"),
    ],
)
def test_failures_are_told_apart_and_have_no_place(formula, method, ending):
    found = survey(formula, method, halvings=0)
    assert share(found, ending) > 0.5
    assert [end.place for end in found.ends if end.ending == ending] == [None]


def test_one_variable_gives_one_row_and_the_curve():
    found = survey("x^4-2x^2", {"method": "gd", "rate": 0.05}, start=(1,), window=(-2, 2, -1.5, 8))
    assert found.rows == 1
    assert [found.ends[number - 1].place for number in grid(found)[0, [0, 8, 16]]] == [
        pytest.approx(place, abs=1e-6) for place in ([-1, -1], [0, 0], [1, -1])
    ]
    x, height = found.curve.T
    assert height == pytest.approx(x**4 - 2 * x**2)


def test_ends_beyond_what_a_byte_holds_are_kept_by_kind(monkeypatch):
    monkeypatch.setattr("thalweg.experiments.ends.MOST_PLACES", 3)
    found = survey()
    assert sum(end.place is not None for end in found.ends) == 3
    assert {end.ending for end in found.ends} == {"minimum", "saddle", "maximum"}


def test_more_than_two_coordinates_are_refused_with_the_reason():
    scene = {"problem": {"kind": "family", "name": "soft_abs", "dimension": 3}, "methods": ["newton"]}
    with pytest.raises(InputError, match="This problem has 3"):
        survey(scene=scene)


def test_progress_rises_to_one_and_the_grids_get_finer(monkeypatch):
    monkeypatch.setattr(experiment, "SLICE_SECONDS", 0)
    monkeypatch.setattr(experiment, "FIRST_REPORT_SECONDS", 0)
    answer = replies(request(cells=2))
    shares, sizes = [each.share for each in answer[1::2]], [each.columns for each in answer[::2]]
    assert shares == sorted(shares)
    assert shares[-2] < shares[-1] == 1
    assert list(dict.fromkeys(sizes)) == [3, 5, 9]


def test_a_paused_experiment_goes_on_from_its_notes(monkeypatch):
    *_, whole, end = replies(request())
    monkeypatch.setattr(experiment, "PAUSE_AFTER_SECONDS", 0.01)
    reports = []
    while not reports or reports[-1].share < 1:
        answer = replies(request(notes=[report.notes for report in reports]))
        assert answer[1].first == (reports[-1].runs if reports else 0)
        reports += answer[1::2]
    assert len(reports) > 1
    assert (answer[-2].end, answer[-2].shade, answer[-1].runs) == (whole.end, whole.shade, end.runs)


def test_a_cancelled_request_does_nothing():
    assert replies(request(cancelled=True)) == []


@pytest.mark.parametrize("notes", ["not base 64", "AAAA", "/" * 164])
def test_damaged_notes_are_refused(notes):
    with pytest.raises(InputError, match="damaged"):
        survey(notes=[notes])
