"""Classic test functions as text for us, and with exact derivatives in plain Python for the peers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from thalweg.core.vector import Matrix, Vector

Pair = tuple[float, float]
Plain = Callable[[float, float], float]


@dataclass(frozen=True)
class Function:
    formula: str
    usual_start: Pair
    f: Plain
    g: Callable[[float, float], Pair]
    # fₓₓ, fₓᵧ and fᵧᵧ.
    H: Callable[[float, float], tuple[float, float, float]]

    def value(self, p: Vector) -> float:
        return self.f(*p.tolist())

    def gradient(self, p: Vector) -> Vector:
        return np.array(self.g(*p.tolist()))

    def hessian(self, p: Vector) -> Matrix:
        xx, xy, yy = self.H(*p.tolist())
        return np.array([[xx, xy], [xy, yy]])

    def error(self, p: Vector) -> float:
        """The distance to the stationary point nearby, by Newton's step."""
        return float(np.linalg.norm(np.linalg.solve(self.hessian(p), self.gradient(p))))


def _exponentials(x: float, y: float) -> tuple[float, float, float]:
    return math.exp(x + 3 * y - 0.1), math.exp(x - 3 * y - 0.1), math.exp(-x - 0.1)


def _convex_gradient(x: float, y: float) -> Pair:
    a, b, c = _exponentials(x, y)
    return a + b - c, 3 * (a - b)


def _convex_hessian(x: float, y: float) -> tuple[float, float, float]:
    a, b, c = _exponentials(x, y)
    return a + b + c, 3 * (a - b), 9 * (a + b)


ROSENBROCK = Function(
    "(1-x)^2 + 100(y-x^2)^2",
    (-1.2, 1),
    lambda x, y: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
    lambda x, y: (2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)),
    lambda x, y: (2 - 400 * y + 1200 * x * x, -400 * x, 200),
)
HIMMELBLAU = Function(
    "(x^2+y-11)^2 + (x+y^2-7)^2",
    (1, 1),
    lambda x, y: (x * x + y - 11) ** 2 + (x + y * y - 7) ** 2,
    lambda x, y: (4 * x * (x * x + y - 11) + 2 * (x + y * y - 7), 2 * (x * x + y - 11) + 4 * y * (x + y * y - 7)),
    lambda x, y: (12 * x * x + 4 * y - 42, 4 * (x + y), 12 * y * y + 4 * x - 26),
)
CONVEX = Function(
    "exp(x+3y-0.1) + exp(x-3y-0.1) + exp(-x-0.1)",
    (-1, 0.7),
    lambda x, y: sum(_exponentials(x, y)),
    _convex_gradient,
    _convex_hessian,
)


def draw_cases(seed: int, each: int = 4) -> list[tuple[Function, Vector]]:
    """Starts round each function's usual one."""
    random = np.random.default_rng(seed)
    functions = [ROSENBROCK, HIMMELBLAU, CONVEX] * each
    return [(function, function.usual_start + random.uniform(-0.5, 0.5, 2)) for function in functions]
