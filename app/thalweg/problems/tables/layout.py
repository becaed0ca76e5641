"""Tells a table's title, header and data apart."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from thalweg.problems.tables.numbers import is_number, is_word
from thalweg.problems.tables.records import SAMPLED_ROWS, Record
from thalweg.problems.tables.sizes import HEAD_ROWS

BRACKETED = r"[(\[（【].*[)\]）】]"
_SYMBOL = r"[nµμumcdkMG]?(?:m|g|s|l|L|A|V|W|J|N|K|Pa|Hz|mol|M|Ω|eV|B)|min|h|d|in|ft|lbs?|°[CF]?|℃|%|rad|deg|ppm|bar"
_WORD = r"(?i:units?|(?:second|minute|hour|day|week|month|year|meter|metre|gram|volt)s|sec|yr|usd|eur|count)"
_SIGN = "[$€£¥秒米克元年岁]"
UNIT = re.compile(rf"{BRACKETED}|-|(?:(?:{_SYMBOL}|{_WORD}|{_SIGN}|1(?=/))(?:\^?-?[23²³])?(?:[/·* ]|$))+")


class Layout(NamedTuple):
    """`skipped` holds the rows above the data other than the header."""

    headers: list[str] | None
    skipped: list[Record]
    body: Sequence[Record]


def find_layout(rows: Sequence[Record], separator: str) -> Layout:
    numeric = _numeric_places(rows[:SAMPLED_ROWS])
    head = rows[: next((i for i, row in enumerate(rows[:HEAD_ROWS]) if _is_surely_data(row, numeric)), 0)]
    # A row with a number under a numeric column may be broken data, so only a header below it can excuse it.
    wordy = [i for i, row in enumerate(head) if _is_wordy(row, numeric)]
    if not wordy:
        return Layout(None, [], rows)
    header = max(reversed(wordy), key=lambda i: sum(map(bool, _under(rows[i], numeric))))
    if header - 1 in wordy and _is_units(rows[header]) and all(_under(rows[header - 1], numeric)):
        header -= 1
    headers = _headers(rows[header], separator, len(rows[len(head)].cells))
    first = header + 1
    if headers is None:
        return Layout(None, [*rows[:first]], rows[first:])
    if first in wordy and _is_units(rows[first]):
        first += 1
    return Layout(headers, [*rows[:header], *rows[header + 1 : first]], rows[first:])


def _numeric_places(rows: Sequence[Record]) -> list[int]:
    counts = Counter(place for row in rows for place, cell in enumerate(row.cells) if is_number(cell))
    most = max(counts.values(), default=0)
    return sorted(place for place, count in counts.items() if 2 * count >= most)


def _under(row: Record, places: Sequence[int]) -> list[str]:
    return [row.cells[place] if place < len(row.cells) else "" for place in places]


def _is_surely_data(row: Record, numeric: Sequence[int]) -> bool:
    """One number alone may be a detail of the export, as in “Samples, 40”."""
    numbers = [*map(is_number, _under(row, numeric))]
    return any(numbers) and (all(numbers) or (sum(numbers) >= 2 and not any(map(is_word, _under(row, numeric)))))


def _is_wordy(row: Record, numeric: Sequence[int]) -> bool:
    if is_number(row.cells[0]) or any(map(is_number, _under(row, numeric))):
        return _is_title(row.cells)
    return _is_title(row.cells) or any(map(is_word, _under(row, numeric)))


def _is_title(cells: Sequence[str]) -> bool:
    return is_word(cells[0]) and not any(cells[1:])


def _is_units(row: Record) -> bool:
    return all(UNIT.fullmatch(cell[:40]) for cell in row.cells if cell)


def _headers(row: Record, separator: str, width: int) -> list[str] | None:
    """None where the row is a title."""
    cells = [re.sub(r"^#\s*(?=\S)", "", row.cells[0]), *row.cells[1:]]
    if separator == " ":
        cells = with_units_joined(cells)
        # A # starts a comment, unless there is a column for it to head.
        cells = cells[1:] if cells[:1] == ["#"] and len(cells) > width else cells
        return cells if len(cells) == width else None
    return None if width > 1 and _is_title(cells) else [" ".join(cell.split()) for cell in cells]


def with_units_joined(cells: Sequence[str]) -> list[str]:
    """Spaces part “time (s)” as they part the columns."""
    return [
        f"{cell} {following}" if re.fullmatch(BRACKETED, following) else cell
        for cell, following in zip_longest(cells, cells[1:], fillvalue="")
        if not re.fullmatch(BRACKETED, cell)
    ]
