from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

import thalweg
from methods.support import HIMMELBLAU, ROSENBROCK, VALLEY, Counting, method, problem, run, steps, worked

FIXED_RATE = ["gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]
CURVES_MORE_AHEAD = "sqrt(0.01+x^2)+sqrt(1+y^2)", (4, 3)
CASES = [
    VALLEY,
    ROSENBROCK,
    (ROSENBROCK[0], (0, 0)),
    (HIMMELBLAU, (0, -1)),
    ("20x-log(x)+5y-log(y)", (0.5, 0.6)),
    ("x^2+10y^2", (1e-4, 1e-4)),
    ("(x-1000)^2+y^2", (3000, 500)),
    CURVES_MORE_AHEAD,
]


def test_options_that_were_left_out_stay_out():
    assert method("gd", rate=0.1).model_dump(exclude_none=True) == {"method": "gd", "rate": 0.1}


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({"schedule": "constant"}, [1, 1, 1]),
        ({"schedule": "step", "period": 2}, [1, 1, 0.1, 0.1, 0.01]),
        ({"schedule": "step", "period": 1, "drop": 0.5}, [1, 0.5, 0.25]),
        ({"schedule": "cosine", "period": 3}, [1, 0.75, 0.25, 0, 0.25]),
        ({"schedule": "inverse"}, [1, 1 / 2, 1 / 3, 1 / 4]),
        ({"warmup": 4}, [0.25, 0.5, 0.75, 1, 1]),
        ({"schedule": "inverse", "period": 2, "warmup": 2}, [0.5, 1, 1, 2 / 3, 1 / 2]),
    ],
)
def test_a_schedule_sets_the_rate_of_each_step(options, shares):
    taken = steps(("-x", (0,)), "gd", len(shares), rate=2, **options)
    rates = 2 * np.array(shares)
    assert_allclose(np.diff([0, *(step.point[0] for step in taken)]), rates, atol=1e-15)
    assert_allclose([worked(step.explain()).get(r"\alpha", 2) for step in taken], rates, atol=1e-15)


def test_a_schedule_lets_rmsprop_settle():
    assert run(VALLEY, "rmsprop", max_steps=500, rate=0.17).values[-1] > 1e-3
    assert run(VALLEY, "rmsprop", max_steps=500, rate=0.17, schedule="cosine").verdict.kind == "minimum"


@pytest.mark.parametrize("name", FIXED_RATE)
@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_chosen_rate_descends_and_can_be_typed_again(name, case):
    result = run(case, name, max_steps=300)
    assert result.values[1:].max() < result.values[0]
    if name == "gd":
        assert (np.diff(result.values) <= 1e-14 * np.abs(result.values[:-1])).all()
    assert_allclose(run(case, name, max_steps=5, rate=result.method.rate).points[1], result.points[1], rtol=0)


@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov"])
@pytest.mark.parametrize(("case", "lowest"), [(CURVES_MORE_AHEAD, 1.1), (("sqrt(1+x^2)", (30,)), 1)])
def test_a_chosen_rate_does_not_swing_for_ever(name, case, lowest):
    assert run(case, name, max_steps=500).values[-1] < lowest + 1e-6


@pytest.mark.parametrize("scale", [1e-150, 1e-12, 1e9])
@pytest.mark.parametrize(("name", "power"), [("gd", 1), ("momentum", 1), ("adam", 0)])
def test_a_chosen_rate_follows_the_scale_of_f(name, power, scale):
    formula, start = ROSENBROCK
    plain, scaled = (method(name).settled(*problem(f"{factor}*({formula})", start), 100) for factor in (1, scale))
    assert scaled.rate * scale**power == pytest.approx(plain.rate)


@pytest.mark.parametrize("name", FIXED_RATE)
def test_choosing_a_rate_costs_no_more_than_the_run(name):
    f, start = problem(*ROSENBROCK)
    counting = Counting(f)
    method(name).settled(counting, start, 500)
    assert counting.calls["gradients"] <= 510


def test_weight_decay_may_climb_without_shrinking_the_chosen_rate():
    f, start = problem("(x-5)^2+(y-5)^2", (4.5, 4.5))
    assert method("adam", weight_decay=1).settled(f, start, 500).rate == method("adam").settled(f, start, 500).rate


def test_steps_choose_a_rate_by_themselves():
    f, start = problem(*VALLEY)
    (step,) = islice(method("gd").steps(f, start), 1)
    assert_allclose(step.point, start - f.gradient(start) / 20)


@pytest.mark.parametrize("name", FIXED_RATE)
def test_a_chosen_rate_bears_the_curvature_of_single_rows(name):
    rows = "\n".join(f"{x},{2 * x + 1 + (-1) ** index}" for index, x in enumerate([0, 0.1, -0.2, 0.3, 0.1, -0.1, 9]))
    fit = {"kind": "fit", "model": "y = a*x+b", "data": f"x,y\n{rows}"}
    solver = {"method": name, "batch_size": 1, "schedule": "cosine"}
    (result,) = thalweg.run({"problem": fit, "start": [-1, -1], "methods": [solver]}).runs
    assert result.values[-1] < 0.05 * result.values[0]
    assert result.values.max() < 2 * result.values[0]


@pytest.mark.parametrize("name", FIXED_RATE)
def test_a_chosen_rate_suits_a_bowl_far_from_the_origin(name):
    result = run(("(x-100)^2+(y-50)^2", (0, 0)), name, max_steps=500)
    assert_allclose(result.final, [100, 50], atol=1e-5)
    assert name != "gd" or result.method.rate == 0.5


def test_a_chosen_rate_does_not_leap_from_an_inflection_into_another_valley():
    assert_allclose(run(("sin(x)", (-0.01,)), "gd").final, [-np.pi / 2])
