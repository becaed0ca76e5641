import json
from pathlib import Path

import numpy as np
import pytest

import thalweg
from thalweg.methods.base.method import known_methods

CASES = Path(__file__).parent.parent / "cases"
RUNS = [
    pytest.param(
        {**case["scene"], "methods": [method]}, case["expect"], id=f"{case['name']}-{index}-{method['method']}"
    )
    for file in ("methods.json", "pitfalls.json", "fits.json")
    for case in json.loads((CASES / file).read_text(encoding="utf-8"))
    for index, method in enumerate(case["scene"]["methods"])
    if method["method"] in known_methods()
]


def error(point, expected):
    return np.linalg.norm(point - expected) / (1 + np.linalg.norm(expected))


@pytest.mark.parametrize(("scene", "expect"), RUNS)
def test_a_case_has_its_known_answer(scene, expect):
    (run,) = thalweg.run(scene).runs
    steps, within = len(run.points) - 1, expect.get("final_within", 1e-6)
    checks = {
        "points": lambda rows: (
            steps + 1 >= len(rows) and max(map(error, run.points, np.array(rows))) <= expect.get("within", 1e-9)
        ),
        "final": lambda ends: min(error(run.points[-1], end) for end in np.atleast_2d(ends)) <= within,
        "final_relative": lambda end: np.allclose(run.points[-1], end, rtol=within, atol=0),
        "verdict": lambda kinds: run.verdict.kind in kinds,
        "not_verdict": lambda kinds: run.verdict.kind not in kinds,
        "steps": lambda count: steps == count,
        "steps_at_most": lambda count: steps <= count,
        "descends": lambda _: (np.diff(run.values) <= 1e-14 * np.abs(run.values[:-1]) + 1e-30).all(),
        "gradients_at_most": lambda count: run.cost.gradients[-1] <= count,
        "hessians_at_most": lambda count: run.cost.hessians[-1] <= count,
    }
    for key in expect.keys() - {"within", "final_within"}:
        assert checks[key](expect[key]), f"{key}: {run.verdict.message} {run.points[-1]}"
