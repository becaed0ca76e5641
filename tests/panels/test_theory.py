"""The rates that the convergence panel draws, checked as theorems about the runs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import thalweg
from thalweg.methods.gd import GradientDescent
from thalweg.numerics.observed_order import observed_order
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import replies
from thalweg.scene.link import read_link

VALLEY = "formula=x^2+10y^2&start=10,1"
BOYD = "formula=exp(x+3y-0.1)+exp(x-3y-0.1)+exp(-x-0.1)&start=-1,1"


def theory_and_run(link):
    scene = read_link(f"{link}&theory=true")
    [theory] = replies(RunRequest(scene=scene, compare=True))[-1].comparison.theories
    return theory, thalweg.run(scene).runs[0]


def rate_of(curve):
    (first, high), (last, low) = curve.points[[0, -1]]
    return (low / high) ** (1 / (last - first))


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), n=st.integers(2, 6), method=st.sampled_from(["gd", "steepest", "cg"]))
def test_a_bound_holds_at_every_step_in_every_measure_and_any_units(seed, n, method):
    random = np.random.default_rng(seed)
    A = np.linalg.qr(random.normal(size=(n, n)))[0] * np.geomspace(1, random.uniform(2, 20), n)
    A *= 10 ** random.uniform(-6, 6)
    rows = ";".join(",".join(map(str, row)) for row in (A @ A.T).tolist())
    start = ",".join(map(str, random.normal(size=n) * 10 ** random.uniform(-4, 4)))
    theory, run = theory_and_run(f"kind=quadratic&A={rows}&start={start}&m={method}&max_steps=40")
    errors = {"gap": run.values, "gradient": run.gradient_norms, "distance": np.linalg.norm(run.points, axis=1)}
    for measure, curve in theory.curves.items():
        assert curve.label == "bound"
        assert (errors[measure] <= curve.points[: len(run.values), 1] * (1 + 1e-6)).all()


def test_steepest_descent_from_its_worst_start_lies_on_its_bound():
    theory, run = theory_and_run(f"{VALLEY}&m=steepest&max_steps=30")
    assert np.allclose(theory.curves["gap"].points[:, 1], run.values, rtol=1e-6, atol=0)
    assert rate_of(theory.curves["gap"]) == pytest.approx((9 / 11) ** 2)
    assert theory.observed == "Observed: order 1, ρ ≈ 0.818."


@pytest.mark.parametrize(
    "link",
    [
        f"{VALLEY}&m=momentum:rate=0.05,momentum=0.8",
        f"{VALLEY}&m=momentum:rate=0.01,momentum=0.3",
        f"{VALLEY}&m=nesterov:rate=0.04,momentum=0.9",
        f"{VALLEY}&m=nesterov:rate=0.068,momentum=0.6",
        f"{BOYD}&m=gd:rate=0.03",
        f"{BOYD}&m=newton:fraction=0.3",
    ],
)
def test_a_local_rate_is_the_one_at_which_the_run_ends_up_falling(link):
    theory, run = theory_and_run(link)
    late = np.log(run.gradient_norms[len(run.values) // 3 :])
    assert theory.curves["gradient"].label == "local rate"
    slope = np.polyfit(np.arange(len(late)), late, 1)[0]
    assert np.log(rate_of(theory.curves["gradient"])) == pytest.approx(slope, rel=0.03)


def test_newton_squares_its_error():
    theory, _ = theory_and_run("formula=exp(x)-x&start=2&m=newton")
    steps, heights = theory.curves["distance"].points.T
    # The constant is f‴ / 2f″.
    assert heights[1:] / heights[:-1] ** 2 == pytest.approx(0.5, rel=0.01) and len(steps) >= 3
    assert theory.observed == "Observed: order 2.0."


@pytest.mark.parametrize(
    "link",
    [
        f"{BOYD}&m=cg",
        f"{VALLEY}&m=cg:preconditioner=diagonal",
        f"{VALLEY}&m=steepest:line_search=backtracking",
        f"{VALLEY}&m=gd:schedule=inverse",
        f"{VALLEY}&m=gd:noise=0.1",
        f"{VALLEY}&m=altered",
        "formula=x^4+y^2&start=1,1&m=newton",
        "formula=abs(x)+x^2+y^2&start=1,1&m=steepest",
        "formula=x^2-y^2&start=1,1&m=gd",
        "formula=cosh(x)+y^2&start=5,1&m=gd:rate=1e-5",
    ],
)
def test_no_rate_is_drawn_where_its_assumptions_fail(link, own_code):
    class Altered(GradientDescent):
        def descend(self, p, stages):
            return super().descend(p, ((rate / 2, f) for rate, f in stages))

    theory, _ = theory_and_run(link)
    assert [len(curve.points) for curve in theory.curves.values()] == [0, 0, 0]


K = np.arange(200.0)


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        (0.9**K, (1, 0.9)),
        (0.9**K * np.abs(np.cos(K)), (1, 0.9)),
        (np.cumprod([1e-1, 1e-3] * 4), (1, 0.01)),
        (np.append(0.99 ** K[:30], 0.02 ** K[1:7]), (1, 0.02)),
        (1 / (K + 1), (1, None)),
        (0.5**2 ** K[:6], (2, None)),
        (0.5**1.618 ** K[:8], (1.618, None)),
        (1.1**K, None),
        (np.array([1, 0.5]), None),
    ],
)
def test_the_observed_order_of_known_sequences(errors, expected):
    found = observed_order(errors)
    assert found == (expected and tuple(each and pytest.approx(each, rel=0.01) for each in expected))
