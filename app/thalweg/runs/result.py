"""What running a scene gives."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

import numpy as np
import pydantic_core
from numpy.typing import NDArray
from pydantic import GetPydanticSchema

from thalweg.core.vector import Array
from thalweg.methods.base.method import AnyMethod
from thalweg.verdicts.verdict import ConstrainedVerdict, Verdict


def written_as(shape: object) -> GetPydanticSchema:
    """Tells the schema what an array looks like in JSON, where a number that is not finite is null."""
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(shape))


Column: TypeAlias = Annotated[Array, written_as(list[float | None])]
Points: TypeAlias = Annotated[Array, written_as(list[list[float | None]])]
Counts: TypeAlias = Annotated[NDArray[np.int64], written_as(list[int])]


@dataclass(frozen=True)
class Cost:
    """What the method had asked for, in all, when it reached each row."""

    values: Counts
    gradients: Counts
    hessians: Counts
    products: Counts


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a run, in columns. Row 0 is the start, and each further row is one outer step.

    Above 10 dimensions `points` has two columns: the projection on the scene's plane. `columns` holds the
    method's own numbers by name, such as `alpha`: at each row those of the step that led to it, and else NaN.
    `epochs` counts the passes through the data so far, where the problem has data.
    `violations` holds the most by which a row fails a constraint, where there are any.
    """

    method: AnyMethod
    points: Points
    values: Column
    gradient_norms: Column
    cost: Cost
    inner_steps: Counts
    columns: dict[str, Column]
    epochs: Column | None
    violations: Column | None


@dataclass(frozen=True)
class Run(Rows):
    """All rows of a run. `final` is its whole last point, in any dimension."""

    verdict: ConstrainedVerdict | Verdict
    final: Column


@dataclass(frozen=True)
class SceneResult:
    """One run for each method, in the scene's order.

    `notes` say how the problem was read. `axes` names the columns of `points` that are projected.
    """

    variables: list[str]
    runs: list[Run]
    notes: list[str]
    axes: list[str] | None = None


def to_json(value: object) -> bytes:
    """Results, messages and scenes as JSON. A model's fields that are None are left out, and a dataclass's are null."""
    return pydantic_core.to_json(value, exclude_none=True, inf_nan_mode="null", fallback=_plain)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")
