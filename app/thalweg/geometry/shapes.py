"""The few things that the page knows how to draw."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from thalweg.core.marks import Role
from thalweg.core.vector import Array
from thalweg.runs.result import Points, written_as
from thalweg.scene.view import Window

# Arrays in which no number is ever null.
Finite: TypeAlias = Annotated[Array, written_as(list[float])]
FiniteRows: TypeAlias = Annotated[Array, written_as(list[list[float]])]

Form = Literal["arrow", "line", "contour", "trail", "outline", "dots", "target"]
# Beside a mark's roles: the quadratic model, and f itself.
Tone = Role | Literal["model", "truth"]


@dataclass(frozen=True)
class Shape:
    """`points` are rows of two coordinates. A row that is not finite breaks a line."""

    form: Form
    tone: Tone
    points: Points
    label: str = ""


def shape(form: Form, tone: Tone, points: ArrayLike, label: str = "") -> Shape:
    return Shape(form, tone, np.asarray(points, dtype=float).reshape(-1, 2), label)


@dataclass(frozen=True)
class Chart:
    """Shapes, and the window that shows them best."""

    shapes: list[Shape]
    window: Window
