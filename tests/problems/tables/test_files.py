import io
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.limits import UNPACKED_BYTES
from thalweg.problems.tables import table_text


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_text_file_loses_only_its_byte_order_mark():
    assert table_text("\ufeff年龄,y\r\n1,2".encode(), "a.csv") == "年龄,y\r\n1,2"


def test_a_workbook_becomes_the_text_of_its_first_sheet_with_numbers():
    book = openpyxl.Workbook()
    book.active.append(["See the next sheet"])
    sheet = book.create_sheet()
    for row in (["Title"], [], ["name", "x", "y"], ["Lee, Ann", 1.234, 1000], ["Bo", 2, True]):
        sheet.append(row)
    assert table_text(saved(book), "Data.XLSX") == 'Title,,\n\nname,x,y\n"Lee, Ann",1.234,1000\nBo,2,1\n'


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [("x,é".encode("cp1252"), "a.csv", "CSV UTF-8"), (b"x,y", "a.xlsx", "cannot be read as a workbook")],
)
def test_an_unreadable_file_is_refused_with_the_fix(file, name, cause):
    with pytest.raises(InputError, match=cause):
        table_text(file, name)


def test_a_workbook_that_unpacks_to_something_huge_is_refused():
    file = io.BytesIO(saved(openpyxl.Workbook()))
    with ZipFile(file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * UNPACKED_BYTES)
    with pytest.raises(TooLargeError, match="unpack"):
        table_text(file.getvalue(), "a.xlsx")


@pytest.mark.parametrize("cell", ["XFD1", "A1048576"])
def test_a_cell_far_from_the_others_is_refused(cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    with pytest.raises(TooLargeError):
        table_text(saved(book), "a.xlsx")
