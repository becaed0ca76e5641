"""The search for a fit's start on made-up lab tables, and how often a run from it ends at SciPy's best fit."""

from collections.abc import Iterator
from time import process_time

import numpy as np

import thalweg
from bench.parts.lab_tables import KINDS, lab_table
from bench.parts.table import Row, duration

# For each loss: the tables drawn for each model, and the methods that are run.
TRIALS = {
    "squared": (5, ["gauss_newton", "hessian_free", "newton", "cg", "gd"]),
    "huber": (2, ["gauss_newton"]),
    "absolute": (2, ["gauss_newton"]),
    "logistic": (2, ["gauss_newton"]),
}


def measure(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    for loss, (repeats, methods) in TRIALS.items():
        times, fitted = [], []
        for model in [*KINDS] * repeats:
            with np.errstate(all="ignore"):
                table = lab_table(model, loss, random)
            began = process_time()
            table.problem.usual_start()
            times.append(process_time() - began)
            runs = thalweg.run({"problem": table.problem}, methods=methods).runs
            fitted.append([table.is_fitted_by(run.final) for run in runs])
        counts = ", ".join(f"`{name}` {count}" for name, count in zip(methods, np.sum(fitted, axis=0), strict=True))
        note = f"slowest {duration(max(times))}; of {len(times)} tables, the best fit is reached by {counts}"
        yield Row(f"Choosing a fit's start, {loss} loss, median", float(np.median(times)), note=note)
