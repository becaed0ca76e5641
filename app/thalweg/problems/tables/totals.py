"""Finds the rows that sum up the others: totals, means, standard deviations and the like."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Matrix, Vector
from thalweg.problems.tables.table import Column

# The most rows of statistics that are looked for under a table, and the most groups with rows of their own.
LAST_ROWS = 10
GROUPS = 200
# The chance of a coincidence below which a labelled row is taken for a summary, and below which the user is asked.
SURE, SUSPECT = 1e-3, 0.02
# What a number that is not the statistic of the others in its row does to that chance.
MISS = 30
# The total of a table that shows only some of its rows equals nothing, so only its label can give it away.
TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|合计|总计|平均值?)\s*[:：]?")


def find_totals(columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """The rows that surely are summaries, and those that may be."""
    numeric = [column for column in columns if column.numeric]
    values = np.column_stack([column.values for column in numeric])
    count, labels = len(values), [_labels(column) for column in columns if column.number <= numeric[0].number]
    # A label stands out where the other rows have a number or nothing.
    marked = np.zeros(count, dtype=bool)
    for has_label in labels:
        if has_label.sum() <= (count / 2 if has_label[:2].any() else max(count / 2, LAST_ROWS)):
            marked |= has_label & ~np.isnan(values).all(axis=1)
    named = [count - 1] if count > 1 and any(TOTAL.fullmatch(column.cells[-1]) for column in columns) else []
    marked[named] = True
    is_labelled = any(has_label.any() for has_label in labels) or any(column.has_times for column in columns)
    with np.errstate(all="ignore"):
        sure, suspect = _marked_totals(values, marked)
        if sure or suspect:
            return sorted({*sure, *named}), [row for row in suspect if row not in named]
        rows, chance = _last_rows(values, LAST_ROWS if is_labelled else 1)
        # Some tables start with their total.
        if not rows and is_labelled and count > 3 and (values[0] > values[1:]).all():
            rows, chance = [0], _chance(values[0], values[1:])
    if named or (is_labelled and chance < SURE):
        return sorted({*rows, *named}), []
    return [], rows if chance < SUSPECT else []


def _labels(column: Column) -> NDArray[np.bool_]:
    """Among numbers, a cell such as 4b or “about 3” is no label."""
    has_label = np.isnan(column.values) & ~column.missing
    if column.numeric:
        has_label[has_label] = [not re.search(r"\d", column.cells[row]) for row in np.flatnonzero(has_label).tolist()]
    return has_label


def _marked_totals(values: Matrix, marked: NDArray[np.bool_]) -> tuple[list[int], list[int]]:
    """Each run of marked rows is compared with the group above it, and the last run with the whole table too."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    sure: list[int] = []
    top = 0
    for first, end in edges if len(edges) <= GROUPS else ():
        run, group = range(first, min(end, first + LAST_ROWS)), values[top:first]
        if run.stop == len(values):
            if any(_is_statistic(values[row], base) for row in run for base in (group, values[~marked])):
                return [*sure, *run], []
            # Where rows above have labels too, they are those of groups.
            return sure, [*run] if len(edges) == 1 and first > 1 else []
        found = [row for row in run if _chance(values[row], group) < SUSPECT]
        sure += found
        top = found[-1] + 1 if found else first
    return sure, []


def _last_rows(values: Matrix, most: int) -> tuple[list[int], float]:
    """The last rows that are all statistics of those above, and the chance that this is a coincidence."""
    for top in range(max(len(values) - most, 2), len(values)):
        if all(_is_statistic(row, values[:top]) for row in values[top:]):
            # In even steps, the third row is the sum of the first two.
            chance = math.prod(_chance(row, values[:top]) for row in values[top:]) * (MISS if top == 2 else 1)
            if chance < SUSPECT:
                return [*range(top, len(values))], chance
    return [], 1.0


def _unit(value: float, column: Vector) -> float:
    """Of the last digit that is not 0. A whole number may have lost its zeros, so its column has a say."""
    numbers = [value] if value % 1 else [value, *column[:LAST_ROWS].tolist()]
    return 10.0 ** min(int(Decimal(repr(number)).normalize().as_tuple().exponent) for number in numbers)


def _matches(value: float, column: Vector) -> NDArray[np.bool_]:
    """Whether the value is the rounded sum, mean, deviation or median, and then each of the rarer statistics."""
    size, deviation = len(column), column.std(ddof=1)
    usual = [column.sum(), column.mean(), deviation, np.median(column)]
    rarer = [column.std(), deviation**2, deviation / math.sqrt(size), column.min(), column.max(), np.ptp(column), size]
    slack = np.full(len(usual + rarer), min(_unit(value, column), 1) / 2 + 1e-9 * abs(value))
    slack[0] *= math.sqrt(size) if value % 1 else 1  # The terms of a sum may be shown rounded too.
    return np.asarray(np.abs(np.subtract(usual + rarer, value)) <= slack)


def _pairs(row: Vector, base: Matrix) -> list[tuple[float, Vector]]:
    pairs = [(value, column[~np.isnan(column)]) for value, column in zip(row.tolist(), base.T, strict=True)]
    return [(value, column) for value, column in pairs if not math.isnan(value) and len(column) > 1]


def _is_statistic(row: Vector, base: Matrix) -> bool:
    """Whether most of the row's numbers are statistics of their columns. A few of them are enough to tell."""
    matched = [_matches(value, column).any() for value, column in _pairs(row[:LAST_ROWS], base[:, :LAST_ROWS])]
    return bool(2 * sum(matched) > len(matched))


def _chance(row: Vector, base: Matrix) -> float:
    """Roughly, how often an ordinary row would come this close to one usual statistic in its columns."""
    pairs = _pairs(row[:LAST_ROWS], base[:, :LAST_ROWS])
    hits = np.array([_matches(value, column)[:4] for value, column in pairs]).reshape(-1, 4)
    chances = np.ones(4)
    for hit, (value, column) in zip(hits, pairs, strict=True):
        # Round numbers meet more easily, and a mean that needed no rounding is a closer hit.
        unit, spread = _unit(value, column), column.std()
        is_exact = value != 0 and math.isclose(value, column.mean())
        widths = unit / np.array([abs(value), spread * (len(column) if is_exact else 1), spread, spread])
        # A median that is one of the values above may as well be that value once more.
        widths[3] = 1 if value in column else widths[3]
        chances *= np.where(hit, np.fmin(widths, 1), MISS)
    return float(chances[hits.sum(axis=0) >= 2].min(initial=1.0))
