"""A data point moved, added or deleted by hand."""

from dataclasses import dataclass
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit import FitProblem
from thalweg.problems.fit.prepared import PreparedFit
from thalweg.problems.tables import with_row_added, with_row_changed, with_row_deleted
from thalweg.problems.tables.sizes import FIELD
from thalweg.protocol.request import Job, Request


@dataclass(frozen=True)
class Edited:
    data: str
    type: Literal["edited"] = "edited"


class PointRequest(Request):
    """With no `row` the point is added, and with no `place` it is deleted. The fitted rows count from 0."""

    type: Literal["point"] = "point"
    problem: FitProblem
    row: int | None = None
    place: tuple[float, float] | None = None

    def answer(self) -> Job:
        text, hints = self.problem.data_in_columns(), self.problem.hints
        with self.problem.prepared() as fit:
            if self.row is None:
                data = with_row_added(text, self._cells(fit), hints)
            elif not 0 <= self.row < len(fit.used):
                raise InputError(Text("The table has no row {row}.", row=self.row), FIELD)
            elif self.place is None:
                data = with_row_deleted(text, int(fit.used[self.row]), hints)
            else:
                data = with_row_changed(text, int(fit.used[self.row]), self._cells(fit), hints)
        # A table that the model can no longer use is refused here, before it replaces a good one.
        self.problem.model_copy(update={"data": data}).objective()
        yield [Edited(data)]

    def _cells(self, fit: PreparedFit) -> dict[int, float | str]:
        if self.place is None or not fit.has_free_points:
            raise InputError(Text("A point needs a place, and a model with one input."), "place")
        (x, y), (across, observed) = self.place, fit.roles.played.values()
        classes = fit.series[fit.roles.subject].classes
        return {across.number: x, observed.number: classes[y >= 0.5] if classes else y}
