"""A data point moved, added or deleted by hand."""

from dataclasses import dataclass
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit import FitProblem
from thalweg.problems.tables import read_table, with_row_added, with_row_changed, with_row_deleted
from thalweg.protocol.request import Job, Request


@dataclass(frozen=True)
class Edited:
    data: str
    type: Literal["edited"] = "edited"


class PointRequest(Request):
    """With no `row` the point is added, and with no `place` it is deleted. Rows count from 0."""

    type: Literal["point"] = "point"
    problem: FitProblem
    row: int | None = None
    place: tuple[float, float] | None = None

    def answer(self) -> Job:
        text, decimal = self.problem.data_in_columns(), self.problem.decimal
        if self.row is None:
            data = with_row_added(text, self._cells(), decimal)
        elif self.place is None:
            data = with_row_deleted(text, self.row, decimal)
        else:
            data = with_row_changed(text, self.row, self._cells(), decimal)
        # A table that the model can no longer use is refused here, before it replaces a good one.
        self.problem.model_copy(update={"data": data}).objective()
        yield [Edited(data)]

    def _cells(self) -> dict[int, float]:
        summary = self.problem.summary()
        if self.place is None or len(summary.inputs) != 1:
            raise InputError(Text("A point needs a place, and a model with one input."), "place")
        (x, y), observed = self.place, summary.roles[summary.observed]
        if self.problem.loss == "logistic":
            table = read_table(self.problem.data_in_columns(), self.problem.decimal)
            labels = next(column.values for column in table.columns if column.number == observed)
            y = 1.0 if y >= 0.5 else min(float(labels.min()), 0.0)
        return {summary.roles[summary.inputs[0]]: x, observed: y}
