"""Tells a table's title, header, data and notes apart."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.headers import headers_of, is_numeric_header, is_title, is_units
from thalweg.problems.tables.numbers import is_value, is_word, unit_of
from thalweg.problems.tables.questions import Answer, ambiguous
from thalweg.problems.tables.records import SAMPLED_ROWS, Record
from thalweg.problems.tables.sizes import HEAD_ROWS, SHOWN_ITEMS, quoted

COMPARED_ROWS = 20


class Layout(NamedTuple):
    """`header` is the row that `headers` came from."""

    header: Record | None
    headers: list[str] | None
    body: Sequence[Record]


class TableShape:
    """What the rows of data have in common: the places of their values and, between spaces, their length."""

    def __init__(self, rows: Sequence[Record], separator: str) -> None:
        self._spaced = separator == " "
        shapes = [(self._length(row), _places(row)) for row in rows[:SAMPLED_ROWS]]
        counts = Counter(shape for shape in shapes if shape[1])
        # Details of the export, such as “Samples, 40”, have one number each.
        self.length, usual = max(
            reversed(counts),
            key=lambda shape: ((counts[shape] - 1) * (10 if len(shape[1]) > 1 else 1), len(shape[1])),
            default=(0, ()),
        )
        first = shapes.index((self.length, usual)) if usual else 0
        filled = Counter(place for length, places in shapes[first:] if length == self.length for place in places)
        self.numeric = sorted({*usual, *(place for place in filled if 2 * filled[place] >= max(filled.values()))})

    def _length(self, row: Record) -> int:
        return len(row.cells) * self._spaced

    def under(self, row: Record) -> list[str]:
        return [row.cells[place] if place < len(row.cells) else "" for place in self.numeric]

    def is_data(self, row: Record) -> bool:
        """One value alone may be a detail of the export."""
        values = sum(map(is_value, cells := self.under(row)))
        is_whole = values == len(cells) > 0 or (values >= 2 and not any(map(is_word, cells)))
        return is_whole and self._length(row) == self.length and not _is_comment(row)

    def is_text(self, row: Record) -> bool:
        """As against data, which may be broken."""
        if _is_comment(row) or is_title(row.cells):
            return True
        if is_value(row.cells[0]):
            return False
        values, has_word = sum(map(is_value, self.under(row))), any(map(is_word, self.under(row)))
        if self._length(row) != self.length:
            return any(map(is_word, row.cells)) and (has_word or not values or self.numeric[:1] == [0])
        return has_word and (not values or (values < 2 and self.numeric[0] == 0))


def _places(row: Record) -> tuple[int, ...]:
    return () if _is_comment(row) else tuple(place for place, cell in enumerate(row.cells) if is_value(cell))


def _is_comment(row: Record) -> bool:
    """“#1” is a label, and “#N/A” a missing value."""
    return row.cells[0][:2] in ("#", "# ")


def find_layout(rows: Sequence[Record], lines: Sequence[str], separator: str, header: int | None = None) -> Layout:
    """`header` is the header's line, or 0 for none, where the user has said. Notes are left out."""
    if header:
        top = next((place for place, row in enumerate(rows[:-1]) if row.line == header), None)
        if top is None:
            raise InputError(
                Text("Line {line} is no header: it is empty, or has no rows below it.", line=header), "problem.header"
            )
        below = rows[top + 1 :]
        shape = TableShape(below[: next(iter(_other_tables(below, rows[top])), None)], separator)
        sample = [row for row in below[:COMPARED_ROWS] if shape.is_data(row)] or below[:1]
        layout = Layout(rows[top], headers_of(rows[top], sample, lines, separator), below)
    else:
        shape = TableShape(rows, separator)
        layout = _with_header(rows, lines, separator, shape, may_have_numbers=header is None)
    others = _other_tables(layout.body, layout.header)
    rivals = [layout.body[top] for top in others if sum(map(_has_pair, layout.body[top + 1 : top + 3])) == 2]
    if rivals and header is None:
        answers = [
            Answer(_line_label(row or layout.body[0], lines), {"header": row.line if row else 0})
            for row in [layout.header, *rivals[: SHOWN_ITEMS - 1]]
        ]
        raise ambiguous(
            Text("Another table starts on line {line}. Which one is to be fitted?", line=rivals[0].line), answers
        )
    return layout._replace(body=_without_notes(layout.body[: next(iter(others), None)], shape, layout.header))


def _line_label(row: Record, lines: Sequence[str]) -> Text:
    return Text("line {line}: {text}", line=row.line, text=quoted(" ".join(lines[row.line - 1].split())))


def _with_header(
    rows: Sequence[Record], lines: Sequence[str], separator: str, shape: TableShape, may_have_numbers: bool
) -> Layout:
    data = [place for place, row in enumerate(rows[: HEAD_ROWS + COMPARED_ROWS]) if shape.is_data(row)]
    if not data:
        # No row is whole, or every number has its unit with it.
        first = next(
            (place for place, row in enumerate(rows[:HEAD_ROWS]) if _places(row) or any(map(unit_of, row.cells))), 0
        )
        headers = headers_of(rows[first - 1], [rows[first]], lines, separator) if first else None
        return Layout(rows[first - 1] if headers else None, headers, rows[first:])
    # A few rows of numbers above the only header are details of the export.
    for count, (before, after) in enumerate(pairwise(data[:6]), 1):
        if 2 * count < len(data) and any(_names_all(row, shape) for row in rows[before + 1 : after]):
            if not any(_names_all(row, shape) for row in rows[: data[0]]):
                data = data[count:]
            break
    sample = [rows[place] for place in data[:COMPARED_ROWS]]
    texts = [place for place in range(data[0]) if shape.is_text(rows[place])]
    while (
        len(texts) > 1
        and _is_slip(rows[texts[-2]], rows[texts[-1]], sample[0], shape)
        and _names_all(rows[texts[-2]], shape, 1)
    ):
        texts.pop()
    named = {
        place: headers
        for place in texts
        if not any(map(is_value, shape.under(rows[place])[separator == " " and len(shape.numeric) :]))
        and (headers := headers_of(rows[place], sample, lines, separator))
        and not (separator == " " and any(map(is_value, headers)))
    }

    def merit(place: int) -> tuple[int, bool, int]:
        filled = sum(bool(header) for at, header in enumerate(named[place]) if at in shape.numeric)
        is_prose = _is_comment(rows[place]) and any(" " in header.partition("(")[0].strip() for header in named[place])
        return filled, not is_prose, place

    top = max(named, key=merit, default=None)
    if top is not None and top - 1 in named and merit(top - 1)[0] >= merit(top)[0]:
        has_axes = [{"x", "y"} <= {header.lower() for header in named[place]} for place in (top - 1, top)]
        top -= is_units(rows[top]) or has_axes == [True, False]
    first = texts[-1] + 1 if texts else 0
    is_doubtful = top is None or merit(top)[0] < len(shape.numeric) or rows[first].line > rows[first - 1].last_line + 1
    if may_have_numbers and is_doubtful:
        for place in range(max(first - 1, 0 if top is None else top + 1), first + 1):
            below = [rows[each] for each in data[:COMPARED_ROWS] if each > place]
            if below and _is_header_of_numbers(rows[place], below, shape, lines, separator):
                return Layout(rows[place], headers_of(rows[place], below, lines, separator), rows[place + 1 :])
    return Layout(None, None, rows[first:]) if top is None else Layout(rows[top], named[top], rows[first:])


def _names_all(row: Record, shape: TableShape, fewest: int = 2) -> bool:
    return len(shape.numeric) >= fewest and all(map(is_word, shape.under(row))) and not _is_comment(row)


def _is_header_of_numbers(
    row: Record, below: Sequence[Record], shape: TableShape, lines: Sequence[str], separator: str
) -> bool:
    if not _places(row):
        return False
    if len(row.cells) == len(below[0].cells) - 1 and separator == " ":
        # A printout's header is one cell short, and indented.
        return lines[row.line - 1][0] == " " and headers_of(row, below, lines, separator) == ["", *row.cells]
    if len(row.cells) != len(below[0].cells) or _is_comment(row):
        return False
    if (verdict := is_numeric_header(row, below, shape.numeric)) is None:
        question = Text("Is {line} the header, or data?", line=_line_label(row, lines))
        as_data = Answer(Text("data"), {"header": 0})
        raise ambiguous(question, [Answer(Text("the header"), {"header": row.line}), as_data], as_data)
    return verdict


def _has_pair(row: Record) -> bool:
    return len(_places(row)) > 1


def _other_tables(body: Sequence[Record], header: Record | None) -> list[int]:
    """The places of rows that, after a gap or a title, put new names over numbers."""
    return [
        place
        for place, (before, row, after) in enumerate(zip(body, body[1:], body[2:], strict=False), 1)
        if (row.line > before.last_line + 1 or not any(before.cells[1:]))
        and not any(map(is_value, row.cells))
        and sum(map(is_word, row.cells)) > 1
        and len(row.cells) == len(after.cells)
        and _has_pair(after)
        and not (_is_comment(row) or (header and row.cells == header.cells))
        and any(map(_has_pair, body[max(place - 5, 0) : place]))
    ]


def _without_notes(body: Sequence[Record], shape: TableShape, header: Record | None) -> list[Record]:
    """Among the data a word may be a slip, so there only titles, comments and the header once more are passed over."""
    top, end = 0, len(body)
    while top < end - 1 and shape.is_text(body[top]) and is_units(body[top]):
        top += 1
    while end > top + 1 and _is_footnote(body[end - 2], body[end - 1], shape):
        end -= 1
    repeated = header.cells if header and any(map(is_word, shape.under(header))) else None
    return [
        row for row in body[top:end] if not (row.cells == repeated or _is_comment(row) or _is_interjection(row, shape))
    ] or [*body]


def _is_slip(before: Record, row: Record, usual: Record, shape: TableShape) -> bool:
    """A row such as “about 3, 7”, which would be data but for a word before a number."""
    is_in_line = row.line == before.last_line + 1 and len(row.cells) == len(usual.cells) and not _is_comment(row)
    return is_in_line and all(is_value(cell.rpartition(" ")[2]) for cell in shape.under(row))


def _is_footnote(before: Record, row: Record, shape: TableShape) -> bool:
    """Text, or words under the numbers where they do not follow straight on from the data."""
    if shape.is_text(row):
        return not (shape.is_data(before) and _is_slip(before, row, before, shape))
    is_apart = row.line > before.last_line + 1 or shape.is_text(before)
    is_broken = any(map(is_word, shape.under(row))) or (shape.length and len(row.cells) != shape.length)
    return bool(
        is_apart and is_broken and any(map(is_word, row.cells[:2])) and sum(map(is_value, shape.under(row))) < 2
    )


def _is_interjection(row: Record, shape: TableShape) -> bool:
    """A heading such as “Run 2”, or a row that a # has struck out."""
    first = row.cells[0]
    if first[:1] == "#":
        return shape.numeric[:1] == [0] and is_word(first) and is_value(first[1:])
    is_alone = not any(row.cells[1:]) or (shape.length > 0 and len(row.cells) != shape.length)
    return first[:1].isalpha() and is_alone and len(shape.numeric) > 1 and shape.is_text(row)
