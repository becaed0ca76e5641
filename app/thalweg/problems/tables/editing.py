"""A table's text with one data point changed. Rows count from 0, and columns go by their `number`."""

import math
from collections.abc import Mapping

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.columns import may_be_ambiguous
from thalweg.problems.tables.numbers import DecimalMark, is_ambiguous, write_number
from thalweg.problems.tables.reading import read_table
from thalweg.problems.tables.records import Record, records, split_lines, write_record
from thalweg.problems.tables.sizes import FIELD, check_rows


def with_row_changed(text: str, row: int, values: Mapping[int, float], decimal: DecimalMark | None = None) -> str:
    draft = _Draft(text, decimal)
    record = draft.record(row)
    draft.replace(record, draft.filled(record.cells, values))
    return draft.text()


def with_row_added(text: str, values: Mapping[int, float], decimal: DecimalMark | None = None) -> str:
    """The new row comes last, and its other cells are empty."""
    draft = _Draft(text, decimal)
    check_rows(len(draft.body) + 1)
    last = draft.body[-1]
    # Between spaces an empty cell would not show.
    blank = "-" if draft.table.separator == " " else ""
    draft.replace(last, last.cells, draft.filled([blank] * len(last.cells), values))
    return draft.text()


def with_row_deleted(text: str, row: int, decimal: DecimalMark | None = None) -> str:
    draft = _Draft(text, decimal)
    if len(draft.body) == 1:
        raise InputError(Text("A table needs at least one row."), FIELD)
    draft.replace(draft.record(row))
    return draft.text()


class _Draft:
    def __init__(self, text: str, decimal: DecimalMark | None) -> None:
        self.table = read_table(text, decimal)
        self._lines = split_lines(text)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self.body = [row for row in records(self._lines, self.table.separator) if row.line >= self.table.lines[0]]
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

    def filled(self, cells: list[str], values: Mapping[int, float]) -> list[str]:
        numbers = [column.number for column in self.table.columns]
        cells = cells + [""] * (numbers[-1] - len(cells))
        for number, value in values.items():
            if number not in numbers:
                raise InputError(Text("The table has no column {column}.", column=number), FIELD)
            if not math.isfinite(value):
                raise InputError(Text("A data point must be a finite number."), FIELD)
            cells[number - 1] = write_number(value, self.table.decimal)
        return cells

    def replace(self, record: Record, *rows: list[str]) -> None:
        written = "".join(write_record(cells, self.table.separator) + self._line_end for cells in rows)
        # Padding keeps the other records' line numbers true.
        self._lines[record.line - 1 : record.last_line] = [written, *[""] * (record.last_line - record.line)]

    def text(self) -> str:
        return "".join(self._lines)
