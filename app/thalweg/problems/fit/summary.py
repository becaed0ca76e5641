"""What a fit has understood, for the user to check."""

from dataclasses import dataclass

from thalweg.problems.fit.matching import Roles
from thalweg.problems.tables import Mark, Table


@dataclass(frozen=True)
class ColumnSummary:
    """`number` counts from 1, and `name` is how a model can refer to the column."""

    number: int
    header: str
    name: str
    numeric: bool


@dataclass(frozen=True)
class FitSummary:
    """`roles` gives the column's number for each input and for `observed`, in the form that `columns` takes."""

    rows: int
    columns: tuple[ColumnSummary, ...]
    skipped: tuple[str, ...]
    separator: str
    decimal: Mark
    inputs: tuple[str, ...]
    observed: str
    parameters: tuple[str, ...]
    roles: dict[str, int]


def summarise(table: Table, roles: Roles) -> FitSummary:
    return FitSummary(
        rows=table.row_count,
        columns=tuple(ColumnSummary(c.number, c.header, c.name, c.numeric) for c in table.columns),
        skipped=table.skipped,
        separator=table.separator,
        decimal=table.decimal,
        inputs=tuple(roles.inputs),
        observed=roles.subject,
        parameters=roles.parameters,
        roles={name: column.number for name, column in {**roles.inputs, roles.subject: roles.observed}.items()},
    )
