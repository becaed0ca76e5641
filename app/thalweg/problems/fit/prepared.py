"""A model matched to its table: all that follows from a problem's fields, and so is shared between scenes."""

from functools import cached_property

import numpy as np

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.term import latex_value
from thalweg.core.text import Text, number
from thalweg.core.vector import Matrix, Vector
from thalweg.problems.fit.cost import FitCost
from thalweg.problems.fit.linear import LinearCost, reduce_rows
from thalweg.problems.fit.losses import Logistic, Loss
from thalweg.problems.fit.matching import assign, known_names
from thalweg.problems.fit.model import fit_model, read_model
from thalweg.problems.fit.orientation import check_orientation
from thalweg.problems.fit.search.start import chosen_start
from thalweg.problems.formula.latex import latex, name_latex
from thalweg.problems.formula.reading import errors_in
from thalweg.problems.tables import DecimalMark, read_table
from thalweg.problems.tables.records import position_of
from thalweg.problems.tables.sizes import FIELD, cached_by_text

# Up to here, going through the rows is as fast as using their reduction.
FEW_ROWS = 100


class PreparedFit:
    """A bad cell is refused only when `rows` is asked for, so that the rest can still be shown."""

    def __init__(
        self,
        data: str,
        model: str,
        loss: Loss,
        choices: tuple[tuple[str, int | str | None], ...],
        decimal: DecimalMark | None,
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
    def start(self) -> Vector:
        return chosen_start(self.model, self.rows)

    @cached_property
    def reduced(self) -> Matrix | None:
        worthwhile = self.model.is_linear_least_squares and self.table.row_count > FEW_ROWS
        return reduce_rows(FitCost(self.model, self.rows)) if worthwhile else None


prepared_fit = cached_by_text(PreparedFit)
