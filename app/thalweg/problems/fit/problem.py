"""A model fitted to a table."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.term import latex_value
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, Vector
from thalweg.problems.fit.cost import FitCost
from thalweg.problems.fit.linear import LinearCost, reduce_rows
from thalweg.problems.fit.losses import Logistic, Loss, LossName, loss_named
from thalweg.problems.fit.matching import assign, known_names
from thalweg.problems.fit.model import fit_model, read_model
from thalweg.problems.fit.orientation import check_orientation, faults_of_turned_table, in_columns
from thalweg.problems.fit.summary import FitSummary, summarise
from thalweg.problems.formula.latex import latex, name_latex
from thalweg.problems.formula.reading import errors_in
from thalweg.problems.problem import Problem
from thalweg.problems.tables import Mark, read_table
from thalweg.problems.tables.records import position_of
from thalweg.problems.tables.sizes import FIELD, cached_by_text

# Up to here, going through the rows is as fast as using their reduction.
FEW_ROWS = 100


class Fit:
    """All that follows from a problem's fields, and so is shared between scenes."""

    def __init__(
        self, data: str, model: str, loss: Loss, choices: tuple[tuple[str, int | str | None], ...], decimal: Mark | None
    ) -> None:
        self._data = data
        self.table = read_table(data, decimal)
        known = known_names(model, self.table, dict(choices))
        if not model.strip():
            raise InputError(Text("The model is empty. Try y = a*x + b."), "problem.model", 0)
        with errors_in("problem.model"):
            self.reading = read_model(model, known)
        if not known:
            check_orientation(data, self.table, self.reading)
        self.roles = assign(self.reading, self.table, dict(choices))
        with errors_in("problem.model"):
            if len(self.roles.parameters) > limits.PARAMETERS:
                raise TooLargeError(Text("A model can have at most {limit} parameters.", limit=limits.PARAMETERS))
            self.model = fit_model(model, known, tuple(self.roles.inputs), self.roles.parameters, loss)

    def cost(self, seed: int) -> FitCost:
        if self.reduced is None:
            return FitCost(self.model, self.rows, seed)
        return LinearCost(self.model, self.rows, seed, self.reduced)

    def latex(self) -> str:
        subject, body = name_latex(self.roles.subject), latex(self.reading.tree)
        if self.model.gives_log_odds:
            subject = rf"\operatorname{{logit}} P\left({subject} = 1\right)"
        fixed = [f"{name_latex(name)} = {latex_value(value)}" for name, value in self.reading.defaults.items()]
        return r", \quad ".join([f"{subject} = {body}", *fixed])

    @cached_property
    def rows(self) -> Matrix:
        columns = [*self.roles.inputs.values(), self.roles.observed]
        if faults := [column.fault for column in columns if column.fault]:
            message, line = min(faults, key=lambda fault: fault.line)
            raise InputError(message, FIELD, position_of(self._data, line))
        rows = np.array([column.values for column in columns])
        if isinstance(self.model.loss, Logistic):
            rows[-1] = self._classes(rows[-1])
        rows.setflags(write=False)
        return rows

    def _classes(self, labels: Vector) -> Vector:
        """0 and 1, from those or from −1 and 1."""
        strange = (labels != 1) & (labels != (0 if (labels == 0).any() else -1))
        if strange.any():
            line = int(self.table.lines[strange][0])
            message = Text(
                "The logistic loss needs 0 and 1, or −1 and 1, in column {column}, but line {line} has {value}.",
                column=self.roles.observed.label,
                line=line,
                value=number(labels[strange][0]),
            )
            raise InputError(message, FIELD, position_of(self._data, line))
        return np.maximum(labels, 0)

    @cached_property
    def reduced(self) -> Matrix | None:
        worthwhile = self.model.is_linear_least_squares and self.table.row_count > FEW_ROWS
        return reduce_rows(FitCost(self.model, self.rows)) if worthwhile else None


_fit = cached_by_text(Fit)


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
    decimal: Mark | None = Field(None, description="The decimal mark, for a table in which 1,234 could mean either.")

    def objective(self, seed: int = 0) -> FitCost:
        with self._understood() as fit:
            return fit.cost(seed)

    def latex(self) -> str:
        with self._understood() as fit:
            return fit.latex()

    def usual_start(self, seed: int = 0) -> Vector:
        with self._understood() as fit:
            return np.ones(len(fit.roles.parameters))

    def summary(self) -> FitSummary:
        """What was read and which column plays which name. It answers even while a used column has a bad cell."""
        with self._understood() as fit:
            return summarise(fit.table, fit.roles)

    def data_in_columns(self) -> str:
        """`data`, turned if it has a row for each variable."""
        return in_columns(self.data, self.model, self.columns)

    @contextmanager
    def _understood(self) -> Iterator[Fit]:
        data, loss = self.data_in_columns(), loss_named(self.loss, self.threshold)
        with nullcontext() if data is self.data else faults_of_turned_table():
            yield _fit(data, self.model, loss, tuple(self.columns.items()), self.decimal)
