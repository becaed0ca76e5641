"""A model fitted to a table."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal, Self

from pydantic import Field

from thalweg.core import limits
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.problems.fit.cost import FitCost
from thalweg.problems.fit.losses import LossName, loss_named
from thalweg.problems.fit.orientation import faults_of_turned_table, in_columns
from thalweg.problems.fit.prepared import PreparedFit, prepared_fit
from thalweg.problems.fit.summary import FitSummary, summarise
from thalweg.problems.problem import Problem
from thalweg.problems.tables import DecimalMark
from thalweg.problems.tables.numbers import write_number
from thalweg.problems.tables.records import write_record


class FitProblem(Problem):
    """The mean loss of a model over a table. The coordinates are the model's names that are not columns."""

    kind: Literal["fit"] = "fit"
    model: str = Field(description="The curve to fit, such as y = a*exp(b*x).")
    data: str = Field(description="The table, as pasted from a spreadsheet or a CSV file.")
    loss: LossName = Field("squared", description="What each row's miss costs.")
    threshold: float = Field(1.0, gt=0, description="The miss at which Huber's loss turns from squared to absolute.")
    columns: dict[str, int | str | None] = Field(
        {},
        max_length=limits.COLUMNS,
        description="For a name in the model, its column's header or number from 1, or null to make it a parameter.",
    )
    decimal: DecimalMark | None = Field(
        None, description="The decimal mark, for a table in which 1,234 could mean either."
    )

    def objective(self, seed: int = 0) -> FitCost:
        with self._prepared() as fit:
            return fit.cost(seed)

    def latex(self) -> str:
        with self._prepared() as fit:
            return fit.latex()

    def usual_start(self, seed: int = 0) -> Vector:
        with self._prepared() as fit:
            return fit.start.copy()

    def summary(self) -> FitSummary:
        """What was read and which column plays which name. It answers even while a used column has a bad cell."""
        with self._prepared() as fit:
            return summarise(fit.table, fit.roles)

    def notes(self) -> list[Text]:
        with self._prepared() as fit:
            played = {**fit.roles.inputs, fit.roles.subject: fit.roles.observed}
            roles = ", ".join(f"{name} = “{column.label}”" for name, column in played.items())
            return [Text("{roles}. {count} rows were used.", roles=roles, count=fit.table.row_count)]

    def for_sharing(self) -> Self:
        with self._prepared() as fit:
            played = {**fit.roles.inputs, fit.roles.subject: fit.roles.observed}
            if len(played) == len(fit.table.columns) and not fit.table.skipped:
                return self
            rows = zip(*([write_number(value) for value in column.values] for column in played.values()), strict=True)
            lines = [[column.header or name for name, column in played.items()], *rows]
            columns = dict.fromkeys(fit.roles.parameters) | {name: place for place, name in enumerate(played, 1)}
        data = "".join(write_record(cells, ",") + "\n" for cells in lines)
        return self.model_copy(update={"data": data, "columns": columns, "decimal": None})

    def data_in_columns(self) -> str:
        """`data`, turned if it has a row for each variable."""
        return in_columns(self.data, self.model, self.columns)

    @contextmanager
    def _prepared(self) -> Iterator[PreparedFit]:
        data, loss = self.data_in_columns(), loss_named(self.loss, self.threshold)
        with nullcontext() if data is self.data else faults_of_turned_table():
            yield prepared_fit(data, self.model, loss, tuple(self.columns.items()), self.decimal)
