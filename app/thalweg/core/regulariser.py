"""w‖p‖, which has a kink where a coordinate is 0 (l1) or where all are (l2)."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from thalweg.core.errors import InputError
from thalweg.core.term import latex_value
from thalweg.core.text import Text
from thalweg.core.validation import Model, shortened
from thalweg.core.vector import Array, Vector, norm


class Regulariser(Model):
    """w‖p‖, added to f: the norm itself and not its square. As text it is `l1:0.5`."""

    norm: Literal["l1", "l2"] = Field(description="l1 is the sum of the coordinates' sizes, and l2 the length of p.")
    weight: float = Field(ge=0, description="The w in w‖p‖.")

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        name, colon, weight = given.partition(":")
        if not colon:
            raise InputError(Text("Write a regulariser as l1:0.5, and not “{text}”.", text=shortened(given)))
        return {"norm": name.strip().lower(), "weight": weight.strip()}

    def latex(self) -> str:
        return rf"{latex_value(self.weight)} \, \|p\|_{self.norm[1]}"

    def value(self, p: Vector) -> float:
        return self.weight * (float(np.abs(p).sum()) if self.norm == "l1" else norm(p))

    def values(self, points: Array) -> Array:
        add = np.add if self.norm == "l1" else np.hypot
        return np.asarray(self.weight * add.reduce(np.abs(points), axis=1))

    def sizes(self, p: Vector) -> Vector:
        """For each coordinate, how far p is from its kink."""
        return np.abs(p) if self.norm == "l1" else np.full(len(p), norm(p))

    def on_kink(self, p: Vector, reach: Vector | float) -> NDArray[np.bool_]:
        """The coordinates that a kink within reach would hold at 0."""
        near = np.abs(p) <= reach
        return np.asarray(near if self.norm == "l1" else near & near.all())

    def prox(self, q: Vector, rate: float) -> Vector:
        """The p that minimises αw‖p‖ + ½‖p − q‖²: q moves αw towards its kink, and stops there."""
        sizes = self.sizes(q)
        return np.asarray(_direction(q, sizes) * np.maximum(sizes - rate * self.weight, 0) + 0.0)

    def subgradient(self, p: Vector, g: Vector) -> Vector:
        """The shortest vector in g + ∂(w‖p‖). It is 0 just where p is stationary, and else points steepest uphill."""
        sizes = self.sizes(p)
        sloped = g + self.weight * _direction(p, sizes)
        return sloped if sizes.all() else np.where(sizes > 0, sloped, self.prox(g, 1.0))

    def curved(self, p: Vector, d: Array) -> Array:
        """The Hessian times d, or times each row of d. On a kink it is taken to be 0."""
        if self.norm == "l1" or not (length := norm(p)):
            return np.zeros_like(d)
        return np.asarray(self.weight / length * (d - np.multiply.outer(d.dot(p / length), p / length)))


def _direction(p: Vector, sizes: Vector) -> Vector:
    return p / np.where(sizes > 0, sizes, 1.0)
