"""Numbers as programs print them: NumPy and PyTorch arrays, MATLAB's output, lists and logs. They become a table."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import zip_longest

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.tables.questions import AmbiguousError
from thalweg.problems.tables.reading import read_table
from thalweg.problems.tables.sizes import cached_by_text, check_length, check_rows
from thalweg.problems.tables.table import Hints, Table

NUMBER = re.compile(r"(?i)(?<![\w.])[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d{1,3})?|nan|inf)(?!\w)")
WORD = re.compile(r"(?<![\w.])[^\W\d]\w*+")
# An array's type, an index as in x[0], and a console's prompts.
NOISE = re.compile(
    r"(?:, *+)?\b(?:dtype|grad_fn|requires_grad|device)=[^,)\n]*+"
    r"|(?<=\w)(?:\[\d++\]|\(\d++\)(?= *=))|\b(?:In |Out)\[\d++\]:|>>>?"
)
SCALAR = re.compile(r"\b(?:(?:np|numpy|torch)\.)?(?:float\d*|int\d*|tensor)\(([-+.\w]++)\)")
WRAPPER = re.compile(r"\b(?:(?:np|numpy|torch|jnp)\.)?(?:(?:as)?array|Array|tensor|matrix|c)(?=\()")
FRACTION = re.compile(r"(?<![\w./])(\d{1,15}(?:\.\d{0,15})?)/([1-9]\d{0,15}(?:\.\d{0,15})?)(?![\w./])")
ELLIPSIS = re.compile(r"(?m)^ *+\.\.[ .,]*+$|[\d.\]],? ++\.\.\.,? ++[-\d\[]")
LIST = re.compile(r"[\[({]([^\[\](){}]++)[\])}]")
MATLAB_NAME = re.compile(r"(?m)^(\w++) *+= *+$")
MATLAB_SCALE = re.compile(r"(?m)^ *+1\.0++e([-+]\d{1,3}) \*$")
MATLAB_COLUMNS = re.compile(r"(?m)^ *+Columns? \d.*$")

Rows = list[list[str]]


@cached_by_text
def read_printout(text: str) -> tuple[Table, tuple[Text, ...]]:
    """The table, and a note on whatever was left out of it. Raises `InputError`."""
    check_length(len(text))
    text = "\n".join(line.rstrip() for line in text.removeprefix("\ufeff").replace("−", "-").splitlines())
    check_rows(text.count("\n") // 10)
    if ELLIPSIS.search(text):
        raise InputError(Text("“...” stands for numbers that were not printed. Print them all, or save them as CSV."))
    text = WRAPPER.sub("", SCALAR.sub(r"\1", NOISE.sub("", text)))
    text = FRACTION.sub(lambda parts: repr(float(parts[1]) / float(parts[2])), text)
    if MATLAB_NAME.search(text) or MATLAB_SCALE.search(text) or MATLAB_COLUMNS.search(text):
        text = _matlab_as_lists(text)
    elif ";" in text and "\n" not in text.strip() and not LIST.search(text):
        text = f"[{text}]"
    rows, notes = _listed(text) or _logged(text) or (None, [])
    if rows is not None:
        if odd := next((place for place, row in enumerate(rows) if len(row) != len(rows[0])), 0):
            message = Text(
                "Some rows have {count} numbers, and some {other}.", count=len(rows[0]), other=len(rows[odd])
            )
            raise InputError(message)
        text = "\n".join("|".join(row) + "|" for row in rows)
    hints = Hints(decimal=None if "," in text else ".", totals=False)
    try:
        table = read_table(text, hints)
    except AmbiguousError:
        table = read_table(text, hints._replace(header=0))
    if lost := [each.line for each in table.skipped if NUMBER.search(each.text)]:
        notes.append(
            Text("Lines with numbers were left out: {count}, from line {line}.", count=len(lost), line=lost[0])
        )
    return table, tuple(notes)


def _rows_in(text: str) -> Rows:
    return [row for line in re.split(r"[;\n]", text) if (row := NUMBER.findall(line))]


def _matlab_as_lists(text: str) -> str:
    """MATLAB puts a name on a line of its own, prints a common factor once, and cuts a wide matrix into blocks."""
    parts = ["", *MATLAB_NAME.split(text)]
    lists = []
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if LIST.search(body):
            return text
        scale = MATLAB_SCALE.search(body)
        blocks = map(_rows_in, MATLAB_COLUMNS.split(MATLAB_SCALE.sub("", body)))
        rows = [[cell for piece in pieces for cell in piece] for pieces in zip_longest(*blocks, fillvalue=[])]
        if scale:
            rows = [[str(Decimal(cell).scaleb(int(scale[1]))) for cell in row] for row in rows]
        lists.append(f"{name} = [{';'.join(map(' '.join, rows))}]")
    return "\n".join(lists)


def _listed(text: str) -> tuple[Rows, list[Text]] | None:
    """A row for each bracketed list. Where lists go by several names, as x and g in a log, one name is taken."""
    by_name: dict[tuple[str, int], list[str]] = defaultdict(list)
    name, line_name, place, end, has_lines = "", "", 0, 0, "\n" in text.strip()
    for found in LIST.finditer(text):
        if not NUMBER.search(found[1]) or NUMBER.sub("", found[1]).strip(" \t\n,;"):
            continue
        _, new_line, before = text[end : found.start()].rpartition("\n")
        words = [word.rstrip("0123456789_") for word in WORD.findall(before)]
        if new_line or not end:
            name = line_name = words[-1] if words else line_name
            place = 0
        elif words:
            name, place = words[-1], 0
        else:
            place += has_lines and "," not in before
        by_name[name, place].append(found[1])
        end = found.end()
    sizes = {key: sum(len(NUMBER.findall(each)) for each in lists) for key, lists in by_name.items()}
    # A pair in a title, such as the start, is not the table below it.
    if not sizes or (sum(map(len, by_name.values())) < 3 and 2 * sum(sizes.values()) < len(NUMBER.findall(text))):
        return None
    if len(sizes) > 1 and len({*sizes.values()}) == 1 and all(len(lists) == 1 for lists in by_name.values()):
        columns = [[name, *NUMBER.findall(lists[0])] for (name, _), lists in by_name.items()]
        return [[*row] for row in zip(*columns, strict=True)], []
    key = max(sizes, key=sizes.__getitem__)
    lists, notes = by_name[key], []
    if len(sizes) > 1:
        notes.append(Text("Only the lists like [{first}] were read.", first=" ".join(NUMBER.findall(lists[0])[:4])))
    # Line ends in one list part the rows of a MATLAB matrix, or only wrap a long vector.
    if len(lists) == 1 and (";" in lists[0] or len({*map(len, _rows_in(lists[0]))}) == 1):
        return _rows_in(lists[0]), notes
    return [NUMBER.findall(each) for each in lists], notes


def _logged(text: str) -> tuple[Rows, list[Text]] | None:
    """Lines such as “step 3: x = 1.2, y = 0.5”, which differ only in their numbers. The words become the header."""
    lines = [line for line in text.splitlines() if NUMBER.search(line)]
    shapes = ["".join(NUMBER.sub("\0", line).split()) for line in lines]
    usual, count = next(iter(Counter(shapes).most_common(1)), ("", 0))
    if 2 * count <= len(lines) or not re.search("[=:]", usual):
        return None
    kept = [line for line, shape in zip(lines, shapes, strict=True) if shape == usual]
    header = [" ".join(WORD.findall(before)[-1:]) for before in NUMBER.split(kept[0])[:-1]]
    notes = [Text("Lines unlike the others were left out: {count}.", count=len(lines) - count)] * (count < len(lines))
    return [*[header] * all(header), *map(NUMBER.findall, kept)], notes
