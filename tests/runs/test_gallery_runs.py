"""Every method on every gallery function, from seeded starts."""

import numpy as np
import pytest

import thalweg
from thalweg.editing.window import shows
from thalweg.methods.base.method import known_methods
from thalweg.problems.formula import FormulaProblem
from thalweg.problems.gallery import gallery

METHODS = [
    name
    for name, method in known_methods().items()
    if method.computes and not (method.fits_only or method.honours_constraints)
]
TURNS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = np.column_stack([np.cos(TURNS), np.sin(TURNS)])


def is_lowest_nearby(f, p):
    """Judged from values alone, so that it shares nothing with the judge."""
    around = f.values(p + 1e-4 * (1 + np.abs(p)) * CIRCLE[:, : len(p)])
    return np.isfinite(around).all() and around.min() >= f.value(p) - 1e-12 * abs(f.value(p))


@pytest.mark.parametrize("entry", [each for each in gallery() if each.rate], ids=lambda entry: entry.name)
def test_every_run_ends_and_every_minimum_is_one(entry):
    f = FormulaProblem(formula=entry.formula, parameters=entry.parameters).objective()
    left, right, bottom, top = entry.window
    random = np.random.default_rng(list(entry.name.encode()))
    for method in METHODS:
        drawn = random.uniform((left, bottom), (right, top))[: len(entry.start)]
        # Whole numbers land on kinks, poles and axes of symmetry.
        for start in (drawn, drawn.round()):
            (run,) = thalweg.run(entry.formula, start, method, parameters=entry.parameters, max_steps=60).runs
            assert len(run.values) <= 61
            assert run.verdict.kind != "minimum" or is_lowest_nearby(f, run.final), (method, start)


# Where each run of an entry ends. None stands for `infeasible`.
ENDS = {
    "Linear programme": [(3, 5)] * 2,
    "Quadratic programme": [(1.4, 1.7)] * 2,
    "On a circle": [(-1, -1)] * 2,
    "Largest field": [(6, 3)] * 2,
    "Triangle": [(0.4, 0.3)],
    "Round a hole": [(-1, 0), (1, 0)],
    "Cusp": [(1, 0)] * 2,
    "Sparse answer": [(1.35, 0)] * 2,
    "Nothing feasible": [None] * 2,
}


@pytest.mark.parametrize("entry", [each for each in gallery() if not each.rate], ids=lambda entry: entry.name)
def test_an_entrys_own_methods_stay_in_view_and_end_where_they_should(entry):
    runs = thalweg.run({"problem": entry.problem(), "start": entry.start, "methods": entry.methods}).runs
    for run, end in zip(runs, ENDS.get(entry.name, [runs[0].final] * len(runs)), strict=True):
        assert all(shows(entry.window, point) for point in run.points)
        assert run.verdict.kind == "infeasible" if end is None else run.final == pytest.approx(end, abs=0.01)
