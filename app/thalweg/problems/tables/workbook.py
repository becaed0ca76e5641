"""A workbook's sheet as CSV: the cells that its user sees."""

import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from datetime import timedelta
from typing import IO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.problems.tables.numbers import is_number, write_number
from thalweg.problems.tables.records import write_record
from thalweg.problems.tables.sizes import FIELD, HEAD_ROWS, check_columns, check_length, check_rows, listed


def workbook_text(file: bytes, name: str, is_wanted: Callable[[str], bool] = is_number) -> str:
    """The sheet that was open when the workbook was saved, or else the first visible one that has a wanted cell."""
    import openpyxl

    try:
        _check_unpacked_size(file)
        # The warnings are about styles and extensions, which do not matter here.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(file), read_only=True, data_only=True, keep_links=False)) as book,
        ):
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
                if sheet.sheet_state != "visible":
                    continue
                # Read-only sheets tell neither what is hidden nor, with `data_only`, what is a formula.
                with sheet._get_source() as source:  # type: ignore[attr-defined]
                    marks = _Marks(source)
                # Some programs record the wrong extent, which would cut rows off.
                sheet.reset_dimensions()
                rows = _cells(sheet.iter_rows(values_only=True), marks)
                marks.check_formulas(name, file)
                if any(is_wanted(cell) for row in rows for cell in row):
                    return _csv(rows)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl itself.
        message = Text("“{name}” cannot be read as a workbook. Save it again, or paste its cells.", name=name)
        raise InputError(message, FIELD) from error
    raise InputError(Text("“{name}” has no sheet with numbers.", name=name), FIELD)


def _check_unpacked_size(file: bytes) -> None:
    # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
    with ZipFile(io.BytesIO(file)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
            message = Text("A workbook can unpack to at most {limit} MB.", limit=limits.UNPACKED_BYTES // 10**6)
            raise TooLargeError(message, FIELD)


class _Marks:
    """The hidden rows and columns of a sheet's XML, counted from 1, and its formulas that have no stored value."""

    def __init__(self, source: IO[bytes]) -> None:
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self._uncomputed: list[str] = []
        self._zeros: list[str] = []
        self._formulas = self._row = 0
        for _, element in iterparse(source):
            tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
            if tag == "col" and is_hidden:
                last = min(int(element.attrib["max"]), limits.COLUMNS)
                self.hidden_columns.update(range(max(int(element.attrib["min"]), 1), last + 1))
            elif tag == "row":
                self._take_row(element, is_hidden)
                element.clear()

    def _take_row(self, row: Element, is_hidden: bool) -> None:
        self._row = int(row.get("r", self._row + 1))
        if is_hidden:
            self.hidden_rows.add(self._row)
            return
        for cell in row:
            # A formula whose value is empty text has the type "str".
            if cell.get("t") != "str" and cell.find("{*}f") is not None:
                self._formulas += 1
                if (stored := cell.findtext("{*}v", "")) in ("", "0"):
                    (self._zeros if stored else self._uncomputed).append(cell.get("r", str(self._row)))

    def check_formulas(self, name: str, file: bytes) -> None:
        # Some libraries store 0 for every formula, and ask whoever opens the workbook to compute them.
        if len(self._zeros) == self._formulas > 0:
            with ZipFile(io.BytesIO(file)) as archive:
                self._uncomputed = self._zeros if b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml") else []
        if self._uncomputed:
            message = Text(
                "“{name}” has formulas with no stored value, in {cells}. Open it in a spreadsheet program and save it.",
                name=name,
                cells=listed(self._uncomputed),
            )
            raise InputError(message, FIELD)


def _cell(value: object) -> str:
    """A number is spelt so that no guess at the decimal mark can change it."""
    if isinstance(value, float):
        return write_number(value)
    if isinstance(value, timedelta) and value.days > 0:
        return f"{value // timedelta(hours=1)}:{str(value).partition(':')[2]}"
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def _cells(sheet: Iterable[Sequence[object]], marks: _Marks) -> list[list[str]]:
    """Empty rows are kept, so that a line in a message is that row of the sheet. Comments mark what is hidden."""
    rows: list[list[str]] = []
    seen = filled = characters = 0
    for line, values in enumerate(sheet, 1):
        if (seen := seen + max(len(values), 10)) > limits.SHEET_CELLS:
            raise TooLargeError(Text("A sheet can span at most {limit} cells.", limit=f"{limits.SHEET_CELLS:,}"), FIELD)
        cells = ["" if place in marks.hidden_columns else _cell(value) for place, value in enumerate(values, 1)]
        if line in marks.hidden_rows:
            cells = [] if line - 1 in marks.hidden_rows else ["# hidden rows"]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(cells)
        filled, characters = filled + bool(cells), characters + sum(map(len, cells))
        check_rows(filled - HEAD_ROWS)
        check_columns(len(cells))
        check_length(characters)
    return [*rows, ["# hidden columns"]] if marks.hidden_columns & {*range(max(map(len, rows), default=0))} else rows


def _csv(rows: Sequence[list[str]]) -> str:
    width = max(map(len, rows))
    lines = (write_record(row + [""] * (width - len(row)), ",") if row else "" for row in rows)
    return "\n".join(lines).rstrip("\n") + "\n"
