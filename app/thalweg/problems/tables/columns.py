"""Reads a column's cells together, since only its neighbours can say what 1,234 means."""

from collections.abc import Iterable, Sequence

import numpy as np

from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.problems.tables.numbers import MISSING, DecimalMark, read_number, write_number
from thalweg.problems.tables.table import Column, Fault

SHOWN_CHARACTERS = 40
SHOWN_LINES = 5
# What spreadsheets write, or copy, in places that group thousands with points.
LOCAL_SEPARATORS = ";\t"


def may_be_ambiguous(rows: Iterable[Sequence[str]], separator: str) -> bool:
    """Whether there is any reason to doubt that a point is the decimal mark."""
    return separator in LOCAL_SEPARATORS or any("," in "".join(cells) for cells in rows)


class Cells:
    """One column, read with each decimal mark. `points_only` spares a plain table the second reading."""

    def __init__(self, cells: Sequence[str], points_only: bool) -> None:
        self._cells = cells
        self._by_point = self._read(".")
        self._by_comma = self._by_point if points_only else self._read(",")
        lacks_point, lacks_comma = np.isnan(self._by_point), np.isnan(self._by_comma)
        self._ambiguous = (self._by_point != self._by_comma) & ~lacks_point & ~lacks_comma
        unread = np.flatnonzero(lacks_point & lacks_comma)
        words = sum(not MISSING.fullmatch(cells[row]) for row in unread.tolist())
        self.numeric = len(cells) - len(unread) >= max(words, 1)
        # The marks that some cell can only be read with.
        self.evidence: set[DecimalMark] = set()
        if self.numeric and (lacks_comma & ~lacks_point).any():
            self.evidence.add(".")
        if self.numeric and (lacks_point & ~lacks_comma).any():
            self.evidence.add(",")

    def _read(self, mark: DecimalMark) -> Vector:
        return np.array([read_number(cell, mark) for cell in self._cells])

    def mark(self, elsewhere: set[DecimalMark], separator: str) -> DecimalMark | None:
        """The decimal mark, going by this column, then by the others, then by custom."""
        if evidence := self.evidence or elsewhere:
            return next(iter(evidence)) if len(evidence) == 1 else None
        if any("," in self._cells[row] for row in np.flatnonzero(self._ambiguous).tolist()):
            return None
        # 1.050 beside 950 may well be a thousand.
        has_hundreds = (np.abs(self._by_point[~self._ambiguous]) >= 100).any()
        return None if separator in LOCAL_SEPARATORS and has_hundreds else "."

    def column(self, number: int, header: str, mark: DecimalMark | None, lines: Sequence[int]) -> Column:
        first, second = (self._by_comma, self._by_point) if mark == "," else (self._by_point, self._by_comma)
        values = np.where(np.isnan(first), second, first)
        if mark is None:
            values[self._ambiguous] = np.nan
        values.setflags(write=False)
        rows = np.flatnonzero(np.isnan(values)).tolist()
        fault = self._fault(header or str(number), rows, lines) if rows else None
        return Column(number, header, self.numeric, values, fault)

    def _fault(self, column: str, rows: Sequence[int], lines: Sequence[int]) -> Fault:
        row, *others = rows
        line, cell, column = lines[row], self._cells[row][:SHOWN_CHARACTERS], column[:SHOWN_CHARACTERS]
        if self._ambiguous[row]:
            small, large = sorted((self._by_point[row], self._by_comma[row]), key=abs)
            message = Text(
                "Line {line} has “{cell}” in column {column}, which may be {large} or {small}. "
                "Write it as one of those, or set “decimal” to the table's decimal mark.",
                line=line,
                cell=cell,
                column=column,
                large=write_number(large),
                small=write_number(small),
            )
        elif cell:
            message = Text(
                "Line {line} has “{cell}” in column {column}, which is not a number. Correct it or delete the row.",
                line=line,
                cell=cell,
                column=column,
            )
        else:
            message = Text(
                "Line {line} has no value in column {column}. Fill it in or delete the row.", line=line, column=column
            )
        if others:
            listed = ", ".join(str(lines[other]) for other in others[:SHOWN_LINES]) + " …" * (len(others) > SHOWN_LINES)
            message = Text("{fault} Other lines to check: {lines}.", fault=message, lines=listed)
        return Fault(message, line)
