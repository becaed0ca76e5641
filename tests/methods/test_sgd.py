import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import thalweg
from thalweg.methods.base.fixed_rate import FixedRateMethod
from thalweg.methods.base.method import known_methods

BOWL = "x^2 + 10y^2"
LOGISTIC = {"kind": "family", "name": "logistic", "dimension": 5, "samples": 50}


def run(problem, method, start=None, seed=0, **more):
    return thalweg.run({"problem": problem, "seed": seed}, start=start, methods=[method], **more).runs[0]


def test_the_noise_is_normal_with_the_given_deviation():
    points = run(BOWL, "gd:rate=0.01,noise=3", [1, 1], max_steps=4000).points
    noise = -np.diff(points, axis=0) / 0.01 - points[:-1] * [2, 20]
    assert_allclose(noise.mean(axis=0), 0, atol=0.15)
    assert_allclose(np.cov(noise.T), 9 * np.eye(2), atol=0.6)


@pytest.mark.parametrize("name", [name for name, kind in known_methods().items() if issubclass(kind, FixedRateMethod)])
def test_noise_follows_from_the_seed(name):
    first, again, other = (run(BOWL, f"{name}:rate=0.01,noise=1", [1, 1], seed, max_steps=5) for seed in (1, 1, 2))
    assert_array_equal(first.points, again.points)
    assert not np.allclose(first.points, other.points)


def test_sgd_is_gd_with_batches_where_there_is_data_and_else_with_noise():
    batched, noisy = run(LOGISTIC, "sgd", max_steps=20), run(BOWL, "sgd", [1, 1], max_steps=20)
    assert (batched.method.batch_size, batched.method.noise, noisy.method.noise) == (13, None, 1.4)
    assert_array_equal(batched.points, run(LOGISTIC, "gd:batch_size=13", max_steps=20).points)
    assert_array_equal(noisy.points, run(BOWL, "gd:noise=1.4", [1, 1], max_steps=20).points)


def test_epochs_count_the_rows_that_were_used():
    assert run(LOGISTIC, "adam:batch_size=20", max_steps=4).epochs.tolist() == [0, 0.4, 0.8, 1, 1.4]
    assert run(LOGISTIC, "gd", max_steps=2).epochs.tolist() == [0, 1, 2]
    assert run(BOWL, "gd", [1, 1]).epochs is None


def test_exponential_decay_multiplies_the_rate_by_the_drop_in_each_period():
    points = run("x", "gd:rate=2,schedule=exponential,period=2,drop=0.25", [0], max_steps=4).points
    assert_allclose(-np.diff(points[:, 0]), [2, 1, 0.5, 0.25])


def test_noise_carries_a_run_off_a_saddle():
    ended = run("x^2 + (y^2 - 1)^2", "gd:rate=0.05,noise=0.01", [0, 0])
    assert abs(ended.final[1]) == pytest.approx(1, abs=0.01)
    assert ended.verdict.message == "Stopped after 500 steps, still moving."


def test_a_wandering_run_is_never_said_to_have_ended():
    assert {run("x^2", "gd:rate=0.3,noise=1", [0], seed, max_steps=12).verdict.kind for seed in range(300)} == {"limit"}


def test_a_noisy_run_can_still_diverge_or_come_to_rest():
    assert run(BOWL, "gd:rate=0.2,noise=1", [1, 1]).verdict.kind == "diverged"
    assert run(BOWL, "gd:rate=0.01,noise=1,schedule=exponential,period=2", [1, 1]).verdict.kind == "stalled"


def test_the_automatic_rate_allows_for_the_noise():
    quiet, loud = (run(BOWL, f"gd:noise={noise}", [1, 1]) for noise in (0.1, 30))
    assert loud.method.rate <= quiet.method.rate / 4
    assert loud.values[-100:].mean() < 0.3 * loud.values[0]
