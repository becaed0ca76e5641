from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.marks import Arrow
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.validation import Model, validate
from thalweg.core.vector import Vector
from thalweg.methods.base.given_points import GivenPoints, read_points
from thalweg.methods.base.method import Method

Rows = tuple[tuple[float, ...], ...]


class _Array(Model):
    points: Rows = Field(max_length=limits.STEPS + 1, fail_fast=True)


def _text_or_rows(given: Any) -> object:
    """An array or a list of arrays as rows. A bare number is a point in one dimension."""
    if isinstance(given, str):
        return given.strip("\n") if given.strip() else ""
    given = np.asarray(given).tolist() if hasattr(given, "__array__") else given
    if isinstance(given, list | tuple):
        given = [np.ravel(row).tolist() if hasattr(row, "__array__") else row for row in given]
        given = [row if isinstance(row, list | tuple) else [row] for row in given]
    try:
        rows = validate(_Array, {"points": given}).points
    except InputError as error:
        error.field = None  # The path to this field is added again on the way out.
        raise
    return rows if any(rows) else ""


class Given(Method):
    """Draw iterates that came from elsewhere, such as your own code, and find where they leave a method's path.

    Row k is the k-th point, counted from 0. If the run has a `start` of its own, that comes before them. The verdict
    compares the points with the scene's other runs, to as many digits as were given. Their cost is not known.
    [Homework](homework.md#check-your-own-iterates) lists the forms that are read.
    """

    title = "Given points"
    rank = 900
    needs_gradient = False
    computes = False

    method: Literal["given"] = "given"
    points: Annotated[str | Rows, BeforeValidator(_text_or_rows)] = Field(
        "",
        description="One point a row, beginning with the start: an array, or what your program printed.",
        json_schema_extra={"format": "points"},
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        for point in self.path(f, p).points[1:]:
            yield Step(point, partial(_explain, p, point))
            p = point

    def path(self, f: Objective, start: Vector) -> GivenPoints:
        """All rows of the run. With no points it stays at `start`."""
        exact = np.zeros((1, len(start)))
        if not self.points:
            return GivenPoints(start[None], exact, [Text("Paste the points to draw.")])
        read = read_points(self.points, f)
        if self.start is None or (np.abs(read.points[0] - start) <= read.rounding[0]).all():
            return read
        return GivenPoints(np.vstack([start, read.points]), np.vstack([exact, read.rounding]), read.notes)

    def check(self, f: Objective) -> None:
        try:
            if self.points:
                read_points(self.points, f)
        except InputError as error:
            error.field, error.position = "points", None
            raise


def _explain(p: Vector, point: Vector) -> Explanation:
    move = Equation("s", Term.of("p_+", point) - Term.of("p", p))
    return Explanation(Text("This step was given, and not computed here."), [Arrow(p, point, "s")], [move])
