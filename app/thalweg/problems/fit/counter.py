"""Finds a column that only numbers the rows."""

import re

import numpy as np

from thalweg.problems.tables import Column, Table

IDENTIFIER = re.compile(r"(?i:(?:\w+[ _])?id|unnamed: 0)|\w*[a-z]I[Dd]|[序编学]号|[序編學]號")
# These can also head a measurement, such as a price index.
COUNTER = re.compile(r"(?i)#|№|(?:s[./]? ?)?(?:no|nr|num)\.?|s/n|number|index|idx|row|obs|serial|行号")


def row_counter(table: Table, needed: int) -> Column | None:
    """The first numeric column, if it is one and the `needed` columns can be had without it."""
    first, *others = (column for column in table.columns if column.numeric)
    if not first.header:
        # pandas and R number the rows in a first column that has no header.
        return first if first is table.columns[0] and sum(bool(column.header) for column in others) >= 2 else None
    # A point that was added in the page has no number.
    values = first.values[~np.isnan(first.values)]
    counts = IDENTIFIER.fullmatch(first.header) or (COUNTER.fullmatch(first.header) and (np.diff(values) > 0).all())
    return first if counts and len(others) >= needed and not (values % 1).any() else None
