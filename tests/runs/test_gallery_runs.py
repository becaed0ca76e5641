"""Every method on every gallery function, from seeded starts."""

import numpy as np
import pytest

import thalweg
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


@pytest.mark.parametrize("entry", gallery(), ids=lambda entry: entry.name)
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
