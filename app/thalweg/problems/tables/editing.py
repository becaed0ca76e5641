"""A table's text with one data point changed. Rows count from 0, and columns go by their `number`."""

import math
from collections.abc import Mapping

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.columns import may_be_ambiguous
from thalweg.problems.tables.numbers import is_ambiguous, write_number
from thalweg.problems.tables.reading import NO_HINTS, read_table
from thalweg.problems.tables.records import Record, records, split_lines, write_record
from thalweg.problems.tables.sizes import FIELD, check_rows
from thalweg.problems.tables.table import Hints


def with_row_changed(text: str, row: int, values: Mapping[int, float | str], hints: Hints = NO_HINTS) -> str:
    draft = _Draft(text, hints)
    record = draft.record(row)
    draft.replace(record, draft.filled(record.cells, values))
    return draft.text()


def with_row_added(text: str, values: Mapping[int, float | str], hints: Hints = NO_HINTS) -> str:
    """The new row comes last, and its other cells are empty."""
    draft = _Draft(text, hints)
    check_rows(len(draft.body) + 1)
    last = draft.body[-1]
    # Between spaces an empty cell would not show.
    blank = "-" if draft.table.separator == " " else ""
    draft.replace(last, last.cells, draft.filled([blank] * len(last.cells), values))
    return draft.text()


def with_row_deleted(text: str, row: int, hints: Hints = NO_HINTS) -> str:
    draft = _Draft(text, hints)
    if len(draft.body) == 1:
        raise InputError(Text("A table needs at least one row."), FIELD)
    draft.replace(draft.record(row))
    return draft.text()


class _Draft:
    def __init__(self, text: str, hints: Hints) -> None:
        self.table = read_table(text, hints)
        self._lines = split_lines(text)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        rows = {row.line: row for row in records(self._lines, self.table.separator)}
        lines, columns = self.table.lines.tolist(), self.table.columns
        self.body = [rows[line] for line in lines]
        if self.table.separator == " ":  # A row's name may have spaces in it.
            self.body = [row._replace(cells=[each.cells[at] for each in columns]) for at, row in enumerate(self.body)]
        # A total that no longer adds up would pass for a data point.
        for skipped in self.table.skipped:
            if skipped.is_total:
                self.replace(rows[skipped.line])
        if may_be_ambiguous((row.cells for row in self.body), self.table.separator):
            self._spell_out()

    def _spell_out(self) -> None:
        """Rewrites numbers such as 1,234, since the edit may remove the one cell that shows what they mean."""
        numeric = [column for column in self.table.columns if column.numeric]
        for row, record in enumerate(self.body):
            unclear = {
                column.number: column.values[row]
                for column in numeric
                if not math.isnan(column.values[row]) and is_ambiguous(record.cells[column.number - 1])
            }
            if unclear:
                record.cells[:] = self.filled(record.cells, unclear)
                self.replace(record, record.cells)

    def record(self, row: int) -> Record:
        if not 0 <= row < len(self.body):
            raise InputError(Text("The table has no row {row}.", row=row), FIELD)
        return self.body[row]

    def filled(self, cells: list[str], values: Mapping[int, float | str]) -> list[str]:
        numbers = [column.number for column in self.table.columns]
        cells = cells + [""] * (numbers[-1] - len(cells))
        for number, value in values.items():
            if number not in numbers:
                raise InputError(Text("The table has no column {column}.", column=number), FIELD)
            if not (isinstance(value, str) or math.isfinite(value)):
                raise InputError(Text("A data point must be a finite number."), FIELD)
            cells[number - 1] = value if isinstance(value, str) else write_number(value, self.table.decimal)
        return cells

    def replace(self, record: Record, *rows: list[str]) -> None:
        written = "".join(write_record(cells, self.table.separator) + self._line_end for cells in rows)
        # Padding keeps the other records' line numbers true.
        self._lines[record.line - 1 : record.last_line] = [written, *[""] * (record.last_line - record.line)]

    def text(self) -> str:
        return "".join(self._lines)
