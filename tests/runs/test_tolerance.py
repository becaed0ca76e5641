import pytest

import thalweg


@pytest.mark.parametrize(
    ("formula", "start", "method", "kind"),
    [
        ("x^2 + 2y^2", [3, 1], "gd:rate=0.1", "limit"),
        ("x^2 - y^2", [3, 0], "gd:rate=0.1", "limit"),
        ("exp(-x)", [0], "newton", "limit"),
        ("x^2 - y^2", [3, 1], "newton", "saddle"),
        ("x^2 + 2y^2", [3, 1], "newton", "minimum"),
    ],
)
def test_a_run_stops_at_its_first_small_gradient_and_claims_only_what_is_known(formula, start, method, kind):
    run = thalweg.run(formula, start, method, tolerance=1e-3).runs[0]
    assert run.gradient_norms[-1] <= 1e-3 < run.gradient_norms[:-1].min()
    assert run.verdict.kind == kind
    assert "within the tolerance of 0.001" in run.verdict.message


def test_replacing_one_part_of_the_stop_keeps_the_other():
    scene = {"problem": "x^2", "start": [1], "methods": [{"method": "gd", "rate": 0.25}]}
    assert len(thalweg.run(scene | {"stop": {"tolerance": 0.3}}, max_steps=50).runs[0].values) == 4
    assert len(thalweg.run(scene | {"stop": {"max_steps": 2}}, tolerance=0.3).runs[0].values) == 3
