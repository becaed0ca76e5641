"""Finds each student's link in a class list, as a course platform or a spreadsheet saves it."""

import csv
import html
import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import unquote

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.files import decoded, is_workbook
from thalweg.problems.tables.records import SEPARATORS, Record, records, split_lines
from thalweg.problems.tables.sizes import listed, quoted
from thalweg.problems.tables.workbook import workbook_text

# A scene begins at a # or, where the address was left out, with one of the first names of a link.
BEGINNING = re.compile(r"#(?=[A-Za-z_]{1,20}=)|(?<![^\s\">(])(?=(?:v=\d+&|(?:formula|kind|lesson)=))")
ENDING = re.compile(r"[\"\r\n]|</?[A-Za-z]+[ />]|\s\S{0,9}https?://|\]\(")
# Only with their semicolon: HTML would also read the &para of &parameters as a sign.
ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
LINK_HEADER = re.compile(r"(?i)link|url|address|text|response|answer|submission|链接|网址|答")


@dataclass(frozen=True)
class Submission:
    """`cells` are the row's others, which say whose it is. `links` are those in its link's cell, each once."""

    line: int
    cells: list[str]
    links: list[str]
    is_empty: bool


@dataclass(frozen=True)
class ClassList:
    """`headers` are those of each submission's `cells`. `note` says how the file was read."""

    headers: list[str]
    submissions: list[Submission]
    note: Text


def links_in(cell: str) -> list[str]:
    """The scenes in a piece of text or HTML, each as the part of its link after the #."""
    text = ENTITY.sub(lambda entity: html.unescape(re.sub("^&(amp;)+(?=.)", "&", entity[0])), cell)
    if "#" not in text and re.search(r"(?i)%23\w+(%3D|=)", text):
        # A mail program has put the link inside one of its own.
        text = " ".join(map(unquote, text.split("&")))
    links = []
    for part in BEGINNING.split(text)[1:]:
        words = ENDING.split(part, maxsplit=1)[0].split()
        # A link that was typed by hand may have spaces in its formula.
        last = max((place for place, word in enumerate(words) if re.search(r"&\w+=", word)), default=0)
        link = re.split("[。，；）]", " ".join(words[: last + 1]))[0].rstrip(".,;:!?'>]*”")
        links.append(link.rstrip(").") if link.count(")") > link.count("(") else link)
    return [*dict.fromkeys(filter(None, links))]


def read_class_list(file: bytes, name: str, column: str | None = None) -> ClassList:
    """`column` is the links' header or number. Without it they are looked for. Raises `InputError`."""
    text = workbook_text(file, name, bool) if is_workbook(name) else decoded(file, name)
    # One long link must not make the whole file unreadable.
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    lines = split_lines(text)
    separator = _separator(lines)
    rows = [*records(lines, separator)]
    found = [{place: links for place, cell in enumerate(row.cells) if (links := links_in(cell))} for row in rows]
    place = _chosen_column(rows, column) if column else _link_column(found, name)
    above = rows[: next((at for at, links in enumerate(found) if place in links and _is_row(rows[at], place)), None)]
    header = _header(above, place)
    if header:
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
    else:
        body = [row for row in rows if row.line > above[-1].line or len(row.cells) > place > 0] if above else rows
    joined = [_rejoined(row, lines, separator, place, header) for row in body]
    width = max(map(len, [*joined, header.cells if header else []]))
    names = _padded(header.cells if header else [], width)
    submissions = []
    for row, cells in zip(body, (_padded(each, width) for each in joined), strict=True):
        cell = cells.pop(place)
        submissions.append(Submission(row.line, cells, links_in(cell), not cell))
    label = f"{place + 1} ({quoted(names[place])})" if names[place] else place + 1
    note = Text(
        "The links were read from column {column}, from line {line} on.", column=label, line=body[0].line if body else 1
    )
    return ClassList([each or f"column {at + 1}" for at, each in enumerate(names) if at != place], submissions, note)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def _separator(lines: list[str]) -> str:
    """The one in most lines, outside quotes and links. A class list has too few numbers to go by those."""
    bare = re.sub(r'"[^"]*"|#\w+=[^"\r\n]*|&\w+;', "", "".join(lines)).splitlines()
    counts = {each: sum(each in line for line in bare) for each in SEPARATORS.strip(" ")}
    # Tabs stand in no link, so with them a bare list of links stays whole.
    return max(counts, key=counts.__getitem__)


def _link_column(found: list[dict[int, list[str]]], name: str) -> int:
    """The one with most different links. A quiz repeats the question, and its link, in every row."""
    different: dict[int, set[str]] = defaultdict(set)
    for row in found:
        for place, links in row.items():
            different[place].add(links[0])
    if not different:
        raise InputError(
            Text("“{name}” has no link to a scene. That is the part of an address after its #.", name=name)
        )
    most = max(map(len, different.values()))
    likely = sorted(place for place, links in different.items() if 2 * len(links) > most)
    if len(likely) > 1:
        columns = listed([place + 1 for place in likely])
        raise InputError(Text("Columns {columns} hold links. Choose one with --column.", columns=columns))
    return likely[0]


def _chosen_column(rows: list[Record], column: str) -> int:
    if column.isdecimal() and 0 < int(column) <= max((len(row.cells) for row in rows), default=0):
        return int(column) - 1
    for row in rows:
        if column.casefold() in (cells := [cell.casefold() for cell in row.cells]):
            return cells.index(column.casefold())
    raise InputError(Text("The file has no column “{column}”.", column=column))


def _is_row(row: Record, place: int) -> bool:
    """As against a title, which has nothing beside its first cells."""
    return len(row.cells) > place and bool(row.cells[place])


def _header(above: list[Record], place: int) -> Record | None:
    """Between it and the first link may stand students who handed in none."""
    filled = [row for row in above if _is_row(row, place)]
    named = [row for row in filled if LINK_HEADER.search(row.cells[place]) and len(row.cells[place].split()) < 5]
    return max(named or filled, key=lambda row: sum(map(bool, row.cells)), default=None)


def _rejoined(row: Record, lines: list[str], separator: str, place: int, header: Record | None) -> list[str]:
    """In a list that was typed by hand a link has no quotes, and its own commas cut it up."""
    cells = row.cells
    if separator == "\t" or len(cells) <= place or f'{cells[place][-20:]}"' in lines[row.last_line - 1]:
        return [*cells]
    end = place + 1 + max(len(cells) - (len(header.cells) if header else place + 1), 0)
    return [*cells[:place], separator.join(cells[place:end]).rstrip(separator), *cells[end:]]
