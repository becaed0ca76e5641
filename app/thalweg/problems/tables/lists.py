"""Data that was copied from a program: np.array([…]), c(…), [1 2 3] or a list of pairs."""

import re

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.numbers import is_value
from thalweg.problems.tables.records import find_separator, records, write_record
from thalweg.problems.tables.sizes import FIELD, cached_by_text, check_columns, check_length, check_rows, quoted

ITEMS = r"(?P<items>[^\[\](){}]*+)"
NAMED_LIST = re.compile(
    rf"""(?<![\w.])(?P<name>[^\W\d][\w.]{{0,60}}+)["']? *+(?:=|<-|:) *+(?P<before>[-\w. */+]{{0,40}}+)"""
    rf"(?:\(\s*+\[|[\[({{]){ITEMS}(?:\](?:, *dtype *= *[\w.]+)?\s*+\)|[\])}}])(?P<after>'? *+[-+*/.]?)"
)
# What makes a list into an array, as against computing one.
WRAPPER = re.compile(r"|c|(?:\w+\.)?(?:array|asarray|tensor|Series)")
ROW = re.compile(rf"[\[(]{ITEMS}[\])]")
LIST_OF_ROWS = re.compile(r"\s*+(?:\w++ *+= *+)?(?:[\w.]++\()?\[?(?:\s*+[\[(][^\[\]()]*+[\])],?){2,}+\s*+\]?\)?\s*+")


@cached_by_text
def lists_as_table(text: str) -> str | None:
    """A column for each named list. None if the text is no such code."""
    check_length(len(text))
    if LIST_OF_ROWS.fullmatch(text):
        return "".join(" ".join(match["items"].split()) + "\n" for match in ROW.finditer(text))
    found = [*NAMED_LIST.finditer(re.sub("#.*", "", text))] if re.search(r"[\[({]", text) else []
    check_columns(len({match["name"] for match in found}))
    lines = {match["name"]: re.sub(r"[\r\n]", " ", match["items"]).strip() for match in found}
    separator = find_separator([line + "\n" for line in lines.values()])
    lists = {name: _items(line, separator) for name, line in lines.items()}
    lists = {name: items for name, items in lists.items() if len(items) > 1}
    # Ranges in the notes above a table are not its data.
    if (
        len(lists) < 2
        or not any(map(is_value, next(iter(lists.values()))))
        or len(re.findall(r"(?m)^ *[-\d]", NAMED_LIST.sub("", text))) > 1
    ):
        return None
    for match in found:
        if match["name"] in lists and (match["after"].strip("' ") or not WRAPPER.fullmatch(match["before"].strip())):
            message = Text("The list {name} is computed, and code is not run. Paste its numbers.", name=match["name"])
            raise InputError(message, FIELD, 0)
    if len(lengths := {len(items): name for name, items in lists.items()}) > 1:
        counts = ", ".join(f"{quoted(name)}: {length}" for length, name in lengths.items())
        raise InputError(Text("The lists differ in length ({counts}).", counts=counts), FIELD, 0)
    check_rows(max(lengths))
    return "".join(write_record(cells, separator) + "\n" for cells in [[*lists], *zip(*lists.values(), strict=True)])


def _items(line: str, separator: str) -> list[str]:
    return [cell.strip("'") for row in records([line.rstrip(", ")], separator) for cell in row.cells]
