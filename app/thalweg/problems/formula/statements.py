"""Finds the formula among its headings and definitions: `f(x, y) =`, `lambda x:`, `where a = 1`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.formula.functions import SPELLINGS
from thalweg.problems.formula.names import NAME
from thalweg.problems.formula.spelling import Source

ASSIGNMENT = rf"\s*(?:(?:const|let|var)\s+)?({NAME})\s*=(?![=>])"
SEPARATOR = (
    rf";|\breturn\b|(?:,|\b(?:where|with|for|and)\b)(?={ASSIGNMENT})|,(?=\s*(?:where|with|for|and){ASSIGNMENT})"
    # A line break ends a statement unless an operator carries it on.
    r"|(?<=[\w)\]}|.])[ \t\r]*\n(?=\s*[\w(\[@])"
)
ARGUMENTS = r"(?P<arguments>[\w\s,;:=.+-]*)"
HEADINGS = (
    rf"\s*function\s+(?:(?P<subject>{NAME})\s*=\s*)?\w+\s*\({ARGUMENTS}\)",
    rf"\s*def\s+\w+\s*\({ARGUMENTS}\)\s*(?:->[\w\s]+)?:",
    rf"\s*lambda\s(?P<arguments>\s*{NAME}[\w\s,=.+-]*):",
    rf"\s*@\s*\({ARGUMENTS}\)",
    rf"\s*(?:\w+\s*:\s*)?\({ARGUMENTS}\)\s*[-=]>",
    rf"\s*(?P<arguments>{NAME})\s*[-=]>",
    rf"\s*(?P<subject>{NAME})\s*[(\[](?P<arguments>\s*{NAME}[\w\s,;]*)[)\]]\s*=(?!=)",
)


@dataclass
class Statement:
    """`subject` is the name on the left of `=`, and `arguments` are the names that a heading declares."""

    body: Source
    position: int
    subject: str | None = None
    arguments: list[str] = field(default_factory=list)


def statements(source: Source) -> list[Statement]:
    found: list[Statement] = []
    waiting: Statement | None = None
    for piece in _pieces(source):
        unpacking = re.fullmatch(rf"\s*({NAME}(?:\s*,\s*{NAME})+)\s*=\s*({NAME})\s*", piece.text)
        if waiting and unpacking and waiting.arguments == [unpacking[2]]:
            waiting.arguments = re.findall(NAME, unpacking[1])
            continue
        statement, *defaults = _statement(piece)
        found += defaults
        if statement.arguments and not statement.body.text.strip() and not waiting:
            waiting = statement  # A `def` or `function` line, whose formula comes later.
        elif waiting and statement.subject in {None, waiting.subject}:
            found.append(Statement(statement.body, waiting.position, waiting.subject, waiting.arguments))
            waiting = None
        else:
            found.append(statement)
    return [*found, waiting] if waiting else found


def _pieces(source: Source) -> Iterator[Source]:
    # Blanking the arguments of `lambda` keeps their commas from being taken for separators.
    text = re.sub(r"\blambda\s[\w\s,=.+-]*:", lambda match: ":" * len(match[0]), source.text)
    # Likewise in `x, y = p`.
    text = re.sub(r"(?<=\w), *(?=\w+ *= *[^\W\d]\w* *(?:[\r\n;]))", lambda match: " " * len(match[0]), text)
    depth = start = 0
    cuts = []
    for match in re.finditer(rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|{SEPARATOR}|(?<=:)\s*\n", text):
        if match["open"] or match["close"]:
            depth += 1 if match["open"] else -1
        elif depth == 0:
            cuts.append(source.cut(start, match.start()))
            start = match.end()
    return (piece for piece in [*cuts, source.cut(start)] if piece.text.strip())


def _statement(source: Source) -> list[Statement]:
    """The statement, followed by one for each default value in its heading."""
    statement = Statement(source, source.origins[len(source.text) - len(source.text.lstrip())])
    if re.match(r"(?i)\s*maximi[sz]e\b", source.text):
        message = Text("The methods minimise. To maximise a function, put a minus sign before it.")
        raise InputError(message, position=statement.position)
    if match := re.match(r"(?i)\s*(?:minimi[sz]e\b:?|min(?:_\w+)?\s+(?=\w))", source.text):
        source = source.cut(match.end())
    if match := re.match(ASSIGNMENT, source.text):
        statement.subject, source = match[1], source.cut(match.end())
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
