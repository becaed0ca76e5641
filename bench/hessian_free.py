"""Hessian-free in many dimensions, beside SciPy's Newton-CG with no Hessian, on the same f and gradient."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import minimize  # type: ignore[import-untyped]

import thalweg
from bench.parts.accuracy import ACCURACY, loosest_tolerance
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.core.vector import Vector
from thalweg.methods.newton_cg import inner_cg
from thalweg.numerics.truncation import truncated
from thalweg.problems.families import FamilyProblem


def compare(problem: FamilyProblem, seed: int) -> Row:
    f = problem.objective()
    start = f.start() + np.random.default_rng(seed).uniform(-0.35, 0.35, problem.dimension)
    scene = thalweg.Scene.model_validate({"problem": problem, "start": start.tolist(), "methods": ["hessian_free"]})

    def ours() -> Vector:
        return thalweg.run(scene).runs[0].final

    def theirs(tolerance: float) -> Vector:
        return np.asarray(minimize(f.value, start, jac=f.gradient, method="Newton-CG", tol=tolerance).x)

    def error(p: Vector) -> float:
        """The largest entry of Newton's step."""
        return float(np.abs(truncated(inner_cg, partial(f.product, p), f.gradient(p), 200, 1e-3).s).max())

    tracemalloc.start()
    our_error, peak = error(ours()), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    tolerance = loosest_tolerance(lambda tolerance: error(theirs(tolerance)), max(our_error, ACCURACY))
    our_time, their_time = least_times(ours, lambda: theirs(tolerance), repeats=3)
    note = f"errors {our_error:.0e} and {error(theirs(tolerance)):.0e}; peak memory {peak / start.nbytes:.0f} vectors"
    what = f"`hessian_free`, {problem.name}, n = {problem.dimension:,}"
    return Row(what, our_time, "SciPy Newton-CG", their_time, 1, note)


def measure(seed: int) -> Iterator[Row]:
    for dimension in (10_000, 100_000):
        yield compare(FamilyProblem(name="spectrum", dimension=dimension), seed)
        yield compare(FamilyProblem(name="soft_valley", dimension=dimension), seed)
        # The two above have a diagonal H, which makes a minimum cheap to confirm. This one has not.
        yield compare(FamilyProblem(name="logistic", dimension=dimension, samples=20), seed)
