"""Problems and shorthands that the tests of methods and numerics share."""

from collections import Counter
from itertools import islice

import numpy as np

import thalweg
from thalweg.core.objective import Objective
from thalweg.methods.base.method import known_methods
from thalweg.problems.quadratic import QuadraticObjective
from thalweg.scene.scene import read_scene

VALLEY = "x^2+10y^2", (10, 1)
SHEWCHUK = "1.5x^2+2x*y+3y^2-2x+8y", (-2, -2)
ROSENBROCK = "(1-x)^2+100(y-x^2)^2", (-1.2, 1)
HIMMELBLAU = "(x^2+y-11)^2+(x+y^2-7)^2"
CONVEX = "exp(x+3y-0.1)+exp(x-3y-0.1)+exp(-x-0.1)", (-1, 0.7)


def method(name, /, **options):
    return known_methods()[name](**options)


def problem(formula, start):
    scene = read_scene({"problem": {"kind": "formula", "formula": formula}, "start": start, "methods": ["gd"]})
    return scene.objective, scene.start_point


def run(case, name, /, max_steps=2000, **options):
    return thalweg.run(*case, methods=[{"method": name, **options}], max_steps=max_steps).runs[0]


def steps(case, name, count, /, **options):
    with np.errstate(all="ignore"):
        return list(islice(method(name, **options).steps(*problem(*case)), count))


def path(solver, f, start, count):
    with np.errstate(all="ignore"):
        return np.array([start, *(step.point for step in islice(solver.steps(f, start), count))])


def arrival(result):
    """The first row whose gradient is 10⁻⁴ of the start's."""
    return int(np.flatnonzero(result.gradient_norms <= 1e-4 * result.gradient_norms[0])[0])


def marks(explanation, kind):
    return [mark for mark in explanation.marks if isinstance(mark, kind)]


def worked(explanation):
    return {line.name: line.term.value for line in explanation.rule}


def random_quadratic(n, seed):
    """A bowl, and a start with some of every eigenvector, so that CG needs all n steps."""
    rng = np.random.default_rng(seed)
    Q, _ = np.linalg.qr(rng.normal(size=(n, n)))
    return QuadraticObjective(Q @ np.diag(np.geomspace(1, 50, n)) @ Q.T, np.zeros(n)), Q @ rng.uniform(1, 2, n)


def cosines(directions, H):
    products = directions @ H @ directions.T
    lengths = np.sqrt(np.diag(products))
    return products / np.outer(lengths, lengths)


class SoftValley(Objective):
    """Σλᵢ√(1 + xᵢ²), in any number of dimensions."""

    def __init__(self, n):
        self.variables = [f"x{i}" for i in range(n)]
        self.weights = np.geomspace(1, 20, n)

    def value(self, p):
        return float(self.weights @ np.hypot(1, p))

    def gradient(self, p):
        return self.weights * p / np.hypot(1, p)

    def hessian(self, p):
        return np.diag(self.product(p, 1.0))

    def product(self, p, d):
        return self.weights / np.hypot(1, p) ** 3 * d


class Counting(Objective):
    """Counts every question, and separately the different points that were asked about."""

    def __init__(self, f):
        self.f, self.variables = f, f.variables
        self.calls, self.points = Counter(), {"values": set(), "gradients": set()}

    def _note(self, kind, p):
        self.calls[kind] += 1
        self.points.get(kind, set()).add(p.tobytes())

    def value(self, p):
        self._note("values", p)
        return self.f.value(p)

    def gradient(self, p):
        self._note("gradients", p)
        return self.f.gradient(p)

    def hessian(self, p):
        self._note("hessians", p)
        return self.f.hessian(p)

    def product(self, p, d):
        self._note("products", p)
        return self.f.product(p, d)
