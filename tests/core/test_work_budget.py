"""Work that cannot be interrupted is bounded by the size of the problem."""

import numpy as np

from methods.support import ROSENBROCK, Counting, method, problem
from thalweg.core.work_budget import step_evaluations, trial_run_evaluations
from thalweg.problems.families import FamilyProblem
from thalweg.problems.fit import FitProblem


class Dear(Counting):
    """Claims to be as large as a problem can be."""

    entries = 100_000


def test_a_fit_counts_its_rows_unless_they_are_reduced():
    table = "x,y\n" + "\n".join(f"{k},{k % 7}" for k in range(1000))
    assert FitProblem(model="y = a*exp(b*x)", data=table).objective().entries == 2000
    assert FitProblem(model="y = a*x + b", data=table).objective().entries == 6


def test_trial_runs_of_a_rate_share_one_allowance():
    f, p = problem(*ROSENBROCK)
    dear = Dear(f)
    rate = method("gd").settled(dear, p, 100_000).rate
    assert dear.calls["gradients"] <= trial_run_evaluations(dear) < 100
    assert f.value(p - rate * f.gradient(p)) < f.value(p)


def test_a_late_switch_is_not_tried_in_full():
    f, p = problem(*ROSENBROCK)
    dear = Dear(f)
    hybrid = method("hybrid", first={"method": "gd", "rate": 1e-4}, switch_after=100_000)
    assert hybrid.settled(dear, p, 100_000).then.rate > 0
    assert dear.calls["gradients"] <= 2 * trial_run_evaluations(dear)


def test_inner_cg_stops_when_a_step_has_had_its_share():
    f = Dear(FamilyProblem(name="spectrum", dimension=2000, condition=1e12).objective())
    step = next(method("hessian_free", inner_steps=100_000, product="exact").steps(f, np.ones(2000)))
    assert step.inner_steps == step_evaluations(f) < 1000
    assert f.value(step.point) < f.value(np.ones(2000))
