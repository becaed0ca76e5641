"""Problems with constraints: time to solution beside SciPy, and whole runs as a drag needs them."""

import json
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import NonlinearConstraint, minimize  # type: ignore[import-untyped]

import thalweg
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.core.objective import Objective
from thalweg.core.vector import Vector
from thalweg.methods.base.method import known_methods
from thalweg.numerics.constrained.subset import Subset, constraints_of
from thalweg.problems.formula import FormulaProblem

PROBLEMS = Path(__file__).parent.parent / "tests" / "cases" / "hock_schittkowski.json"
BOWL = "(x-2)^2+3*(y-1)^2+x*y"
FRAME = 1 / 30


def ours(formula: str, constraints: list[str], start: Any, *methods: str) -> float:
    return float(thalweg.run(formula, start, methods, constraints=constraints, max_steps=500).runs[0].values[-1])


def theirs(peer: str, f: Objective, start: Vector) -> float:
    """With our compiled exact derivatives, and SciPy's default tolerances, which ask for fewer digits than we do."""
    whole, given = constraints_of(f), []
    for kept, least in ((whole.equality, 0), (~whole.equality, -np.inf)):
        if kept.any():
            part = whole if kept.all() else Subset(whole, kept)
            given.append(NonlinearConstraint(part.value, least, 0, part.jacobian, part.hessian))
    with warnings.catch_warnings(action="ignore"):
        return float(minimize(f.value, start, method=peer, jac=f.gradient, hess=f.hessian, constraints=given).fun)


def measure(seed: int) -> Iterator[Row]:
    cases = json.loads(PROBLEMS.read_text(encoding="utf-8"))
    names = "sqp", "interior_point", "trust-constr", "SLSQP"
    times, solved = np.zeros(4), np.zeros(4, int)
    for case in cases:
        f = FormulaProblem(formula=case["formula"], constraints=case["constraints"]).objective()
        jobs = [partial(ours, case["formula"], case["constraints"], case["start"], name) for name in names[:2]]
        jobs += [partial(theirs, name, f, np.array(case["start"], float)) for name in names[2:]]
        solved += [np.isclose(job(), case["minima"], rtol=1e-3, atol=1e-3).any() for job in jobs]
        times += np.array(least_times(*jobs, repeats=2)) / len(cases)
    for own in (0, 1):
        for peer, target in ((2, 2), (3, None)):
            note = f"mean of {len(cases)} Hock-Schittkowski problems; {solved[own]} and {solved[peer]} solved"
            yield Row(f"`{names[own]}`", times[own], f"SciPy {names[peer]}", times[peer], target, note)
    radius = round(np.random.default_rng(seed).uniform(0.9, 1.1), 2)
    for name, kind in known_methods().items():
        if kind.honours_constraints:
            shape = ["x >= 0", "y >= 0", f"x+y <= {radius}"] if name == "active_set" else [f"x^2+y^2 <= {radius}"]
            (time,) = least_times(partial(ours, BOWL, shape, (-0.5, 0.25), name), repeats=3)
            yield Row(f"A whole run of `{name}`", time, "A third of a frame", FRAME / 3, 1, f"on {', '.join(shape)}")
