"""What was read from a table's text."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Vector
from thalweg.problems.tables.clock import CLOCK
from thalweg.problems.tables.dates import DateOrder, is_date
from thalweg.problems.tables.numbers import MISSING, DecimalMark
from thalweg.problems.tables.sizes import SAMPLED_CELLS


class Hints(NamedTuple):
    """The user's answers to what a table leaves open, as in the fields of a fit."""

    decimal: DecimalMark | None = None
    header: int | None = None
    totals: bool | None = None
    dates: DateOrder | None = None


def name_in(header: str) -> str:
    """What a model calls a column: “Body weight (kg)” is Body_weight. Empty where the header gives no name."""
    bare = re.split(r"(?<=.)[(\[{【/,]", unicodedata.normalize("NFKC", header))[0]
    name = "_".join(re.findall(r"[^\W_]+", bare))
    return name if name[:1].isalpha() else ""


@dataclass(frozen=True, eq=False)
class Column:
    """`number` counts from 1. `values` has NaN for each cell that is no number, or may be either of two.

    `unit` is one that follows the number in its cells.
    """

    number: int
    header: str
    numeric: bool
    values: Vector
    cells: Sequence[str]
    unit: str

    @cached_property
    def name(self) -> str:
        return name_in(self.header)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Loggers put the run before the name, as in “Latest: Time (s)”."""
        short = name_in(self.header.partition(":")[2].strip())
        return tuple(filter(None, (self.name, short if len(short) > 1 else "")))

    @property
    def label(self) -> str:
        return self.header or str(self.number)

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        missing = np.isnan(self.values)
        missing[missing] = [bool(MISSING.fullmatch(self.cells[row])) for row in np.flatnonzero(missing).tolist()]
        return missing

    @cached_property
    def has_dates(self) -> bool:
        return self._is_mostly(is_date)

    @cached_property
    def has_clock(self) -> bool:
        return self._is_mostly(lambda cell: bool(CLOCK.fullmatch(cell)))

    @property
    def has_times(self) -> bool:
        return self.has_dates or self.has_clock

    def _is_mostly(self, test: Callable[[str], bool]) -> bool:
        if self.numeric:
            return False
        sample = [self.cells[row] for row in np.flatnonzero(~self.missing)[:SAMPLED_CELLS].tolist()]
        return 2 * sum(map(test, sample)) > len(sample)

    @cached_property
    def classes(self) -> list[str]:
        """Its different words, in alphabetical order and whatever their case. None if it has a number or dates."""
        if self.numeric or self.has_times or not np.isnan(self.values).all():
            return []
        spellings = {cell.casefold(): cell for cell in dict.fromkeys(self.cells) if not MISSING.fullmatch(cell)}
        return [spellings[key] for key in sorted(spellings)]


class Skipped(NamedTuple):
    """A line that is neither the header nor data."""

    line: int
    text: str
    is_total: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` holds the line of each row, counted from 1."""

    columns: tuple[Column, ...]
    lines: NDArray[np.intp]
    skipped: tuple[Skipped, ...]
    separator: str
    decimal: DecimalMark

    @property
    def row_count(self) -> int:
        return len(self.lines)

    @property
    def has_header(self) -> bool:
        return any(column.header for column in self.columns)
