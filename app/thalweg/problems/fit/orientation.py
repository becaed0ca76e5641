"""Refuses a table that has its variables in rows, as textbooks print them."""

import re
from collections.abc import Collection

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit.matching import USUAL_LETTERS, columns_needed
from thalweg.problems.formula.reading import Reading
from thalweg.problems.tables import Table
from thalweg.problems.tables.records import position_of, records, split_lines
from thalweg.problems.tables.sizes import FIELD

# With no labels to go by, fewer numbers in a row may well be one point.
WIDE = 4


def check_orientation(text: str, table: Table, reading: Reading, known: Collection[str]) -> None:
    """A `known` name is a header or a chosen column, and so shows that the columns are meant."""
    if known or not 2 <= table.row_count <= limits.COLUMNS:
        return
    labelled, width = not table.columns[0].numeric, sum(column.numeric for column in table.columns)
    is_wide = width > max(table.row_count, columns_needed(reading)) and (labelled or width >= WIDE)
    if (is_wide and not table.has_header) or (labelled and _labels_name_variables(text, table, reading)):
        message = Text(
            "This table seems to have a row for each variable, but a fit needs a column for each. "
            "Transpose it, so that each line is one point, such as “1, 2.5”. "
            "If each line is a point already, put a header that names the columns above them."
        )
        raise InputError(message, FIELD, position_of(text, int(table.lines[0])))


def _labels_name_variables(text: str, table: Table, reading: Reading) -> bool:
    place = table.columns[0].number - 1
    body = [row.cells for row in records(split_lines(text), table.separator) if row.line >= table.lines[0]]
    labels = [re.split(r"\W", "".join(cells[place : place + 1]).casefold())[0] for cells in body]
    words = {name.casefold() for name in [*reading.names, reading.subject or ""] if len(name) > 1}
    # Labels that repeat are groups.
    return len(set(labels)) == len(labels) and len((words | USUAL_LETTERS) & set(labels)) >= 2
