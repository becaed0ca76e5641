"""How long a fresh process takes, in CPU time, beside one that does the same with SciPy."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

from bench.parts.functions import ROSENBROCK
from bench.parts.table import Row
from bench.parts.timing import least_times


def children_time() -> float:
    times = os.times()
    return times.children_user + times.children_system


def python(bytecode: str, *arguments: str) -> None:
    """The first call fills the folder `bytecode`, so that a checkout starts as an installed copy does."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=environment)


def compare(what: str, arguments: list[str], script: str) -> Row:
    with TemporaryDirectory() as bytecode:
        jobs = partial(python, bytecode, *arguments), partial(python, bytecode, "-c", script)
        ours, theirs = least_times(*jobs, repeats=5, clock=children_time)
    return Row(what, ours, "scipy.optimize", theirs)


def measure(seed: int) -> Iterator[Row]:
    x, y = ROSENBROCK.usual_start + np.random.default_rng(seed).uniform(-0.5, 0.5, 2)
    yield compare("`import thalweg`", ["-c", "import thalweg"], "import scipy.optimize")
    yield compare(
        "`thalweg run`, whole process",
        ["-m", "thalweg", "run", ROSENBROCK.formula, "--start", f"{x},{y}", "-m", "bfgs"],
        f"from scipy.optimize import *; print(minimize(rosen, [{x}, {y}], jac=rosen_der, tol=1e-8))",
    )
