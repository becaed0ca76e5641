"""Finds the rows that sum up the others: totals, means, standard deviations and the like."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Matrix, Vector
from thalweg.problems.tables.table import Column

# The most rows of statistics that are looked for under a table, and the most groups with rows of their own.
LAST_ROWS = 10
GROUPS = 200
# The chance of a coincidence below which a row is taken for a summary, and below which the user is asked.
SURE, SUSPECT = 1e-3, 0.02
# The total of a table that shows only some of its rows equals nothing, so only its label can give it away.
TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|合计|总计|平均值?)\s*[:：]?")


def find_totals(columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """The rows that surely are summaries, and those that may be."""
    numeric = [column for column in columns if column.numeric]
    values = np.column_stack([column.values for column in numeric])
    count, leading = len(values), [column for column in columns if column.number <= numeric[0].number]
    worded = [np.isnan(column.values) & ~column.missing for column in leading]
    # A word stands out where the other rows have a number or nothing.
    marked = np.zeros(count, dtype=bool)
    for words in worded:
        marked |= (
            words & (~words).sum().astype(bool) & (words.sum() <= max(count / 2, LAST_ROWS * (not words[:2].any())))
        )
    marked &= ~np.isnan(values).all(axis=1)
    named = [count - 1] if any(TOTAL.fullmatch(column.cells[-1]) for column in columns) and count > 1 else []
    marked[named] = True
    with np.errstate(all="ignore"):
        sure, suspect = _marked_totals(values, marked)
        if sure or suspect or named:
            return sorted({*sure, *named}), [row for row in suspect if row not in named]
        is_labelled = any(words.any() for words in worded)
        rows, chance = _last_rows(values, LAST_ROWS if is_labelled else 1)
        # Some tables start with their total.
        if not rows and is_labelled and count > 3:
            rows, chance = [0], _chance(values[0], values[1:], only_sums=True)
    if is_labelled and chance < SURE:
        return rows, []
    return [], rows if chance < SUSPECT else []


def _marked_totals(values: Matrix, marked: NDArray[np.bool_]) -> tuple[list[int], list[int]]:
    """Each run of marked rows is compared with the group above it, and the last run with the whole table too."""
    sure: list[int] = []
    runs = [
        [row for _, row in run]
        for _, run in groupby(enumerate(np.flatnonzero(marked).tolist()), lambda pair: pair[1] - pair[0])
    ]
    top = 0
    for run in runs if len(runs) <= GROUPS else ():
        group = values[top : run[0]][~np.isin(np.arange(top, run[0]), sure)]
        if run[-1] == len(values) - 1 and len(run) <= LAST_ROWS:
            bases = (group, values[~marked])
            if any(_is_statistic(values[row], base) for row in run for base in bases):
                return [*sure, *run], []
            # Labels in the rows above are those of groups.
            return sure, run if len(runs) == 1 and run[0] > 1 else []
        found = [row for row in run[:LAST_ROWS] if _chance(values[row], group, fewest=2) < SUSPECT]
        if found:
            sure += [
                row for row in run[:LAST_ROWS] if row in found or _is_statistic(values[row], group, extremes=False)
            ]
        top = run[0]
    return sure, []


def _last_rows(values: Matrix, most: int) -> tuple[list[int], float]:
    """The last rows that are all statistics of those above, and the chance that this is a coincidence."""
    for top in range(max(len(values) - most, 3), len(values)):
        if all(_is_statistic(row, values[:top], every=True) for row in values[top:]):
            chance = math.prod(_chance(row, values[:top]) for row in values[top:])
            if chance < SUSPECT:
                return [*range(top, len(values))], chance
    return [], 1.0


def _unit(value: float) -> float:
    """Of the last digit that is written."""
    return 10.0 ** min(int(Decimal(repr(float(value))).normalize().as_tuple().exponent), 0)


def _slack(value: float, count: int = 1) -> float:
    """How far rounding may have moved a statistic. A total may be of `count` fractions that are shown rounded."""
    return _unit(value) / 2 * (math.sqrt(count) if value % 1 else 1) + 1e-9 * abs(value)


def _pairs(row: Vector, base: Matrix) -> list[tuple[float, Vector]]:
    pairs = [(value, column[~np.isnan(column)]) for value, column in zip(row.tolist(), base.T, strict=True)]
    return [(value, column) for value, column in pairs if not math.isnan(value) and len(column) > 1]


def _is_statistic(row: Vector, base: Matrix, every: bool = False, extremes: bool = True) -> bool:
    """Whether most of the row's numbers, or every one, are statistics of their columns."""
    matched = []
    for value, column in _pairs(row, base):
        size, deviation = len(column), column.std(ddof=1)
        known = [column.mean(), deviation, column.std(), deviation**2, deviation / math.sqrt(size)]
        known += [column.min(), column.max(), np.ptp(column), np.median(column), size] if extremes else []
        is_sum = abs(value - column.sum()) <= _slack(value, size)
        matched.append(is_sum or np.abs(np.subtract(known, value)).min() <= _slack(value))
        if every and not matched[-1]:
            return False
    return 2 * sum(matched) > len(matched)


def _chance(row: Vector, base: Matrix, fewest: int = 3, only_sums: bool = False) -> float:
    """Roughly, how often an ordinary row would be this close to the sums or the means of all its columns."""
    pairs = _pairs(row, base)
    if len(base) < fewest or len(pairs) < 2:
        return 1.0
    of_sums = of_means = 1.0
    for value, column in pairs:
        size, spread, miss = len(column), column.std(), abs(value - column.mean())
        of_sums *= (
            min(_unit(value) / abs(value or 1), 1) if abs(value - column.sum()) <= _slack(value, size) else math.inf
        )
        # A mean that needed no rounding is a closer hit.
        width = _unit(value) / (size if value and miss <= 1e-9 * abs(value) else 1)
        of_means *= min(width / spread, 1) if miss <= _slack(value) else math.inf
    return min(of_sums, 1.0 if only_sums else of_means, 1.0)
