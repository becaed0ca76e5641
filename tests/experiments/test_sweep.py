"""Cost against one option."""

import numpy as np
import pytest

import thalweg
from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.experiments import sweep
from thalweg.experiments.options import numeric_options, with_option
from thalweg.experiments.trials import to_arrival
from thalweg.methods.base.method import known_methods
from thalweg.methods.hybrid import Hybrid
from thalweg.protocol.request import replies
from thalweg.protocol.slices import finished
from thalweg.runs.driver import driver_for


@pytest.fixture(autouse=True)
def _short_runs(monkeypatch):
    monkeypatch.setattr(sweep, "LEAST_STEPS", 1000)


def swept(method, option=None, formula="x^2+10y^2", start=(3, 1)):
    scene = {"problem": {"kind": "formula", "formula": formula}, "start": start, "methods": [method]}
    return replies(read_request({"type": "sweep", "scene": scene, "option": option}))[-2]


def steps_in_theory(rate):
    """Gradient descent on x² + 10y² multiplies each coordinate by a constant."""
    values = (9 * (1 - 2 * rate) ** (2 * k) + 10 * (1 - 20 * rate) ** (2 * k) for k in range(1001))
    return next((k for k, value in enumerate(values) if value <= 19e-8), None)


def best(found):
    return min((each for each in found.settings if each.ending == "arrived"), key=lambda each: each.cost)


@pytest.mark.parametrize(("formula", "edge"), [("x^2+10y^2", 0.1), ("x^2+y^2", 1), ("40x^2+37y^2", 0.025)])
def test_the_largest_rate_that_converges_is_just_below_two_over_the_curvature(formula, edge):
    found = swept("gd", formula=formula)
    above = next(each for each in found.settings if each.value > found.largest)
    assert 0.99 * edge <= found.largest < edge and above.ending != "arrived"
    assert above.value < 1.005 * found.largest


def test_gradient_descent_costs_what_theory_says_and_diverges_past_two_over_the_curvature():
    found = swept("gd")
    assert (found.option.name, found.option.log) == ("rate", True)
    for each in found.settings:
        if each.value < 0.1 and (arrival := steps_in_theory(each.value)):
            assert (each.ending, each.steps, each.cost) == ("arrived", arrival, arrival)
        else:
            assert each.ending == ("limit" if each.value < 0.1 else "cycle" if each.value == 0.1 else "diverged")
    assert best(found).value == pytest.approx(2 / 22, rel=0.05)


@pytest.mark.parametrize(
    ("formula", "start"),
    [
        ("1e-9(x^2+10y^2)", (3, 1)),
        ("x^2+10y^2+1e12", (3, 1)),
        ("(x-1e5)^2+10(y+1e3)^2", (1e5 + 3, 1 - 1e3)),
        ("(x/1e4)^2+10(1e3y)^2", (3e4, 1e-3)),
    ],
)
def test_the_arrival_does_not_depend_on_units_or_origin(formula, start, own_code):
    class Halving(thalweg.Method):
        """Goes half of the way to the minimum."""

        def steps(self, f, p):
            while True:
                p = p - np.linalg.solve(f.hessian(p), f.gradient(p)) / 2
                yield p

    assert arrival(formula, start, Halving())[:2] == ("arrived", 14)  # 2¹³ < 10⁴ < 2¹⁴


def arrival(formula, start, method):
    f = thalweg.run(formula, start, []).scene.objective
    return finished(to_arrival(f, driver_for(f, method, np.array(start, float), 1000)))


def test_the_foot_of_a_steep_wall_is_no_arrival():
    found = arrival("cosh(x)", (30,), thalweg.Newton())
    assert found.ending == "arrived" and abs(found.x) <= 30e-4


def test_a_run_that_leaves_the_minimum_again_has_not_arrived(own_code):
    class Visiting(thalweg.Method):
        """Comes very near the minimum, and goes back."""

        def steps(self, f, p):
            yield 1e-5 * p
            while True:
                yield (p := 1.0001 * p)

    assert arrival("x^2+10y^2", (3, 1), Visiting()).ending != "arrived"


def test_values_crowd_where_there_is_something_to_learn():
    values = [each.value for each in swept("gd").settings]
    assert values == sorted(values)
    assert (values[0], values[-1]) == (1e-5, 10)
    assert sum(0.02 <= value <= 0.2 for value in values) > 5 * sum(1 <= value <= 10 for value in values)
    assert min(value for value in values if value > 0.1) < 0.102


def test_some_momentum_is_best():
    found = swept({"method": "momentum", "rate": 0.02}, "momentum", start=(10, 1))
    assert (found.option.log, found.settings[0].value, found.settings[0].steps) == (False, 0, 225)
    assert 0.55 < best(found).value < 0.75


def test_the_range_reaches_the_rate_of_a_badly_scaled_problem():
    assert best(swept("gd", formula="1e8(x^2+10y^2)")).value == pytest.approx(2e-8 / 22, rel=0.05)


def test_a_whole_option_is_tried_once_at_each_value():
    found = swept("hessian_free", "inner_steps")
    assert [each.value for each in found.settings] == list(range(1, 11))
    assert found.settings[1].steps == 1 < found.settings[0].steps


def test_an_option_inside_a_hybrid():
    found = swept({"method": "hybrid", "first": {"method": "gd", "rate": 0.01}, "then": "gd"}, "then.rate")
    assert found.offered[:3] == ["switch_after", "first.rate", "then.rate"]
    assert found.settings[-1].ending == "diverged"
    assert with_option(Hybrid(), "then.rate", 0.5).then.rate == 0.5


def test_reaching_a_saddle_is_no_success():
    found = swept({"method": "hessian_free", "safeguard": "none"}, formula="x^2-y^2")
    assert {each.ending for each in found.settings[1:]} == {"saddle"}


def test_only_options_that_have_an_effect_are_offered():
    gd = known_methods()["gd"]
    assert [option.name for option in numeric_options(gd(), has_data=False)] == ["rate", "noise", "warmup"]
    names = [option.name for option in numeric_options(gd(schedule="step"), has_data=True)]
    assert names == ["rate", "batch_size", "noise", "period", "drop", "warmup"]


@pytest.mark.parametrize("kind", known_methods().values())
def test_every_option_takes_both_ends_of_its_range(kind):
    for option in numeric_options(kind(), has_data=True):
        assert with_option(kind(), option.name, option.low) != with_option(kind(), option.name, option.high)


def test_an_option_that_the_method_lacks_gives_way_to_its_first():
    assert swept("trust_region", "rate").option.name == "radius"


def test_a_method_without_numbers_says_so():
    with pytest.raises(InputError, match="Coordinate descent has no number to tune"):
        swept("coordinate")
