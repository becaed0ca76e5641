"""A column as a model uses it: numbers, days from the first date, clock times, or two classes as 0 and 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.core.errors import InputError
from thalweg.core.text import Text, number
from thalweg.core.vector import Vector
from thalweg.problems.tables.clock import clock_readings
from thalweg.problems.tables.dates import DateOrder, Moments, date_readings, write_date
from thalweg.problems.tables.numbers import MARKS, is_ambiguous, read_number, write_number
from thalweg.problems.tables.questions import Answer, ambiguous
from thalweg.problems.tables.records import position_of
from thalweg.problems.tables.sizes import FIELD, listed, quoted
from thalweg.problems.tables.table import Column


class Series(NamedTuple):
    """`classes` holds the cells that stand for 0 and 1, `moments` the dates and `clock` the times, if it has those."""

    values: Vector
    classes: Sequence[str] = ()
    moments: Moments | None = None
    clock: Sequence[str] = ()

    def cells(self) -> list[str]:
        """In a spelling that has only one reading."""
        if self.clock:
            return [*self.clock]
        if self.moments is not None:
            return [*map(write_date, self.moments)]
        return [self.classes[int(value)] if self.classes else write_number(value) for value in self.values.tolist()]


class SeriesReader:
    """Reads the given rows of a table's columns. `lines` holds the line of each of those rows in `text`."""

    def __init__(self, text: str, rows: NDArray[np.intp], lines: NDArray[np.intp], order: DateOrder | None) -> None:
        self._text, self._rows, self._lines, self._order = text, rows, lines, order

    def read(self, column: Column) -> Series:
        if column.has_dates:
            return self._days(column)
        if column.has_clock:
            values = clock_readings(cells := self._cells(column))
            if (unread := np.flatnonzero(np.isnan(values))).size:
                raise self._unread(column, unread, Text("a time like the others"))
            return Series(values, clock=cells)
        if len(column.classes) == 2:
            second = column.classes[1].casefold()
            return Series(np.array([float(cell.casefold() == second) for cell in self._cells(column)]), column.classes)
        values = column.values[self._rows]
        if (unread := np.flatnonzero(np.isnan(values))).size:
            if is_ambiguous(cell := column.cells[self._rows[unread[0]]].removesuffix(column.unit).rstrip()):
                raise self._which_mark(column, cell, self._lines[unread[0]])
            raise self._unread(column, unread, Text("a number"))
        return Series(values)

    def read_input(self, column: Column) -> Series:
        """Times of day count from the earliest. Those that start near 0:00 are a stopwatch's, and keep their zero."""
        series = self.read(column)
        first = series.values.min()
        return (
            series._replace(values=series.values - first) if series.clock and first > np.ptp(series.values) else series
        )

    def read_classes(self, column: Column) -> Series:
        """The higher of two numbers is class 1."""
        if len(column.classes) > 2:
            found = [*map(quoted, column.classes)]
        elif (series := self.read(column)).classes:
            return series
        else:
            labels = np.unique(series.values).tolist()
            if labels in ([-1], [0], [1]):
                labels = [min(labels[0], 0), 1]
            if len(labels) == 2:
                return Series((series.values == labels[1]).astype(float), [*map(write_number, labels)])
            found = [*map(number, labels)]
        message = Text(
            "The logistic loss needs two classes, but column {column} has {labels}.",
            column=quoted(column.label),
            labels=listed(found),
        )
        raise InputError(message, FIELD)

    def _cells(self, column: Column) -> list[str]:
        return [column.cells[row] for row in self._rows.tolist()]

    def _days(self, column: Column) -> Series:
        readings = date_readings(column.cells, self._order)
        first, *others = [moments[self._rows] for moments in readings.values()] or [
            np.full(len(self._rows), "NaT", "M8[us]")
        ]
        if (unread := np.flatnonzero(np.isnat(first))).size:
            raise self._unread(column, unread, Text("a date"))
        if others:
            row = int(np.argmax(first != others[0]))
            question = Text(
                "Line {line} has “{cell}” in column {column}. In which order are the day and the month?",
                line=self._lines[row],
                cell=quoted(self._cells(column)[row]),
                column=quoted(column.label),
            )
            labels = {"dmy": Text("day, month, year"), "mdy": Text("month, day, year"), "ymd": Text("year, month, day")}
            raise ambiguous(question, [Answer(labels[order], {"dates": order}) for order in readings])
        return Series((first - first.min()) / np.timedelta64(1, "D"), moments=first)

    def _which_mark(self, column: Column, cell: str, line: int) -> InputError:
        answers = [Answer(number(read_number(cell, mark), 12), {"decimal": mark}) for mark in MARKS]
        question = Text(
            "Line {line} has “{cell}” in column {column}. Is that {first} or {second}?",
            line=line,
            cell=quoted(cell),
            column=quoted(column.label),
            first=answers[0].label,
            second=answers[1].label,
        )
        return ambiguous(question, answers, None if "," in "".join(column.cells) else answers[0])

    def _unread(self, column: Column, unread: NDArray[np.intp], wanted: Text) -> InputError:
        line, *others = self._lines[unread].tolist()
        message = Text(
            "Line {line} has “{cell}” in column {column}, which is not {wanted}. Correct it, or empty the cell.",
            line=line,
            cell=quoted(column.cells[self._rows[unread[0]]]),
            column=quoted(column.label),
            wanted=wanted,
        )
        if others:
            message = Text("{fault} Other lines to check: {lines}.", fault=message, lines=listed(others))
        return InputError(message, FIELD, position_of(self._text, line))
