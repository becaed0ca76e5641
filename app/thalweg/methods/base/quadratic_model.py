"""The quadratic model that Newton's method and its relatives minimise at each point."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from thalweg.core.errors import NoDerivative
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Multiply, Vector, dot, finite, norm


@dataclass(slots=True)
class Solution:
    """A step s on the model. The last line of its explanation's rule defines s.

    A step that is damped, or kept within a region, also says what fall of f the undamped model has `predicted`.
    """

    s: Vector
    explain: Callable[[], Explanation]
    inner_steps: int = 0
    predicted: float = 0.0
    damping: float = 0.0
    at_boundary: bool = False


class QuadraticModel(ABC):
    """q(s) = f + gᵀs + ½sᵀHs at one point, with a way to minimise it."""

    def __init__(self, f: Objective, p: Vector, g: Vector) -> None:
        self.f, self.p, self.g = f, p, g

    @abstractmethod
    def stationary(self) -> Solution:
        """The textbook step, uphill or not."""

    @abstractmethod
    def descending(self) -> Solution:
        """The textbook step where the model is a bowl, and otherwise one that descends."""


class HessianModel(QuadraticModel):
    """A model whose H may curve down, and which is damped by adding λI."""

    @abstractmethod
    def damped(self, damping: float) -> Solution | None:
        """The step for H + λI, or None where that is not positive definite."""

    @abstractmethod
    def largest_curvature(self) -> float: ...

    def curvature_scale(self) -> float:
        """The largest curvature or, where f is straight, the one that makes a step about as long as p."""
        return self.largest_curvature() or norm(self.g) / (1 + norm(self.p))


def predicted_fall(g: Vector, s: Vector, curvature: float) -> float:
    """q(0) − q(s), where `curvature` is sᵀHs."""
    return -dot(g, s) - curvature / 2


def shifted(multiply: Multiply, damping: float) -> Multiply:
    """d ↦ (H + λI)d."""
    return (lambda d: multiply(d) + damping * d) if damping else multiply


def hessian_at(f: Objective, p: Vector) -> Matrix:
    """H, for a method that cannot do without it."""
    H = f.hessian(p)
    if not finite(H):
        raise NoDerivative(Text("the Hessian has no value"))
    return H
