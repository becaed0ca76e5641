"""The engine's share of one frame of a drag: the four methods of the opening scene, from a new start."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import thalweg
from bench.parts.functions import draw_cases
from bench.parts.table import Row
from bench.parts.timing import least_times

METHODS = ["gd", "newton", "cg", "hessian_free"]


def measure(seed: int) -> Iterator[Row]:
    cases = draw_cases(seed)
    for methods in (METHODS, *([method] for method in METHODS)):
        jobs = [partial(thalweg.run, function.formula, start, methods) for function, start in cases]
        rows = np.mean([sum(len(run.values) for run in job().runs) for job in jobs])
        what = "One frame's runs: " + ", ".join(f"`{method}`" for method in methods)
        yield Row(what, float(np.mean(least_times(*jobs))), note=f"mean of {len(jobs)} scenes, {rows:.0f} rows each")
