"""A run that repeats itself is left alone while its rule is still to change."""

import pytest

import thalweg

BOUNCE = "x^2 + 10y^2", (0, 1)
NEWTON_CYCLE = "x^4/4 - x^2 + 2x + y^2", (0, 1)


def run(case, **method):
    return thalweg.run(*case, method).runs[0]


def test_a_drop_in_the_rate_ends_a_bounce():
    result = run(BOUNCE, method="gd", rate=0.1, schedule="step")
    assert result.points[:101, 1].tolist() == [(-1) ** k for k in range(101)]
    assert result.points[101, 1] == pytest.approx(0.8)
    assert result.verdict.kind == "minimum"


@pytest.mark.parametrize("options", [{}, {"schedule": "step", "drop": 1}, {"warmup": 1}])
def test_a_bounce_at_a_rate_that_will_not_change_is_a_cycle(options):
    assert "same 2 points" in run(BOUNCE, method="gd", rate=0.1, **options).verdict.message


def test_a_switch_ends_newtons_cycle():
    result = run(NEWTON_CYCLE, method="hybrid", first="newton", switch_after=25)
    assert result.points[:26, 0].tolist() == [k % 2 for k in range(26)]
    assert result.verdict.kind == "minimum"
    assert result.final == pytest.approx([-1.76929235, 0], abs=1e-7)


@pytest.mark.parametrize("switch_after", [1, 3, 25])
def test_a_cycle_after_the_switch_has_its_true_length(switch_after):
    result = run(NEWTON_CYCLE, method="hybrid", first="newton", then="newton", switch_after=switch_after)
    assert "same 2 points" in result.verdict.message
    assert len(result.points) > switch_after
