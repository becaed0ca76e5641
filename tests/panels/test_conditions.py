import numpy as np
import pytest
from numpy.testing import assert_allclose

from viewing import detail_of


def conditions(formula, start, inner=0, **options):
    return detail_of(formula, start, {"method": "steepest", **options}, panels=["slice"], inner=inner).slice.conditions


def test_the_bands_are_the_step_sizes_that_meet_each_condition():
    # Along −g from x = 1, x² falls enough up to α = 1 − c₁, and is flat enough within c₂/2 of ½.
    found = conditions("x^2", [1], line_search="wolfe", c1=0.2, c2=0.7, first_step=0.82)
    intervals = {band.label: band.intervals for band in found.bands}
    assert_allclose(intervals["sufficient decrease, c₁ = 0.2"], [[0, 0.8]], atol=2e-3)
    assert_allclose(intervals["curvature, c₂ = 0.7"], [[0.15, 0.85]], atol=2e-3)
    assert_allclose(intervals["acceptable"], [[0.15, 0.8]], atol=2e-3)
    assert [trial.label for trial in found.failed] == ["1: fails decrease"] and found.magnified is None


def test_each_trial_is_marked_with_what_it_failed():
    found = conditions("x^2", [1], line_search="wolfe", c2=0.1, first_step=0.05)
    assert [trial.failure for trial in found.failed] == ["curvature"] * 3
    first = conditions("x-log(x)", [5], inner=1, line_search="backtracking", first_step=10)
    assert [trial.failure for trial in first.failed] == ["no_value"] and "no value" in first.remark


def test_an_armijo_line_that_would_look_level_is_magnified():
    found = conditions("x^2", [1], line_search="backtracking")
    (t, height), (_, _, bottom, top) = found.magnified.shapes[0].points[1], found.magnified.window
    assert height == pytest.approx(-4e-4 * t) and -height > (top - bottom) / 2
    assert found.remark == "At α = 0.5, f must fall by 0.0002, and it falls by 1."


@pytest.mark.parametrize("name", ["cg", "newton_cg", "hessian_free"])
def test_a_preconditioned_step_is_stretched_by_the_root_of_the_diagonal(name):
    method = {"method": name, "preconditioner": "diagonal"}
    view = detail_of("x^2+4x*y+25y^2", [-4, 1.2], method, panels=["stretched"]).stretched
    assert_allclose(view.maps[-1, :4] / view.maps[-1, 0], [1, 0, 0, 5], atol=1e-6)
    (corner,) = view.corners
    assert corner.right[-1] and not corner.right[0] and np.isclose(corner.angles[-1], 90)
    assert "from 30.2 to 2.33" in view.reason


def test_a_preconditioned_run_keeps_its_coordinates_on_its_last_row():
    method = {"method": "cg", "preconditioner": "diagonal"}
    view = detail_of("x^2+4x*y+25y^2", [-4, 1.2], method, panels=["stretched"], step=500).stretched
    assert_allclose(view.maps[-1, :4] / view.maps[-1, 0], [1, 0, 0, 5], atol=1e-6)


@pytest.mark.parametrize(("layers", "drawn"), [(["marks"], False), (["marks", "auto"], True)])
def test_the_slice_and_the_surface_draw_the_model_only_where_the_map_does(layers, drawn):
    detail = detail_of("x^2+4y^2", [-4, 1], {"method": "newton"}, panels=["slice", "surface"], layers=layers)
    assert any(each.tone == "model" for each in detail.slice.shapes) == bool(detail.bowl) == drawn
