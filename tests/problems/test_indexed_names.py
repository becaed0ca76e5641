import pytest

from thalweg.problems.families.family import IndexedNames


@pytest.mark.parametrize("count", [2, 9, 10, 11, 20, 99, 100, 101, 1234])
def test_the_names_count_from_zero(count):
    assert list(IndexedNames(count)) == [f"x{i}" for i in range(count)]
