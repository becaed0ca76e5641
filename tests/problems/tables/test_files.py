import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.limits import UNPACKED_BYTES
from thalweg.problems.fit import FitProblem
from thalweg.problems.tables import read_table, table_text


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
    assert table_text(saved(book), "Data.XLSX") == 'Title,,\n\nname,x,y\n"Lee, Ann",1.2340,1000\nBo,2,1\n'


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [(bytes(range(256)), "a.csv", "CSV UTF-8"), (b"x,y", "a.xlsx", "cannot be read as a workbook")],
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


HEADERS = {
    "cp1252": [
        "Länge (µm);Température (°C)",
        "Größe;Preis €",
        "Año;Población",
        "t;T (°C)",
        "I (µA);Müller’s y",
        "Fläche;Höhe",
        "x;µ",
        "durée;côté",
    ],
    "gb18030": ["年龄;身高", "时间(s);温度(℃)", "电压;y", "剂量;反应"],
}
ENCODED = [(own, header) for own, headers in HEADERS.items() for header in headers]


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize(("own", "header"), ENCODED)
def test_text_is_read_in_the_encodings_that_excel_saves(own, header, rows):
    text = header + "".join(f"\r\n{row};{row * row},5" for row in range(rows))
    for encoding in (own, "utf-8", "utf-8-sig", "utf-16"):
        assert table_text(text.encode(encoding), "a.csv") == text


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_what_a_workbook_hides_is_left_out_and_said():
    book = book_of(["old", "x", "y"], [7, 9, 9], [3, 1, 2], [5, 9, 9], [1, 9, 9], [4, 2, 5])
    for row in (2, 4, 5):
        book.active.row_dimensions[row].hidden = True
    book.active.column_dimensions["A"].hidden = True
    fit = FitProblem(model="y = a*x", data=table_text(saved(book), "a.xlsx"))
    assert (fit.objective().observed.tolist(), len(fit.summary().columns)) == ([2, 5], 2)
    assert fit.summary().skipped == ("# hidden rows", "# hidden rows", "# hidden columns")


def test_a_hidden_sheet_is_passed_over():
    book = book_of(["Notes"])
    book.create_sheet().append([1, 2])
    book.create_sheet().append([3, 4])
    book.worksheets[1].sheet_state = "hidden"
    assert table_text(saved(book), "a.xlsx") == "3,4\n"


def test_a_formula_with_no_stored_value_is_refused():
    with pytest.raises(InputError, match="no stored value, in B2, B3"):
        table_text(saved(book_of(["x", "y", "z"], [1, "=2*A2", 5], [2, "=2*A3", 6])), "a.xlsx")


def test_text_in_one_cell_does_not_change_a_workbooks_numbers():
    text = table_text(saved(book_of(["x", "y"], [1.234, "1,5"], [2.345e-7, 2.345])), "a.xlsx")
    assert [column.values.tolist() for column in read_table(text).columns] == [[1.234, 2.345e-7], [1.5, 2.345]]


@pytest.mark.parametrize("sign", ["−", "€", "±", "°", "\u00a0", "²", "🙂", "…", "Ω", "’", "═" * 30, "\x1b[0m→"])
def test_utf_8_is_never_taken_for_another_encoding(sign):
    for text in (f"x,y\n1,{sign}2", "x,y\n" + "1,2\n" * 3000 + f"3,{sign}4", "x,y\n" + f"{sign}1,{sign}2\n" * 50):
        assert table_text(text.encode(), "a.csv") == text


def test_a_stored_value_is_read_unless_it_is_a_stand_in():
    def storing(value):
        source, file = ZipFile(io.BytesIO(saved(book_of([1, "=A1"], [2, "=A2"])))), io.BytesIO()
        with ZipFile(file, "w") as archive:
            for name in source.namelist():
                archive.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % value, source.read(name)))
        return file.getvalue()

    assert table_text(storing(7), "a.xlsx") == "1,7\n2,7\n"
    with pytest.raises(InputError, match="no stored value"):
        table_text(storing(0), "a.xlsx")
