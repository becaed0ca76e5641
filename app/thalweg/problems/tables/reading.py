"""From text to a table."""

import re
from collections.abc import Sequence
from itertools import islice, zip_longest

import numpy as np

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.columns import Cells, may_be_ambiguous
from thalweg.problems.tables.layout import Layout, find_layout
from thalweg.problems.tables.numbers import DecimalMark
from thalweg.problems.tables.records import Record, find_separator, position_of, records, split_lines
from thalweg.problems.tables.sizes import FIELD, HEAD_ROWS, cached_by_text, check_columns, check_length, check_rows
from thalweg.problems.tables.table import Table

# Leaves room for blank rows and for cells of several lines.
LINES_A_ROW = 4
TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|合计|总计|平均值?)\s*[:：]?")


@cached_by_text
def read_table(text: str, decimal: DecimalMark | None = None) -> Table:
    """Raises `InputError`. A bad cell is only noted on its column, since that column may never be used.

    `decimal` settles numbers such as 1,234, which can be read with either mark.
    """
    check_length(len(text))
    # Copying whole columns brings a million empty rows along.
    lines = split_lines(text.rstrip())
    check_rows(len(lines) // LINES_A_ROW)
    separator = find_separator(lines)
    rows = list(islice(records(lines, separator), limits.ROWS + HEAD_ROWS + 1))
    if not rows:
        raise InputError(Text("The table is empty. Paste columns of numbers, one row a line."), FIELD, 0)
    check_columns(max(len(row.cells) for row in rows))
    layout = find_layout(rows, separator)
    check_rows(len(layout.body))
    _check_widths(text, layout, separator)
    _check_total(text, layout.body[-1])

    grid = list(zip_longest(*(row.cells for row in layout.body), fillvalue=""))
    headers = layout.headers or [""] * len(grid)
    grid += [("",) * len(layout.body)] * (len(headers) - len(grid))
    points_only = decimal != "," and not may_be_ambiguous(grid, separator)
    read = {
        place: Cells(grid[place], points_only) for place, header in enumerate(headers) if header or any(grid[place])
    }
    if not any(cells.numeric for cells in read.values()):
        raise InputError(Text("The table has no column of numbers."), FIELD, 0)
    evidence = {mark for cells in read.values() for mark in cells.evidence}
    row_lines = [row.line for row in layout.body]
    columns = tuple(
        cells.column(place + 1, headers[place], decimal or cells.mark(evidence, separator), row_lines)
        for place, cells in read.items()
    )
    skipped = tuple(_shown(row, lines, separator) for row in layout.skipped)
    return Table(columns, np.array(row_lines), skipped, separator, decimal or ("," if evidence == {","} else "."))


def _shown(row: Record, lines: Sequence[str], separator: str) -> str:
    return "".join(lines[row.line - 1 : row.last_line]).strip(f"\r\n {separator}")


def _check_widths(text: str, layout: Layout, separator: str) -> None:
    """A row with a cell too many has its numbers under the wrong columns. Between spaces, so has a short one."""
    width = len(layout.headers or layout.body[0].cells)
    for line, _, cells in layout.body:
        if len(cells) == width or not (separator == " " or any(cells[width:])):
            continue
        message = Text(
            "Line {line} has {count} cells, but the table starts with {width} columns.",
            line=line,
            count=len(cells),
            width=width,
        )
        if separator == ",":
            message = Text("{fault} If a number has a comma in it, put it in quotes or use a point.", fault=message)
        raise InputError(message, FIELD, position_of(text, line))


def _check_total(text: str, last: Record) -> None:
    if label := next(filter(TOTAL.fullmatch, last.cells), None):
        message = Text(
            "Line {line} (“{label}”) sums up the rows above it and is no data point. Delete it.",
            line=last.line,
            label=label,
        )
        raise InputError(message, FIELD, position_of(text, last.line))
