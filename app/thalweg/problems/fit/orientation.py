"""Whether a table has a column or a row for each variable. Only the names in it can tell for sure."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit.matching import USUAL_LETTERS, Choices, columns_needed
from thalweg.problems.formula.reading import Reading
from thalweg.problems.tables import Table
from thalweg.problems.tables.lists import lists_as_table
from thalweg.problems.tables.records import position_of
from thalweg.problems.tables.sizes import FIELD
from thalweg.problems.tables.table import name_in
from thalweg.problems.tables.turning import labelled_rows

# With no labels to go by, fewer numbers in a row may well be one point.
WIDE = 4


def in_columns(text: str, model: str, choices: Choices) -> str:
    """The text as it is or, where the labels of its rows name the variables, turned."""
    if code := lists_as_table(text):
        return code
    table = labelled_rows(text)
    if table is None or any(isinstance(choice, int) for choice in choices.values()):
        return text
    names = _variable_names(model, choices)
    if any(name_in(header).casefold() in names for header in table.headers or ()):
        return text
    named = sum(name_in(label).casefold() in names for label in table.labels)
    needed = 1 if table.headers is None and table.width > len(table.rows) else 2
    # Points that are labelled from A to Z have an X and a Y among them.
    return table.turned if named >= needed and table.width >= len(table.rows) - named else text


def _variable_names(model: str, choices: Choices) -> set[str]:
    """Of single letters only the usual ones and the left side count, since a and b may as well label points."""
    words = re.findall(r"^\s*(\w+)\s*[=~]", model) + re.findall(r"[^\W\d]\w+", model)
    chosen = [name_in(choice) for choice in choices.values() if isinstance(choice, str)]
    return {name.casefold() for name in [*USUAL_LETTERS, *words, *chosen] if name}


@contextmanager
def faults_of_turned_table() -> Iterator[None]:
    """A fault's line is one of the turned text, which the user has never seen."""
    try:
        yield
    except InputError as error:
        if error.field != FIELD or error.position is None:
            raise
        message = Text(
            "This table has a row for each variable, so its lines and columns were swapped. {fault}",
            fault=error.message,
        )
        raise InputError(message, FIELD) from None


def check_orientation(text: str, table: Table, reading: Reading) -> None:
    """Refuses a table that looks as if it were in rows, but has no name to show it."""
    if table.has_header or not 2 <= table.row_count <= limits.COLUMNS:
        return
    labelled, width = not table.columns[0].numeric, sum(column.numeric for column in table.columns)
    if width > max(table.row_count, columns_needed(reading)) and (labelled or width >= WIDE):
        message = Text(
            "This table seems to have a row for each variable. "
            "If so, start each row with its name in the model, such as x or y. "
            "If each line is one point, put a header that names the columns above them."
        )
        raise InputError(message, FIELD, position_of(text, int(table.lines[0])))
