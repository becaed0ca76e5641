import sys

import pytest

from thalweg.problems.formula.parsing import parse_table


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(parse_table, "cache_from_source", lambda _: str(tmp_path / "table.pyc"))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return tmp_path / "table.lark"


def reads(letter):
    return parse_table.parser_for(f'start: "{letter}"').parse(letter).data == "start"


def test_a_stale_or_damaged_table_is_worked_out_again(file):
    assert reads("a")
    assert reads("a")
    assert reads("b")
    file.write_bytes(file.read_bytes()[:100])
    assert reads("b")


def test_a_table_that_cannot_be_kept_is_no_fault(file, capsys):
    file.parent.rmdir()
    assert reads("a")
    assert capsys.readouterr() == ("", "")


def test_no_table_is_written_where_no_bytecode_is(file, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert reads("a")
    assert not file.exists()
