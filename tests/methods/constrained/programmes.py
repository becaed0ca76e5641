"""Linear and quadratic programmes in any dimension, and shorthands for typed problems."""

import numpy as np

import thalweg
from thalweg.core.constraints import Constraints
from thalweg.core.objective import Objective
from thalweg.methods.base.method import known_methods
from thalweg.runs.driver import driver_for

NEWTON_LIKE = ["sqp", "interior_point", "penalty", "augmented_lagrangian", "barrier"]


def run(formula, constraints, start, method, max_steps=300):
    return thalweg.run(formula, start, [method], constraints=constraints, max_steps=max_steps).runs[0]


class Rows(Constraints):
    """Ap ≤ b, of which the first few are equalities."""

    def __init__(self, A, b, equalities):
        self.A, self.b, self.names = np.array(A, float), np.array(b, float), [f"row {i}" for i in range(len(b))]
        self.equality, self.linear = np.arange(len(b)) < equalities, np.ones(len(b), bool)

    def value(self, p):
        return self.A @ p - self.b

    def jacobian(self, p):
        return self.A.copy()

    def hessian(self, p, weights):
        return np.zeros((len(p), len(p)))


class Programme(Objective):
    """costᵀp + ½pᵀHp."""

    def __init__(self, cost, A, b, H=None, equalities=0):
        self.cost, self.H = np.array(cost, float), np.zeros((len(cost), len(cost))) if H is None else H
        self.variables, self.constraints = [f"x{j}" for j in range(len(cost))], Rows(A, b, equalities)

    def value(self, p):
        return float(p @ (self.cost + self.H @ p / 2))

    def gradient(self, p):
        return self.cost + self.H @ p

    def hessian(self, p):
        return self.H.copy()

    def solve(self, method, start):
        return driver_for(self, known_methods()[method](), start, 300).finish()
