import numpy as np
import pytest
from numpy.testing import assert_allclose

from thalweg.panels.landscape import LandscapeRequest
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link, write_link
from viewing import ROSENBROCK, SHEWCHUK, detail_of, scene_of

HYBRID = {"method": "hybrid", "first": "gd", "then": "newton", "switch_after": 2}


@pytest.mark.parametrize(
    ("method", "step", "drawn"),
    [
        ("gd", 1, False),
        ("bfgs", 1, False),
        ("newton", 1, True),
        ("trust_region", 1, True),
        (HYBRID, 1, False),
        (HYBRID, 2, True),
    ],
)
def test_the_model_is_drawn_unasked_only_where_the_step_uses_it(method, step, drawn):
    usual = detail_of(ROSENBROCK, [-1.2, 1], method, step=step, panels=["surface"])
    assert bool(usual.model) == bool(usual.bowl) == drawn
    assert detail_of(ROSENBROCK, [-1.2, 1], method, step=step, layers=["model"]).model


def test_conjugacy_is_measured_unasked_only_for_a_method_that_aims_at_it():
    assert detail_of(SHEWCHUK, [-2, -2], "steepest", step=1).readings == []
    # So far out, the rounding in dᵀHd₊ is above 1.
    reading = detail_of(SHEWCHUK, [-2e9, -3e9], "cg", step=1).readings[-1]
    assert reading.note == "conjugate" and "<mn>0</mn>" in reading.mathml


def test_a_link_of_format_1_keeps_its_look():
    scene = read_link(f"v=1&formula={SHEWCHUK}&start=-2,-2&m=steepest&step=1&embed=true")
    view = read_link(write_link(scene)).view
    assert (view.colours, view.controls) == ("order", ("player", "caption", "titles"))
    detail = detail_of(SHEWCHUK, [-2, -2], "steepest", **view.model_dump(exclude={"window"}))
    assert detail.model and detail.readings[-1].note == "not conjugate"
    assert read_link("v=1&formula=x^2&start=1&layers=field").view.layers == ("field",)


def test_only_a_small_step_is_magnified():
    small, large = (
        detail_of("x^2+y^2", [2, 1], {"method": "gd", "rate": rate}, layers=["magnifier"]) for rate in (0.001, 0.4)
    )
    assert large.magnified is None
    assert_allclose(small.magnified.window, [1.994, 2.002, 0.995, 1.003])


@pytest.mark.parametrize(("unit", "floor"), [(1, 0), (1e-12, 0), (1, 1e6)])
def test_a_contour_carries_the_value_that_f_has_on_it(unit, floor):
    scene = scene_of(f"{unit}*(x^2+3y^2)+{floor}", [1, 1], layers=["values"])
    landscape = replies(LandscapeRequest(scene=scene, window=(-2, 3, -2, 2), columns=120, rows=100))[-1]
    assert len(landscape.values) >= 6
    for each in landscape.values:
        assert_allclose(
            each.points**2 @ np.array([1, 3]), (float(each.label.replace("−", "-")) - floor) / unit, atol=0.01
        )
        assert len(each.label) <= 10
