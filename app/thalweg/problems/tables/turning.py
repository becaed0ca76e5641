"""A table with a labelled row for each variable, as textbooks print them, and the same table in columns."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.problems.tables.headers import with_units_joined
from thalweg.problems.tables.layout import find_layout
from thalweg.problems.tables.numbers import is_word
from thalweg.problems.tables.records import find_separator, records, split_lines, write_record
from thalweg.problems.tables.sizes import HEAD_ROWS, cached_by_text, check_length, check_rows

STARTS_WITH_LETTER = re.compile(r"\W*[^\W\d]")
# The start of “x = 1, 2, 3” or “x: 1, 2, 3”.
ASSIGNED = re.compile(r"^ *([^\W\d][^:：=,;|\t]{0,60})[:：=][ \t,;|]*")


@dataclass(frozen=True)
class LabelledRows:
    """Each of `rows` starts with its label. `headers` is the row above them, where there is one."""

    headers: list[str] | None
    rows: list[list[str]]
    separator: str

    @property
    def labels(self) -> list[str]:
        return [row[0] for row in self.rows]

    @cached_property
    def width(self) -> int:
        """The most cells that follow a label."""
        return max(sum(map(bool, row[1:])) for row in self.rows)

    @cached_property
    def turned(self) -> str:
        """The text whose line k is this table's column k."""
        check_rows(self.width)
        rows = [self.headers, *self.rows] if self.headers else self.rows
        return "".join(write_record(cells, self.separator) + "\n" for cells in zip_longest(*rows, fillvalue=""))


@cached_by_text
def labelled_rows(text: str) -> LabelledRows | None:
    """None unless there are a few rows, and each starts with a word of its own. Labels that repeat are groups."""
    check_length(len(text))
    lines = split_lines(text.rstrip())
    if len(lines) > limits.COLUMNS + HEAD_ROWS or sum(bool(STARTS_WITH_LETTER.match(line)) for line in lines) < 2:
        return None
    separator = find_separator(lines)
    try:
        found = [*records([ASSIGNED.sub(rf"\1{separator}", line) for line in lines], separator)]
    except InputError:
        return None  # If the text itself is at fault, reading it in columns says where.
    if len(found) < 2:
        return None
    # A Markdown table, or one copied from the middle of a sheet, starts with empty cells.
    indent = min(next(place for place, cell in enumerate(row.cells) if cell) for row in found)
    cells = {row.line: _bare(row.cells[indent:], separator) for row in found}
    rows = [row._replace(cells=cells[row.line][: limits.COLUMNS]) for row in found]
    layout = find_layout(rows, lines, separator, header=0)
    table = LabelledRows(layout.headers, [cells[row.line] for row in layout.body], separator)
    is_labelled = all(map(is_word, table.labels)) and len(set(table.labels)) == len(table.rows) >= 2
    return table if is_labelled else None


def _bare(cells: list[str], separator: str) -> list[str]:
    """With the label in one cell, and the numbers out of the brackets of a list."""
    if separator == " ":
        cells = [*(with_units_joined(cells[:2]) or cells[:2]), *cells[2:]]
    return [cells[0], *(cell.strip("[]") for cell in cells[1:])]
