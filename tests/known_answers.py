"""The shared cases, and what each key of their `expect` means."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

CASES = Path(__file__).parent / "cases"
RUNS = [
    pytest.param(
        {**case["scene"], "methods": [method]}, case["expect"], id=f"{case['name']}-{index}-{method['method']}"
    )
    for file in ("methods.json", "pitfalls.json", "fits.json", "faults.json", "constraints.json")
    for case in json.loads((CASES / file).read_text(encoding="utf-8"))
    for index, method in enumerate(case["scene"]["methods"])
]


def error(point, expected):
    return np.linalg.norm(point - expected) / (1 + np.linalg.norm(expected))


def numbers_in(message):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", message.replace("−", "-"))]


def check_refusal(message, expect):
    assert "or_refused" in expect and re.search(expect["or_refused"], message), message


def check_run(run, variables, expect):
    steps, within, message = len(run.points) - 1, expect.get("final_within", 1e-6), run.verdict.message
    ends = dict(zip(variables, run.final, strict=True))
    ends |= {name: abs(ends[name]) for name in expect.get("either_sign", ())}

    def ends_at(points):
        return min(error(run.points[-1], end) for end in np.atleast_2d(points)) <= within

    checks = {
        "points": lambda rows: (
            steps + 1 >= len(rows) and max(map(error, run.points, np.array(rows))) <= expect.get("within", 1e-9)
        ),
        "final": ends_at,
        "final_relative": lambda end: np.allclose(run.points[-1], end, rtol=within, atol=0),
        "minima": lambda points: run.verdict.kind != "minimum" or ends_at(points),
        "parameters": lambda named: {name: ends.get(name) for name in named} == pytest.approx(named, rel=1e-3, abs=0),
        "value": lambda value: run.values[0] == pytest.approx(value, rel=1e-9),
        "value_at_most": lambda value: run.values[-1] <= value,
        "verdict": lambda kinds: run.verdict.kind in kinds,
        "not_verdict": lambda kinds: run.verdict.kind not in kinds,
        "multipliers": lambda values: error(np.array(run.verdict.multipliers, float), values) <= 1e-4,
        "says": lambda numbers: all(pytest.approx(each, rel=1e-3, abs=0) in numbers_in(message) for each in numbers),
        "never_says": lambda pattern: not re.search(pattern, message),
        "steps": lambda count: steps == count,
        "steps_at_most": lambda count: steps <= count,
        "descends": lambda _: (np.diff(run.values) <= 1e-14 * np.abs(run.values[:-1]) + 1e-30).all(),
        "gradients_at_most": lambda count: run.cost.gradients[-1] <= count,
        "hessians_at_most": lambda count: run.cost.hessians[-1] <= count,
    }
    for key in expect.keys() - {"within", "final_within", "either_sign", "or_refused"}:
        assert checks[key](expect[key]), f"{key}: {message} {run.points[-1]}"
