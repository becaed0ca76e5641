"""From the text of a formula that nobody has seen to its first path, beside SymPy and SciPy."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
import sympy  # type: ignore[import-untyped]
from scipy.optimize import minimize  # type: ignore[import-untyped]

import thalweg
from bench.parts.table import Row
from bench.parts.timing import least_times
from thalweg.core.vector import Vector

SHAPES = [
    "({} - x)**2 + 50*{}*(y - x**2)**2",
    "(x**2 + y - 10*{})**2 + (x + y**2 - 7*{})**2",
    "exp(x + 3*{}*y) + exp(x - 3*y) + exp(-{}*x)",
    "log(1 + {}*x**2 + y**2) + 0.1*sin({}*x)*cos(y)",
]
REPEATS = 7
START = (-1.2, 1.0)
PEERS = {"bfgs": "BFGS", "newton_cg": "Newton-CG"}


def ours(method: str, texts: Iterator[str]) -> Vector:
    return thalweg.run(next(texts), START, method).runs[0].final


def theirs(method: str, texts: Iterator[str]) -> Vector:
    """It derives only what the method needs."""
    p = sympy.symbols("x y")
    f = sympy.sympify(next(texts))
    g = [f.diff(x) for x in p]
    needed = {"fun": f, "jac": g}
    if method == "newton_cg":
        needed["hess"] = sympy.Matrix(g).jacobian(p)
    functions = {name: sympy.lambdify([p], expression) for name, expression in needed.items()}
    path: list[Vector] = []
    return np.asarray(minimize(x0=START, method=PEERS[method], tol=1e-7, callback=path.append, **functions).x)


def measure(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    for method, peer in PEERS.items():
        times, gaps = [], []
        for shape in SHAPES:
            # Every repeat has new constants, so that neither side's cache helps. The first only warms up.
            texts = [shape.format(*random.uniform(0.8, 1.2, 2).round(6)) for _ in range(REPEATS + 1)]
            our_job, their_job = partial(ours, method, iter(texts)), partial(theirs, method, iter(texts))
            gaps.append(float(np.linalg.norm(our_job() - their_job())))
            times.append(least_times(our_job, their_job, repeats=REPEATS))
        our_time, their_time = np.mean(times, axis=0)
        note = f"mean of {len(SHAPES)} formulas; the ends differ by {median(gaps):.0e} in the median"
        yield Row(f"New formula to first path, `{method}`", our_time, f"SymPy, SciPy {peer}", their_time, 10, note)
