import pytest

from thalweg import Method
from thalweg.runs.driver import drive
from thalweg.scene.scene import read_scene


@pytest.mark.parametrize("formula", ["abs(x) + y^2", "x^2.5 + (y - 1)^2", "x^2 + (y - 1e-7)^2"])
def test_a_fault_is_reported_even_on_a_kink_an_edge_or_a_minimum(formula, own_code):

    class Faulty(Method):
        def steps(self, f, p):
            yield 0 * p
            raise KeyError("oops")

    verdict = drive(read_scene({"problem": formula, "start": [1, 2], "methods": [Faulty()]}), 0).finish().verdict
    assert verdict.kind == "stalled"
    assert "KeyError" in verdict.message
