"""The vocabulary in which a step explains itself. Positions are points of the problem, in n dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from thalweg.core.objective import Batch
from thalweg.core.term import Term
from thalweg.core.text import Text
from thalweg.core.vector import Multiply, Vector

# The move itself; what the gradient asks for; what is carried over from earlier; anything else.
Role: TypeAlias = Literal["step", "gradient", "memory", "aside"]
Scheme: TypeAlias = Literal["forward", "central", "exact"]


@dataclass(frozen=True)
class Arrow:
    start: Vector
    end: Vector
    label: str = ""
    role: Role = "step"


@dataclass(frozen=True)
class Dot:
    point: Vector
    label: str = ""
    role: Role = "aside"


@dataclass(frozen=True)
class Trail:
    """A path inside the step, such as inner CG's. The stretched view measures its first corner."""

    points: Sequence[Vector]
    label: str = ""


@dataclass(frozen=True)
class Polygon:
    corners: Sequence[Vector]
    label: str = ""
    role: Role = "step"


@dataclass(frozen=True)
class Ball:
    centre: Vector
    radius: float
    label: str = ""


@dataclass(frozen=True)
class Tangent:
    """A linearised constraint's edge, on which `value` + gradientᵀs is 0 for the step s from `point`."""

    point: Vector
    value: float
    gradient: Vector
    label: str = ""


@dataclass(frozen=True)
class Quadratic:
    """The method's own model gᵀs + ½sᵀBs about `point`, where that is not the true one.

    `curvature` maps d to Bd, so B need not exist as a matrix.
    """

    point: Vector
    gradient: Vector
    curvature: Multiply
    label: str = ""


@dataclass(frozen=True)
class Probe:
    """The trials of a search along `origin` + t·`direction`, as (t, f) in the order that they were made.

    `sufficient_decrease` and `flatness` are the c₁ and c₂ of the conditions that it asked for.
    """

    origin: Vector
    direction: Vector
    trials: Sequence[tuple[float, float]]
    chosen: float | None = None
    sufficient_decrease: float | None = None
    flatness: float | None = None


@dataclass(frozen=True)
class Product:
    """A Hessian-vector product that was had without H."""

    point: Vector
    direction: Vector
    scheme: Scheme
    epsilon: float | None


@dataclass(frozen=True)
class Preconditioner:
    """The diagonal M by which the gradient was divided. The stretched view then shows the coordinates M^½ p."""

    diagonal: Vector


@dataclass(frozen=True)
class Readout:
    """A number that matters enough to stand beside the picture."""

    term: Term
    note: Text | None = None


@dataclass(frozen=True)
class Conjugacy(Readout):
    """dᵀHd₊. It `holds` if that is zero to within rounding, for directions of these lengths."""

    holds: bool = False


Mark: TypeAlias = (
    Arrow | Dot | Trail | Polygon | Ball | Tangent | Quadratic | Probe | Product | Preconditioner | Readout | Batch
)
