"""Gauss-Newton on a noisy decay, beside `scipy.optimize.least_squares`. The table has been read before."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import least_squares  # type: ignore[import-untyped]

import thalweg
from bench.parts.accuracy import loosest_tolerance
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.core.vector import Matrix, Vector

START = (1.0, -1.0, 0.0)


def compare(seed: int, rows: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    x = random.uniform(0, 5, rows)
    y = random.uniform(2, 4) * np.exp(-random.uniform(0.4, 1.5) * x) + 0.5 + random.normal(0, 0.05, rows)
    table = "x,y\n" + "\n".join(f"{a},{b}" for a, b in zip(x, y, strict=True))
    scene = {"problem": {"kind": "fit", "model": "y = a*exp(b*x) + c", "data": table}}

    def residuals(p: Vector) -> Vector:
        return np.asarray(p[0] * np.exp(p[1] * x) + p[2] - y)

    def jacobian(p: Vector) -> Matrix:
        decay = np.exp(p[1] * x)
        return np.column_stack([decay, p[0] * x * decay, np.ones(rows)])

    def error(p: Vector) -> float:
        return float(np.linalg.norm(np.linalg.lstsq(jacobian(p), residuals(p))[0]))

    def ours() -> Vector:
        return thalweg.run(scene, START, "gauss_newton").runs[0].final

    def theirs(method: str, tolerance: float) -> Vector:
        tolerances = dict.fromkeys(("ftol", "xtol", "gtol"), max(tolerance, 1e-15))
        return np.asarray(least_squares(residuals, START, jacobian, method=method, **tolerances).x)

    def beside(method: str) -> Row:
        tolerance = loosest_tolerance(lambda tolerance: error(theirs(method, tolerance)))
        our_time, their_time = least_times(ours, lambda: theirs(method, tolerance), repeats=15)
        note = f"errors {error(ours()):.0e} and {error(theirs(method, tolerance)):.0e}"
        return Row(f"`gauss_newton`, {rows:,} rows", our_time, f"SciPy least_squares, {method}", their_time, note=note)

    return map(beside, ("trf", "lm"))


def measure(seed: int) -> Iterator[Row]:
    for rows in (50, 5000):
        yield from compare(seed, rows)
