import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.problems.tables import read_table, with_row_added, with_row_changed, with_row_deleted

TEXT = 'Title\r\n\r\nname;x;y\r\n"Lee;\nAnn";1,5;2\r\n\r\nBo;3;4\r\n'


def numbers(text):
    return [column.values.tolist() for column in read_table(text).columns if column.numeric]


def test_an_edit_keeps_the_rest_of_the_text():
    assert with_row_changed(TEXT, 0, {3: -0.25}) == TEXT.replace("1,5;2", "1,5;-0,25")
    assert with_row_added(TEXT, {2: 5, 3: 6.5}) == TEXT + ";5;6,5\r\n"
    assert with_row_deleted(TEXT, 0) == "Title\r\n\r\nname;x;y\r\n\r\nBo;3;4\r\n"


def test_removing_the_only_clear_decimal_comma_changes_no_other_number():
    assert numbers(with_row_deleted("x;y\n1,5;1\n1.234;2,345\n7;8", 0)) == [[1234, 7], [2.345, 8]]


@settings(max_examples=60, deadline=None)
@given(
    text=st.sampled_from(["1,2\n3,4", "x;y\n1,0;2\n3;4", "x;y\n1;2\n3;4", "a 1 2\nb 3 4\n", "|1|2|\n|3|4|"]),
    value=st.floats(allow_nan=False, allow_infinity=False) | st.integers(-9999, 9999).map(lambda n: n / 1000),
)
def test_what_is_written_is_read_back_exactly(text, value):
    x, y = (column.number for column in read_table(text).columns if column.numeric)
    assert numbers(with_row_changed(text, 0, {x: value})) == [[value, 3], [2, 4]]
    assert numbers(with_row_added(text, {x: 500, y: value})) == [[1, 3, 500], [2, 4, value]]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda: with_row_deleted("x,y\n1,2", 0), "at least one row"),
        (lambda: with_row_changed(TEXT, 2, {2: 1}), "no row 2"),
        (lambda: with_row_changed(TEXT, 0, {4: 1}), "no column 4"),
        (lambda: with_row_added(TEXT, {2: math.nan}), "finite"),
    ],
)
def test_an_impossible_edit_is_refused(edit, cause):
    with pytest.raises(InputError, match=cause):
        edit()
