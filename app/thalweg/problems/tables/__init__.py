"""Tables as people paste and save them."""

from thalweg.problems.tables.editing import with_row_added, with_row_changed, with_row_deleted
from thalweg.problems.tables.files import table_text
from thalweg.problems.tables.numbers import DecimalMark
from thalweg.problems.tables.reading import read_table
from thalweg.problems.tables.table import Column, Hints, Table

__all__ = [
    "Column",
    "DecimalMark",
    "Hints",
    "Table",
    "read_table",
    "table_text",
    "with_row_added",
    "with_row_changed",
    "with_row_deleted",
]
