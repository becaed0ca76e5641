"""What a fit has understood, for the user to check."""

from dataclasses import dataclass

from thalweg.problems.fit.matching import Roles
from thalweg.problems.tables import Table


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
    inputs: tuple[str, ...]
    observed: str
    parameters: tuple[str, ...]
    roles: dict[str, int]


def column_summaries(table: Table) -> tuple[ColumnSummary, ...]:
    return tuple(ColumnSummary(column.number, column.header, column.name, column.numeric) for column in table.columns)


def summarise(table: Table, roles: Roles) -> FitSummary:
    return FitSummary(
        rows=table.row_count,
        columns=column_summaries(table),
        skipped=table.skipped,
        inputs=tuple(roles.inputs),
        observed=roles.subject,
        parameters=roles.parameters,
        roles={name: column.number for name, column in {**roles.inputs, roles.subject: roles.observed}.items()},
    )
