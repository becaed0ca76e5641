import pytest

from thalweg.core.errors import InputError
from thalweg.editing.data_edit import PointRequest
from thalweg.editing.table_check import CheckRequest
from thalweg.problems.fit import FitProblem

LINE = "y = a*x+b"
ROWS = "x,1,2,3\ny,2,4.5,6"
POINTS = [[1, 2, 3], [2, 4.5, 6]]
SEPARATORS = [",", ", ", ";", "\t", " ", " | "]


def points(data, model=LINE, **fields):
    f = FitProblem(model=model, data=data, **fields).objective()
    return [column.tolist() for column in (*f.inputs.values(), f.observed)]


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize(
    ("model", "data"),
    [
        (LINE, ROWS),
        (LINE, "Y,2,4.5,6\r\nX,1,2,3\r\n"),
        (LINE, "Results\n\nx (s),1,2,3\ny (m),2,4.5,6"),
        (LINE, "Trial,A,B,C\nx,1,2,3\ny,2,4.5,6"),
        (LINE, "Point,7,8,9\nx,1,2,3\ny,2,4.5,6"),
        (LINE, "x,1,2,3\nheight,2,4.5,6"),
        (LINE, "x: 1,2,3\ny: 2,4.5,6"),
        (LINE, "x = [1,2,3]\ny = [2,4.5,6]"),
        ("height = a*age+b", "Age,1,2,3\nHeight,2,4.5,6"),
        ("I = V/R", "V,1,2,3\nI,2,4.5,6"),
    ],
)
def test_rows_whose_labels_name_the_variables_are_read_across(model, data, separator):
    assert points(data.replace(",", separator), model) == POINTS


@pytest.mark.parametrize(
    "data",
    ["x;1;2;3\ny;2;4,5;6", "| x | 1 | 2 | 3 |\n|---|---|---|---|\n| y | 2 | 4.5 | 6 |", ",x,1,2,3,\n,y,2,4.5,6,"],
)
def test_rows_take_the_forms_that_columns_do(data):
    assert points(data) == POINTS


@pytest.mark.parametrize("count", [2, 1000])
def test_a_row_holds_few_points_or_more_than_a_table_has_columns(count):
    x, y = list(range(count)), list(range(5, count + 5))
    assert points(f"x = {x}\ny = {y}") == [x, y]


def test_a_choice_by_label_is_of_a_row_and_one_by_number_is_of_a_column():
    assert points("dose,1,2,3\neffect,2,4.5,6", columns={"x": "effect", "y": "dose"}) == POINTS[::-1]
    assert points(ROWS, columns={"x": 2, "y": 3}) == [[1, 2], [2, 4.5]]


def test_a_title_is_not_taken_for_a_row():
    assert points('Note: "as measured\nx,y\n1,2\n2,4.5\n3,6') == POINTS


def test_points_that_are_labelled_by_letters_stay_points():
    data = "\n".join(f"{letter},{index},{2 * index}" for index, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    assert points(data) == [list(range(26)), list(range(0, 52, 2))]


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("data", ["1,2,3,4\n2,4.1,5.9,8", "Ann,1,2,3\nBo,2,4.1,5.9", "a,1,2,3\nb,2,4.1,5.9"])
def test_a_wide_table_with_no_telling_name_is_not_guessed_at(data, separator):
    with pytest.raises(InputError, match=r"a row for each variable.*start each row with its name"):
        points(data.replace(",", separator))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("x,1,2,3\ny,2,n/a,6", "Line 3 has “n/a” in column y"),
        ("x,1,2,3\ny,2,4", "Line 4 has no value in column y"),
        ("Trial,A,B,Total\nx,1,2,3\ny,2,4,6", "Line 4 .“Total”"),
    ],
)
def test_a_fault_says_that_its_line_is_a_column(data, cause):
    with pytest.raises(InputError, match=f"lines and columns were swapped. {cause}") as caught:
        points(data)
    assert (caught.value.field, caught.value.position) == ("problem.data", None)


def test_the_page_shows_and_edits_the_table_in_columns():
    problem = FitProblem(model=LINE, data=ROWS)
    [[check]] = CheckRequest(problem=problem).answer()
    assert [row.cells for row in check.table.preview] == [["1", "2"], ["2", "4.5"], ["3", "6"]]
    [[edited]] = PointRequest(problem=problem, row=1, place=(2.5, 5)).answer()
    assert edited.data == "x,y\n1,2\n2.5,5\n3,6\n"
