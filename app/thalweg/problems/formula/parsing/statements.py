"""Finds the formula among its headings and definitions: `f(x, y) =`, `lambda x:`, `where a = 1`."""

import re
from dataclasses import dataclass, field, replace

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.formula.functions import SPELLINGS
from thalweg.problems.formula.names import NAME, stem_and_index
from thalweg.problems.formula.parsing.source import Source

ASSIGNMENT = rf"\s*(?:(?:const|let|var)\s+)?({NAME})\s*=(?![=>])"
# R's arrow, which is not the comparison in x<-1 ? a : b.
ARROW = rf"\s*({NAME})\s*<-(?![^?]*\?)"
TARGETS = rf"[ \t]*(?:(?:const|let|var)\s+)?[(\[]?(?P<targets>{NAME}(?:\s*,\s*{NAME})+)[)\]]?\s*=(?![=>])"
SEPARATOR = (
    rf";|\breturn\b|(?:,|\b(?:where|with|for|and)\b)(?={ASSIGNMENT})|,(?=\s*(?:where|with|for|and){ASSIGNMENT})"
    # A line break ends a statement unless an operator carries it on.
    r"|(?<=[\w)\]}|.])[ \t\r]*\n(?=\s*[\w(\[@])"
)
ARGUMENTS = r"(?P<arguments>[\w\s,;:=.+\[\]-]*)"
HEADINGS = (
    rf"\s*function\b\s*(?:(?P<subject>{NAME})\s*=\s*)?\w*\s*\({ARGUMENTS}\)(?:\s*:\s*\w+)?",
    rf"\s*def\s+\w+\s*\({ARGUMENTS}\)\s*(?:->[\w\s]+)?:",
    rf"\s*lambda\s(?P<arguments>\s*{NAME}[\w\s,=.+-]*):",
    rf"\s*@\s*\({ARGUMENTS}\)",
    rf"\s*(?:\w+\s*:\s*)?\({ARGUMENTS}\)\s*[-=]>",
    rf"\s*(?P<arguments>{NAME})\s*[-=]>",
    rf"\s*(?P<subject>{NAME})\s*[(\[]\{{?(?P<arguments>\s*{NAME}[\w\s,;]*)\}}?[)\]]\s*=(?!=)",
)


@dataclass
class Statement:
    """`subject` is the name on the left of `=`, and `arguments` are the names that a heading declares.

    `line` counts the lines of a function's body, where the order of the statements matters.
    """

    body: Source
    position: int
    subject: str | None = None
    arguments: list[str] = field(default_factory=list)
    line: int | None = None


def statements(source: Source) -> list[Statement]:
    found: list[Statement] = []
    function: Statement | None = None  # A `def` or `function` line, whose formula comes later.
    for line, piece in enumerate(_pieces(source)):
        if function and (block := re.match(r"\s*(for|while|if)\b(?!\s*[(\[].*,)(?!\s*\w+\s*=[^=:]*$)", piece.text)):
            message = Text("A formula has no “{word}” blocks. To choose a value, write where(c, a, b).", word=block[1])
            raise InputError(message, position=piece.origins[block.start(1)])
        several = re.fullmatch(rf"{TARGETS}(?P<values>.*)", piece.text, re.DOTALL)
        if function and several and function.arguments == [several["values"].strip()]:
            function.arguments = re.findall(NAME, several["targets"])
            continue
        for part in _one_by_one(piece, several) if several else [piece]:
            statement, *defaults = _statement(part)
            found += defaults
            if statement.arguments and not statement.body.text.strip() and not function:
                function = statement
            elif statement.subject != statement.body.text.strip() or not function:
                found.append(replace(statement, line=line) if function else statement)
    return _with_result(found, function) if function else found


def _with_result(found: list[Statement], function: Statement) -> list[Statement]:
    """Gives the heading to the statement that is the result: the first `return`, or the last assignment."""
    body = [each for each in found if each.line is not None]
    results = [each for each in body if not each.subject]
    results += [each for each in reversed(body) if function.subject in {None, each.subject}]
    if not results:
        return [*found, function]
    results[0].position, results[0].subject = function.position, function.subject
    results[0].arguments = function.arguments
    # In x1 = x[0]; x2 = x[1], the vector needs another name, or x[1] would be x1.
    stems = {stem for each in body if each.subject for stem, index in [stem_and_index(each.subject)] if index}
    text = " ".join(f"{each.subject} {each.body.text}" for each in found)
    for place, name in enumerate(function.arguments):
        indexed = re.compile(rf"(?<![^\W\d]){re.escape(name)}(?=\[|\(\s*\d+\s*\))")
        if name in stems and indexed.search(text):
            function.arguments[place] = next(filter(lambda new: new not in text, "pqvwuθξ"), f"{name}vector")
            for each in body:
                each.body = each.body.replace(indexed, function.arguments[place])
    return found


def _one_by_one(piece: Source, several: re.Match[str]) -> list[Source]:
    """`a, b = 1, 2` as `a = 1` and `b = 2`."""
    names, values = re.findall(NAME, several["targets"]), split(piece.cut(several.start("values")), ",")
    if len(names) != len(values):
        return [piece]
    return [value.cut(0, 0).inserted(f"{name}=") + value for name, value in zip(names, values, strict=True)]


def _pieces(source: Source) -> list[Source]:
    # Blanking `lambda x, a=1:` and `x, y =` keeps their commas from being taken for separators.
    text = re.sub(r"\blambda\s[\w\s,=.+-]*:", lambda match: ":" * len(match[0]), source.text)
    text = re.sub(rf"(?m)(?:^|(?<=;)){TARGETS}", lambda match: match[0].replace(",", " "), text)
    return [piece for piece in split(source, rf"{SEPARATOR}|(?<=:)\s*\n", text) if piece.text.strip()]


def split(source: Source, separator: str, text: str | None = None) -> list[Source]:
    """Cuts at each separator outside brackets. They are looked for in `text`, if that is given."""
    depth = start = 0
    cuts = []
    for match in re.finditer(rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|{separator}", text or source.text):
        if match["open"] or match["close"]:
            depth += 1 if match["open"] else -1
        elif depth == 0:
            cuts.append(source.cut(start, match.start()))
            start = match.end()
    return [*cuts, source.cut(start)]


def _statement(source: Source) -> list[Statement]:
    """The statement, followed by one for each default value in its heading."""
    statement = Statement(source, source.start)
    if re.match(r"(?i)\s*maximi[sz]e\b", source.text):
        message = Text("The methods minimise. To maximise a function, put a minus sign before it.")
        raise InputError(message, position=statement.position)
    if match := re.match(r"(?i)\s*(?:=|minimi[sz]e\b:?|min(?:_\w+)?\s+(?=\w))", source.text):
        source = source.cut(match.end())
    if match := re.match(ASSIGNMENT, source.text) or re.match(ARROW, source.text):
        statement.subject, source = match[1], source.cut(match.end())
    elif match := re.match(rf"\s*({NAME})\s*[-+*/](?==)", source.text):
        # s += x is s = s + (x).
        statement.subject = match[1]
        source = (source.cut(0, match.end()).inserted("(") + source.cut(match.end() + 1)).inserted(")")
    defaults = []
    while heading := _heading(source.text):
        # The last heading counts, as in f(x) = f(x_1, x_2) = …. Names after a semicolon are parameters.
        statement.arguments = []
        for argument in re.finditer(rf"({NAME})[^,=]*(?:=([^,]*))?", heading["arguments"].split(";")[0]):
            name, offset = argument[1].rstrip("_"), heading.start("arguments")
            if argument[2] is None:
                statement.arguments.append(name)
            else:
                value = source.cut(offset + argument.start(2), offset + argument.end(2))
                defaults.append(Statement(value, value.origins[0], name))
        statement.subject = statement.subject or heading.groupdict().get("subject")
        source = source.cut(heading.end())
    statement.body = source
    return [statement, *defaults]


def _heading(text: str) -> re.Match[str] | None:
    match = next(filter(None, (re.match(heading, text) for heading in HEADINGS)), None)
    # sin(x) = y is an equation.
    return None if match and (match.groupdict().get("subject") or "").lower() in SPELLINGS else match
