"""Puts the names in a header over their columns."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, zip_longest

import numpy as np

from thalweg.problems.tables.numbers import UNIT_SYMBOL, is_number, is_value, is_word, read_number
from thalweg.problems.tables.records import Record

BRACKETED = r"[(\[（【].*[)\]）】]"
_WORD = r"(?i:units?|(?:second|minute|hour|day|week|month|year|meter|metre|gram|volt)s|sec|yr|usd|eur|count)"
_SIGN = "[$€£¥秒米克元年岁]"
# <dbl> is the type that R prints under a name.
UNIT = re.compile(rf"{BRACKETED}|<\w+>|-|(?:(?:{UNIT_SYMBOL}|{_WORD}|{_SIGN}|1(?=/))(?:\^?-?[23²³])?(?:[/·* ]|$))+")
YEARS = range(1800, 2101)


def is_title(cells: Sequence[str]) -> bool:
    is_timestamp = len(cells) == 1 and is_value(cells[0]) and not is_number(cells[0])
    return is_timestamp or (is_word(cells[0]) and not any(cells[1:]))


def is_units(row: Record) -> bool:
    return all(UNIT.fullmatch(cell[:40]) for cell in row.cells if cell)


def headers_of(row: Record, sample: Sequence[Record], lines: Sequence[str], separator: str) -> list[str] | None:
    """One for each column of the rows in `sample`, or None where the row is a title."""
    width, line = len(sample[0].cells), lines[row.line - 1]
    cells = [
        " ".join(cell.split()) for cell in (re.sub(r"^[#%]+\s*(?=\w)|^#\s*(?=\S)", "", row.cells[0]), *row.cells[1:])
    ]
    if separator != " ":
        if cells[0] == "#" and len(cells) == width + 1:
            return cells[1:]
        if len(cells) == width - 1 > 1 and _has_row_names(line, sample, separator):
            return ["", *cells]
        return None if width > 1 and is_title(cells) else cells
    cells = with_units_joined(cells)
    # A comment's mark, or a label such as “Data:”.
    words = [*dropwhile(re.compile(r"[#%!;/]+|.*:").fullmatch, cells)]
    if aligned := _aligned(line, [lines[each.line - 1] for each in sample], width):
        return aligned
    if len(words) == width:
        return words
    if len(cells) == width:
        return cells
    if len(phrases := re.split(r"\s{2,}", line.strip("# \r\n"))) == width:
        return phrases
    return ["", *cells] if len(cells) == width - 1 > 1 and _has_row_names(line, sample, separator) else None


def with_units_joined(cells: Sequence[str]) -> list[str]:
    """Spaces part “time (s)” as they part the columns."""
    return [
        f"{cell} {following}" if re.fullmatch(BRACKETED, following) else cell
        for cell, following in zip_longest(cells, cells[1:], fillvalue="")
        if not re.fullmatch(BRACKETED, cell)
    ]


def _aligned(header: str, lines: Sequence[str], width: int) -> list[str] | None:
    """Names that two spaces or more set apart, if each stands over a column of its own."""
    cells = [[match.span() for match in re.finditer(r"\S+", line)] for line in lines]
    phrases = [*re.finditer(r"\S+(?: \S+)*", re.sub(r"^\s*[#%]+", lambda mark: " " * len(mark[0]), header))]
    if not 1 < len(phrases) <= width or any(len(spans) != width for spans in cells) or '"' in header:
        return None
    left, right = np.array(cells)[:, :, 0].min(axis=0), np.array(cells)[:, :, 1].max(axis=0)
    headers = [""] * width
    for phrase in phrases:
        under = np.flatnonzero((left < phrase.end()) & (right > phrase.start()))
        if len(under) != 1 or headers[under[0]]:
            return None
        headers[under[0]] = phrase[0]
    # With one word for each column, a shift is only untidy.
    return headers if all(headers) or len(header.replace("#", " ").split()) != width or "#" in header else None


def _has_row_names(header: str, sample: Sequence[Record], separator: str) -> bool:
    """R and pandas put no header over the rows' names, which are all different."""
    names = [row.cells[0] for row in sample]
    if len(set(names)) < len(names):
        return False
    if not all(name.isdecimal() for name in names):
        return not any(map(is_number, names))
    # Under “x,y” the row 1,2,5 may as well have a decimal comma.
    if separator == "," and '"' not in header and not any("." in cell for row in sample for cell in row.cells):
        return False
    return header[0] in ' "' or names in ([*map(str, range(first, first + len(names)))] for first in (0, 1))


def with_row_names_joined(rows: list[Record], lines: Sequence[str]) -> list[Record]:
    """In a printout every line ends in the same place, and a row's name may have spaces in it."""
    for top, header in enumerate(rows[:3]):
        line, width = lines[header.line - 1].rstrip(), len(header.cells)
        body = [row for row in rows[top + 1 :] if len(lines[row.line - 1].rstrip()) == len(line)]
        is_printout = line[0] == " " and all(map(is_word, header.cells)) and 2 * len(body) > len(rows)
        if is_printout and all(len(row.cells) > width and is_word(row.cells[0]) for row in body):
            for row in body:
                row.cells[:-width] = [" ".join(row.cells[:-width])]
            break
    return rows


def is_numeric_header(row: Record, below: Sequence[Record], numeric: Sequence[int]) -> bool | None:
    """Whether a first row with numbers in it names the columns, as years or doses do. None where it may."""
    cells = {place: row.cells[place] for place in numeric if place < len(row.cells)}
    numbers = {place: read_number(cell.replace(",", "."), ".") for place, cell in cells.items() if is_number(cell)}
    if not numbers or len(below) < 2:
        return False
    steps = {round(second - first, 9) for first, second in pairwise(numbers.values())}
    are_years = all(cells[place].isdecimal() and value in YEARS for place, value in numbers.items())
    has_name = any(is_word(cell) and cell[0].isalpha() for cell in cells.values())
    if has_name and (are_years or (0 not in numbers and 0 in cells)):
        return True
    # pandas numbers both the rows and the columns that have no names.
    if row.cells == ["", *map(str, range(len(row.cells) - 1))] and below[0].cells[0] == "0":
        return True
    stand_out = all(_stands_out(value, below, place) for place, value in numbers.items())
    if are_years and steps and all(0 < abs(step) <= 25 for step in steps):
        return stand_out or None
    is_ordered = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    return None if stand_out and 0 not in numbers and (are_years or is_ordered) else False


def _stands_out(value: float, below: Sequence[Record], place: int) -> bool:
    cells = [cell for row in below for cell in row.cells[place : place + 1]]
    others = [
        number for cell in cells if not np.isnan(number := np.fmin(read_number(cell, "."), read_number(cell, ",")))
    ]
    low, high = float(min(others, default=value)), float(max(others, default=value))
    return max(low - value, value - high) > 3 * (high - low)
