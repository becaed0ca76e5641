"""What was read from a table's text."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.problems.tables.numbers import DecimalMark


def name_in(header: str) -> str:
    """What a model calls a column: “Body weight (kg)” is Body_weight. Empty where the header gives no name."""
    bare = re.split(r"(?<=.)[(\[{【/,]", unicodedata.normalize("NFKC", header))[0]
    name = "_".join(re.findall(r"[^\W_]+", bare))
    return name if name[:1].isalpha() else ""


class Fault(NamedTuple):
    """Why a column cannot be used, and the first line that shows it."""

    message: Text
    line: int


@dataclass(frozen=True, eq=False)
class Column:
    """`number` counts from 1. `values` has NaN for each cell that could not be read, and then there is a `fault`."""

    number: int
    header: str
    numeric: bool
    values: Vector
    fault: Fault | None

    @property
    def name(self) -> str:
        return name_in(self.header)

    @property
    def label(self) -> str:
        return self.header or str(self.number)


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` holds the line of each row, counted from 1. `skipped` holds the title and any row of units."""

    columns: tuple[Column, ...]
    lines: NDArray[np.intp]
    skipped: tuple[str, ...]
    separator: str
    decimal: DecimalMark

    @property
    def row_count(self) -> int:
        return len(self.lines)

    @property
    def has_header(self) -> bool:
        return any(column.header for column in self.columns)
