"""From a dropped file to the text that a scene stores."""

import io
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from zipfile import ZipFile

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.problems.tables.numbers import is_number
from thalweg.problems.tables.records import write_record
from thalweg.problems.tables.sizes import FIELD, HEAD_ROWS, check_columns, check_length, check_rows


def table_text(file: bytes, name: str) -> str:
    """A text file's contents, or a workbook's sheet as CSV. Raises `InputError`."""
    check_length(len(file))
    if name.lower().endswith((".xlsx", ".xlsm")):
        return _workbook_text(file, name)
    try:
        return file.decode("utf-8-sig")
    except UnicodeDecodeError:
        message = Text("“{name}” is not UTF-8 text. Save it as “CSV UTF-8” or .xlsx, or paste its cells.", name=name)
        raise InputError(message, FIELD) from None


def _workbook_text(file: bytes, name: str) -> str:
    """The sheet that was open when the workbook was saved or, if that has no numbers, the first that has."""
    import openpyxl

    try:
        _check_unpacked_size(file)
        # The warnings are about styles and extensions, which do not matter here.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(io.BytesIO(file), read_only=True, data_only=True, keep_links=False)) as book,
        ):
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
                # Some programs record the wrong extent, which would cut rows off.
                sheet.reset_dimensions()
                rows = _cells(sheet.iter_rows(values_only=True))
                if any(is_number(cell) for row in rows for cell in row):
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


def _cells(sheet: Iterable[Sequence[object]]) -> list[list[str]]:
    """Empty rows are kept, so that a line in a message is that row of the sheet."""
    rows: list[list[str]] = []
    seen = filled = characters = 0
    for values in sheet:
        if (seen := seen + max(len(values), 10)) > limits.SHEET_CELLS:
            raise TooLargeError(Text("A sheet can span at most {limit} cells.", limit=f"{limits.SHEET_CELLS:,}"), FIELD)
        cells = ["" if value is None else str(int(value) if isinstance(value, bool) else value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(cells)
        filled, characters = filled + bool(cells), characters + sum(map(len, cells))
        check_rows(filled - HEAD_ROWS)
        check_columns(len(cells))
        check_length(characters)
    return rows


def _csv(rows: Sequence[list[str]]) -> str:
    width = max(map(len, rows))
    lines = (write_record(row + [""] * (width - len(row)), ",") if row else "" for row in rows)
    return "\n".join(lines).rstrip("\n") + "\n"
