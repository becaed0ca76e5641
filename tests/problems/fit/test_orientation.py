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
    "data", ["x,1,9,2,3\ny,2,n/a,4.5,6", "x,1,2,3,4\ny,2,4.5,6", "Trial,A,B,C,Total\nx,1,2,3,6\ny,2,4.5,6,12.5"]
)
def test_missing_values_and_totals_are_left_out_of_rows_too(data):
    assert points(data) == POINTS


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\nxs = np.array([1., 2., 3.])  # seconds\n"
        "ys = np.array([2,\n    4.5, 6], dtype=float)\nplot(xs, ys)",
        "u <- c(1, 2, 9, 3)\nv <- c(2, 4.5, NA, 6)",
        "d <- data.frame(y = c(2, 4.5, 6), x = c(1, 2, 3))",
        "df = pd.DataFrame({'x': [1, 2, 3], 'y': [2, 4.5, 6]})",
        '{"x": [1, 2, 3], "y": [2, 4.5, 6]}',
        "x = [1 2 3];\ny = [2 4.5 6];",
        "x = [1; 2; 3]\ny = [2; 4,5; 6]",
        "data = np.array([[1, 2], [2, 4.5],\n [3, 6]])",
        "[(1, 2), (2, 4.5), (3, 6)]",
    ],
)
def test_lists_from_code_are_columns(code):
    assert points(code) == POINTS


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = np.array([1, 2, 3]) * 1e-3\ny = [2, 4, 6]", "x is computed"),
        ("x = [1, 2, 3]\ny = np.log([2, 4, 6])", "y is computed"),
        ("x = np.linspace(0, 1, 3)\ny = [2, 4, 6]", "x is computed"),
        ("x = [1, 2, 3]\ny = [2, 6]", "x: 3, y: 2"),
    ],
)
def test_code_that_is_more_than_lists_is_refused(code, cause):
    with pytest.raises(InputError, match=cause):
        points(code)


def test_a_fault_says_that_its_line_is_a_column():
    with pytest.raises(InputError, match=r"lines and columns were swapped. Line 3 has “lost” in column y") as caught:
        points("x,1,2,3\ny,2,lost,6")
    assert (caught.value.field, caught.value.position) == ("problem.data", None)


def test_the_page_shows_and_edits_the_table_in_columns():
    problem = FitProblem(model=LINE, data=ROWS)
    [[check]] = CheckRequest(problem=problem).answer()
    assert [row.cells for row in check.table.preview] == [["1", "2"], ["2", "4.5"], ["3", "6"]]
    [[edited]] = PointRequest(problem=problem, row=1, place=(2.5, 5)).answer()
    assert edited.data == "x,y\n1,2\n2.5,5\n3,6\n"
