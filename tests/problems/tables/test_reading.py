import pytest

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.problems.fit import FitProblem
from thalweg.problems.tables import Hints, read_table

CLEAN = [[1.5, 2, -3], [1200.25, 40, 0.5]]
BODY = "1.5,1200.25\n2,40\n-3,0.5\n"

SAME_TABLE = {
    "clean": "x,y\n" + BODY,
    "no header": BODY,
    "spreadsheet cells": "x\ty\r\n1.5\t1,200.25\r\n2\t40\r\n-3\t0.5",
    "byte-order mark": "\ufeff" + BODY,
    "old Mac line ends": BODY.replace("\n", "\r"),
    "decimal commas": "x;y\n1,5;1200,25\n2;40\n-3;0,5",
    "decimal commas, no header": "1,5;1.200,25\n2;40\n-3;0,5",
    "decimal commas in quotes": '"x","y"\n"1,5","1\u00a0200,25"\n"2","40"\n"-3","0,5"',
    "decimal commas between spaces": "1,5 1200,25\n2 40\n-3 0,5",
    "aligned with spaces": "  t (s)   h (m)\n  1.5   1200.25 \n  2     40\n -3     .5",
    "savetxt": "# x y\n1.5e+00 1.20025e+03\n2.0e+00 4.0e+01\n-3.0e+00 5.0e-01",
    "spaces after commas": 'x, y\n1.5, "1,200.25"\n2 , 40\n-3, 0.5',
    "whole columns": BODY.replace(",", "\t") + "\t\n" * 300_000,
    "blank rows": "\n\nx,y,\n,,\n1.5,1200.25,\n   \n2,40,\n-3,0.5,\n,,\n",
    "title": "Trial 3, May 2024\n\nx,y\n" + BODY,
    "title, no header": "Results,\n" + BODY,
    "export details": "Operator,Ann\nSamples,3\nx,y\n" + BODY,
    "units row": "t,h\ns,m/s\n" + BODY,
    "text columns": 'name,x,note,y\n"Lee, Ann",1.5,"two\nlines",1200.25\nBo; Cy,2,,40\nDi,-3,2024-05-01,0.5',
    "Chinese keyboard": "年龄，身高\n１．５，1200.25\n2，40\n－3，0.5",
    "formatted": "x\ty\n150%\t$1,200.25\n2\t40 €\n(3)\t+0.5",
    "Markdown": "```\n| x | y |\n|---|--:|\n| 1.5 | 1'200.25 |\n| 2 | 40 |\n| −3 | 0.5 |\n```",
    "separator hint": "sep=;\nx;y\n" + BODY.replace(",", ";"),
}


def numbers(text, decimal=None):
    return [column.values.tolist() for column in read_table(text, Hints(decimal)).columns if column.numeric]


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_as_people_have_it_reads_like_a_clean_one(form):
    assert numbers(SAME_TABLE[form]) == CLEAN


def test_a_table_says_what_was_read():
    table = read_table("Growth, 2024\n\nWho,Body weight (kg),身高（cm）,t/s\n,kg,cm,s\nAnn,1,2,3\n\nBo,4,5,6")
    assert [column.name for column in table.columns] == ["Who", "Body_weight", "身高", "t"]
    assert [column.numeric for column in table.columns] == [False, True, True, True]
    assert [(line.line, line.text) for line in table.skipped] == [(1, "Growth, 2024"), (4, "kg,cm,s")]
    assert table.lines.tolist() == [5, 7]


def with_cell(cell, header, row):
    cells = ["5", "6", "7"]
    cells[row] = cell
    return FitProblem(model="y = a*x", data=header + "\n".join(f"{x},{y}" for x, y in enumerate(cells)))


@pytest.mark.parametrize("cell", ["1e999", "about 3", "1_0", "10²", "1.2.3", "<0.1"])
@pytest.mark.parametrize("header", ["x,y\n", ""])
@pytest.mark.parametrize("row", range(3))
def test_a_bad_cell_is_refused_with_its_line(cell, header, row):
    with pytest.raises(InputError, match=f"Line {row + 1 + bool(header)} has “{cell}”"):
        with_cell(cell, header, row).objective()


@pytest.mark.parametrize("cell", ["", "n/a", "NA", "NaN", "inf", "-", "#DIV/0!"])
@pytest.mark.parametrize("header", ["x,y\n", ""])
@pytest.mark.parametrize("row", range(3))
def test_a_row_with_a_missing_value_is_left_out_and_named(cell, header, row):
    fit = with_cell(cell, header, row)
    assert fit.objective().inputs["x"].tolist() == [x for x in range(3) if x != row]
    assert fit.notes()[0].endswith(f"2 rows were used. Left out: line {row + 1 + bool(header)} (a missing value).")


def test_a_row_with_no_numbers_is_not_taken_for_the_header():
    table = read_table("x,y\nn/a,n/a\n1,2\n3,4")
    assert (table.columns[0].header, table.columns[0].missing.tolist()) == ("x", [True, False, False])


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("1;1,234\n2;2,5", [1.234, 2.5]),
        ("1,5;1,234\n2;7", [1.234, 7]),
        ("1.5\t1,234\n2\t7", [1234, 7]),
        ("1,5;1.234\n2;7", [1234, 7]),
        ("1,1.234\n2,700", [1.234, 700]),
        ("1\t1,234\n2\t12,34,567", [1234, 1234567]),
    ],
)
def test_other_cells_settle_an_ambiguous_number(text, second):
    assert numbers(text)[1] == second


@pytest.mark.parametrize(("cell", "by_point", "by_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
@pytest.mark.parametrize("separator", ";\t")
def test_an_ambiguous_number_is_not_guessed(cell, by_point, by_comma, separator):
    text = f"x;y\n1;950\n2;{cell}".replace(";", separator)
    with pytest.raises(InputError, match=f"Line 3 has “{cell}”.*decimal"):
        FitProblem(model="y = a*x", data=text).objective()
    assert (numbers(text, ".")[1][1], numbers(text, ",")[1][1]) == (by_point, by_comma)


@pytest.mark.parametrize(
    ("text", "cause", "at"),
    [
        (" \n", "empty", " "),
        ("x,y\n", "no column of numbers", "x"),
        ("x,y\n1,5,2,5\n2,5,3,5", "Line 2 has 4 cells", "1,5"),
        ("x y z\n1 2 3\n4 6\n7 8 9", "Line 3 has 2 cells", "4 6"),
        ('x,y,note\n1,2,a\n3,4,"b\n5,6,c', "Line 3 has a quote", "3,4"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(text, cause, at):
    with pytest.raises(InputError, match=cause) as caught:
        read_table(text)
    assert (caught.value.field, caught.value.position) == ("problem.data", text.index(at))


def test_the_limit_on_rows_is_exact_and_named():
    text = "x,y\n" + "1,2\n" * limits.ROWS
    assert read_table(text).row_count == limits.ROWS
    with pytest.raises(TooLargeError, match="50,000 rows"):
        read_table(text + "1,2")


def test_a_very_wide_table_is_refused():
    with pytest.raises(TooLargeError, match="columns"):
        read_table("1," * 10_000)


def test_the_same_text_is_read_once():
    assert read_table("".join(["1,2\n", "3,4"])) is read_table("1,2\n3,4")
