"""The benchmark compares like with like."""

from importlib import import_module
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from thalweg.problems.formula import FormulaProblem


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    return lambda name: import_module(f"bench.parts.{name}")


def test_the_peers_get_the_same_function_and_derivatives(load):
    for function, p in load("functions").draw_cases(seed=3):
        f = FormulaProblem(formula=function.formula).objective()
        assert_allclose(function.value(p), f.value(p))
        assert_allclose(function.gradient(p), f.gradient(p))
        assert_allclose(function.hessian(p), f.hessian(p))


def test_a_peer_is_asked_for_no_more_accuracy_than_it_needs_or_has(load):
    loosest = load("accuracy").loosest_tolerance
    assert loosest(lambda tolerance: tolerance / 100, accuracy=2e-8) == pytest.approx(1e-6)
    assert loosest(lambda tolerance: max(tolerance, 2e-4), accuracy=2e-8) == pytest.approx(1e-4)


def test_a_row_says_whether_its_target_is_met(load):
    row = load("table").Row
    assert row("a", 0.002, "b", 0.005, 3).markdown() == "| a | 2 ms | b | 5 ms | 2.50× | 3×, missed |  |"
    assert row("a", 5e-4, "b", 2.0, 3).markdown() == "| a | 500 µs | b | 2 s | 4000.00× | 3×, met |  |"
