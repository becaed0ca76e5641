"""Finds a column that only numbers the rows."""

import re

import numpy as np

from thalweg.problems.tables import Column, Table

# Identifiers follow no pattern, so only their header can show them.
IDENTIFIER = re.compile(r"(?i:(?:\w+[ _])?id|unnamed: 0|row[ ._]?names?)|\w*[a-z]I[Dd]|[序编学]号|[序編學]號")
# These may have gaps, but can also head a measurement, such as a price index.
COUNTER = re.compile(r"(?i)#|№|(?:s[./]? ?)?(?:no|nr|num)\.?|s/n|number|index|idx|row|obs|serial|行号")
GROUP = re.compile(r"(?i)run|trial|group|set|series|sample|rep|replicate|subject|组别?")
# Time passes in steps of one too, and so may anything that has a unit.
MEASURED = re.compile(r"(?i).*(?:[(\[（/]|时间).*|t|time|(?:second|minute|hour|day|week|month|year)s?|天数?|年份?")


def labelled_counter(table: Table, needed: int) -> Column | None:
    """The first numeric column, if its header calls it one and the `needed` columns can be had without it."""
    first, *others = (column for column in table.columns if column.numeric)
    if not first.header:
        # pandas and R number the rows in a first column that has no header.
        return first if first is table.columns[0] and sum(bool(column.header) for column in others) >= 2 else None
    # A point that was added in the page has no number.
    values = first.values[~np.isnan(first.values)]
    counts = IDENTIFIER.fullmatch(first.header) or (COUNTER.fullmatch(first.header) and (np.diff(values) > 0).all())
    return first if counts and values.size and len(others) >= needed and not (values % 1).any() else None


def counts_rows(column: Column) -> bool:
    """Whether it runs 1, 2, 3 or 0, 1, 2, and its header does not make it a measurement."""
    values = column.values[~np.isnan(column.values)]
    if len(values) < 3 or values[0] not in (0, 1) or MEASURED.fullmatch(column.header):
        return False
    return bool((np.diff(values) == 1).all())


def numbers_groups(column: Column) -> bool:
    """Whether it says which run each row is from, as 1, 1, 2, 2 or 1, 2, 1, 2."""
    return bool(GROUP.fullmatch(column.name)) and len({*column.cells}) < len(column.cells)


def explains(counter: Column, second: Column, third: Column) -> bool:
    """Whether the second column follows the counter and the third does not follow it, as in x, y, error."""
    values = np.array([counter.values, second.values, third.values])
    values = values[:, ~np.isnan(values).any(axis=0)]
    if values.shape[1] < 3:
        return False
    with np.errstate(all="ignore"):
        # Even steps are those of a setting, and not of a result.
        steps = np.diff(values[1])
        closeness = np.nan_to_num(np.abs(np.corrcoef(values)[1]))
        return bool(closeness[0] > 0.8 > closeness[2] and not np.allclose(steps, steps[0], atol=0))
