"""Finds the iterates in what a user pasted or passed, and how many of their digits are known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.objective import Objective
from thalweg.core.text import Text
from thalweg.core.vector import Array, Matrix
from thalweg.problems.tables.printouts import read_printout
from thalweg.problems.tables.sizes import listed, quoted

# The digits are judged from so many numbers, and a column is tested for being f on so many rows.
SAMPLED_NUMBERS, SAMPLED_ROWS = 2000, 3


@dataclass(frozen=True)
class GivenPoints:
    """One point a row. Printing may have moved each coordinate by `rounding`. `notes` say what was guessed."""

    points: Matrix
    rounding: Matrix
    notes: list[Text]


def read_points(given: str | Sequence[Sequence[float]], f: Objective) -> GivenPoints:
    """Raises `InputError`."""
    values, headers, cells, notes = _pasted(given) if isinstance(given, str) else _passed(given)
    named = [header.casefold() for header in headers]
    if all(name.casefold() in named for name in f.variables):
        values = values[:, [named.index(name.casefold()) for name in f.variables]]
    elif values.shape[1] != len(f.variables):
        values, note = _coordinates(values, headers, f)
        notes.append(note)
    if not (finite := np.isfinite(values).all(axis=1)).all():
        if not (height := int(finite.argmin())):
            raise InputError(Text("The first point has a coordinate that is not a finite number."))
        notes.append(Text("Row {row} lacks a finite number, so the path ends before it.", row=height))
        values = values[:height]
    return GivenPoints(values, _rounding(values, cells), notes)


def _pasted(text: str) -> tuple[Matrix, list[str], dict[float, str], list[Text]]:
    table, notes = read_printout(text)
    columns = [column for column in table.columns if column.numeric]
    rows = SAMPLED_NUMBERS // len(columns)
    cells = {x: cell for each in columns for x, cell in zip(each.values[:rows].tolist(), each.cells, strict=False)}
    return np.column_stack([each.values for each in columns]), [each.header for each in columns], cells, [*notes]


def _passed(rows: Sequence[Sequence[float]]) -> tuple[Matrix, list[str], dict[float, str], list[Text]]:
    if len(lengths := sorted({*map(len, rows)})) > 1:
        raise InputError(Text("Some rows have {count} numbers, and some {other}.", count=lengths[0], other=lengths[1]))
    return np.array(rows, dtype=float), [""] * lengths[0], {}, []


def _coordinates(values: Matrix, headers: list[str], f: Objective) -> tuple[Matrix, Text]:
    """The points of a table that does not have one column for each coordinate."""
    size, (height, width) = len(f.variables), values.shape
    counters = [place for place in range(width) if _counts(values[:, place])][: max(width - size, 0)]
    if not any(headers):
        if height == size and not (counters and width <= size + 2):
            return values.T, Text("Each column was read as a point.")
        if 1 in (height, width) and values.size % size == 0:
            return values.reshape(-1, size), Text("Every {count} numbers were read as a point.", count=size)
    if width < size:
        message = Text("A point needs {size} coordinates, but the rows have {count}.", size=size, count=width)
        raise InputError(message)
    others = [place for place in range(width) if place not in counters]
    choices = [others[first : first + size] for first in range(len(others) - size + 1)]
    chosen = max(choices, key=lambda places: (_has_value(values, places, f), _are_numbered(headers, places)))
    names = [quoted(headers[place]) or place + 1 for place in chosen]
    return values[:, chosen], Text("The coordinates were read from columns {columns}.", columns=listed(names))


def _counts(column: Array) -> bool:
    """Whether it numbers the steps, of which only every tenth may have been printed."""
    steps = np.diff(column)
    return bool(column[0] in (0, 1, *steps[:1]) and (column % 1 == 0).all() and (steps >= 1).all())


def _has_value(values: Matrix, places: list[int], f: Objective) -> bool:
    """Whether another column holds f at these coordinates."""
    rows = values[:SAMPLED_ROWS]
    with np.errstate(all="ignore"):
        expected = np.array([f.value(p) for p in rows[:, places]])
        errors = np.abs(np.delete(rows, places, axis=1) - expected[:, None])
        return bool((errors <= 0.02 * np.abs(expected).max()).all(axis=0).any())


def _are_numbered(headers: list[str], places: list[int]) -> bool:
    """As x1, x2 and x3 are."""
    stems = {re.sub(r"\d+", "", headers[place]) for place in places}
    return len(stems) == 1 and all(re.search(r"\d", headers[place]) for place in places)


def _rounding(values: Matrix, cells: dict[float, str]) -> Matrix:
    """Half of the last digit that was printed.

    Programs drop trailing zeros, so one number does not show it. They print either so many decimals or so many
    digits in all, and the longest numbers show how many. Those with an exponent may follow a rule of their own.
    """
    if (values % 1 == 0).all() and np.abs(values).max() < 100:
        return np.zeros_like(values)  # Nobody prints iterates with no decimals, so these are exact.
    sample = values.ravel()[:SAMPLED_NUMBERS].tolist()
    written = {x: cells.get(x) or repr(x).removesuffix(".0") for x in sample}
    plain, scientific = ([x for x, cell in written.items() if ("e" in cell.lower()) == has] for has in (False, True))
    with np.errstate(all="ignore"):
        leading = np.floor(np.log10(np.abs(values)))
    places = []
    for kind in filter(None, (plain, scientific)):
        numbers = [_decimal(written[x], x).as_tuple() for x in kind]
        last, most = min(int(each.exponent) for each in numbers), max(len(each.digits) for each in numbers)
        places.append(np.maximum(last, leading + 1 - most))
    place = np.where(np.isin(values, scientific), places[-1], places[0])
    rounding: Matrix = 10.0 ** np.minimum(place, 300) / 2
    # The error of single precision builds up over the steps.
    return rounding + 1e-5 * np.abs(values).max(axis=0) if _is_single(values, rounding) else rounding


def _is_single(values: Matrix, rounding: Matrix) -> bool:
    """Whether digits are given beyond single precision, and yet every number is one of that precision."""
    with np.errstate(all="ignore"):
        single = values.astype(np.float32)
        is_telling = rounding < np.spacing(np.abs(single)) / 2
    return bool(is_telling.sum() > 2 and (np.abs(single - values) <= rounding + 1e-15 * np.abs(values)).all())


def _decimal(cell: str, value: float) -> Decimal:
    try:
        return Decimal(cell.replace(",", "."))
    except InvalidOperation:
        return Decimal(repr(value))
