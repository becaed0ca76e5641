"""From typed text to a tree with its names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.problems.autodiff.walk import walk
from thalweg.problems.formula.names import natural_order, stem_and_index
from thalweg.problems.formula.parsing.grammar import parse
from thalweg.problems.formula.parsing.letter_e import settle_e
from thalweg.problems.formula.parsing.source import Source
from thalweg.problems.formula.parsing.spelling import respell
from thalweg.problems.formula.parsing.statements import Statement, statements
from thalweg.problems.formula.parsing.unsupported import check_supported
from thalweg.problems.formula.parsing.words import Vocabulary
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.tree import Node, beneath, node_of

CONDITIONS = {"<", "<=", ">", ">=", "==", "!=", "and", "or"}


@dataclass(frozen=True, eq=False)
class Reading:
    """What a text says, before any of its names are chosen as coordinates."""

    tree: Node
    program: Program
    # The inputs of the program in natural order, each with the position where it is first used.
    names: Mapping[str, int]
    # The y of `y = …`, the u and v of `f(u, v) = …`, and the a of `where a = 2`.
    subject: str | None
    declared: tuple[str, ...]
    defaults: Mapping[str, float]
    # The u of `where u = x + y`.
    definitions: Mapping[str, Node]


@contextmanager
def errors_in(field: str) -> Iterator[None]:
    """Names the field that the errors raised inside belong to."""
    try:
        yield
    except InputError as error:
        error.field = field
        raise


def check_length(text: str) -> None:
    if len(text) > limits.FORMULA_CHARACTERS:
        message = Text("A formula can have at most {limit} characters.", limit=f"{limits.FORMULA_CHARACTERS:,}")
        raise TooLargeError(message, position=limits.FORMULA_CHARACTERS)


def read(text: str, known: Collection[str] = (), *, is_model: bool = False) -> Reading:
    """Reads a formula. The `known` names, such as a table's columns, are never split into factors."""
    check_length(text)
    source = respell(Source.typed(text))
    check_supported(source)
    if is_model:
        source = _without_row_index(source, known)
    if not (found := statements(source)):
        raise InputError(Text("The formula is empty. Try x^2 + 10y^2."), position=0)
    declared = [name for statement in found for name in statement.arguments]
    assigned = [s.subject for s in found if s.subject and not s.arguments] if len(found) > 1 else []
    vocabulary = Vocabulary(source.text, [*filter(None, known), *assigned], declared, is_model)
    trees = [parse(statement.body, vocabulary) for statement in found]
    subjects = [statement.subject and vocabulary.spelling(statement.subject) for statement in found]

    _number_versions(found, subjects, trees, {*map(vocabulary.spelling, declared)})
    main = _main(found, subjects, trees)
    tree, subject = trees.pop(main), subjects.pop(main)
    definitions: dict[str, Node] = {}
    for name, definition in zip(subjects, trees, strict=True):
        if name in definitions or name in declared:
            raise InputError(Text("{name} is defined twice.", name=name), position=definition.position)
        definitions[str(name)] = definition
    defaults = _substitute(tree, definitions) if definitions else {}
    settle_e(tree, text, is_model)

    names = {node.text: node.position for node in reversed(walk(tree)) if node.op == "name"}
    if subject in names and not found[main].arguments:
        message = Text("This is an equation, not a function: {name} is on both sides.", name=subject)
        raise InputError(message, position=names[subject])
    if beneath(tree, "group").op in CONDITIONS:
        message = Text("This is an equation or an inequality, not a function. A constraint follows “subject to”.")
        raise InputError(message, position=tree.position)
    check_lost_powers(names, [*known, *declared, *assigned])
    names = {name: names[name] for name in sorted(names, key=natural_order)}
    bodies = {name: body for name, body in definitions.items() if name not in defaults}
    return Reading(tree, Program(tree), names, subject, tuple(map(vocabulary.spelling, declared)), defaults, bodies)


def _without_row_index(source: Source, known: Collection[str]) -> Source:
    """The index in a book's y_i = a x_i + b, and in Desmos's y_1 ~ a x_1 + b, is no part of the names."""
    subject = re.match(r"\s*[yY]_([i1])\s*=", source.text)
    indices = {*re.findall(r"[xXyY]_?(\d+|(?<=_)\w+)", source.text)}
    if not subject or indices != {subject[1]} or any(stem_and_index(name)[1] == subject[1] for name in known):
        return source
    return source.rewritten([(rf"(?<=[xXyY])_{subject[1]}", " ")])


def _number_versions(found: list[Statement], subjects: list[str | None], trees: list[Node], given: set[str]) -> None:
    """A function's body may assign to a name again. Each value gets a name of its own: s_(1), s_(2) and so on."""
    rebound = given | {name for name, count in Counter(subjects).items() if name and count > 1}
    versions: Counter[str] = Counter()
    # The assignments of one line, as in x, y = y, x, all see the values from before it.
    for _, line in groupby((i for i, s in enumerate(found) if s.line is not None), lambda i: found[i].line):
        places = list(line)
        for node in walk(*(trees[i] for i in places)):
            if node.op == "name" and node.text in versions:
                node.text = f"{node.text}_({versions[node.text]})"
        for i in places:
            if (name := subjects[i]) in rebound and not found[i].arguments:
                versions[name] += 1
                # In brackets, so that the 0 of s = 0; s += x gets no slider.
                subjects[i], trees[i] = f"{name}_({versions[name]})", node_of("group", trees[i])


def _main(found: list[Statement], subjects: list[str | None], trees: list[Node]) -> int:
    """Which statement is the function. The others must be definitions."""
    if len(found) == 1:
        return 0
    used = {node.text for node in walk(*trees) if node.op == "name"}
    unused = [i for i, tree in enumerate(trees) if subjects[i] not in used and _number(tree) is None]
    candidates = [i for i, s in enumerate(found) if s.arguments or not s.subject] or unused or [len(found) - 1]
    if len(candidates) > 1:
        message = Text("A second formula starts here. Join the two with an operator, or remove one.")
        raise InputError(message, position=found[candidates[1]].position)
    return candidates[0]


def _number(tree: Node) -> float | None:
    digits = tree.args[0] if tree.op == "negate" else tree
    if digits.op != "number":
        return None
    return float(Program(tree).evaluate({}))


def _substitute(tree: Node, definitions: Mapping[str, Node]) -> dict[str, float]:
    """Hangs each definition under the uses of its name. Plain numbers become defaults, and keep a slider."""
    defaults = {name: value for name, body in definitions.items() if (value := _number(body)) is not None}
    waiting = {name: body for name, body in definitions.items() if name not in defaults}
    uses = {
        body: [node for node in walk(body) if node.op == "name" and node.text in waiting]
        for body in [tree, *waiting.values()]
    }
    while waiting:
        ready = [name for name, body in waiting.items() if not any(use.text in waiting for use in uses[body])]
        if not ready:
            name, body = waiting.popitem()
            raise InputError(Text("The definition of {name} goes in a circle.", name=name), position=body.position)
        for name in ready:
            del waiting[name]
    for nodes in uses.values():
        for node in nodes:
            node.op, node.args = "defined", (definitions[node.text],)
    return defaults


def check_lost_powers(names: Mapping[str, int], given: Collection[str]) -> None:
    """Copying x² from a PDF gives x2, which is only a name if there is an x0 or an x1 as well."""
    parts = set(map(stem_and_index, names))
    for name, position in reversed(list(names.items())):
        stem, index = stem_and_index(name)
        if re.fullmatch("[xyXYe][2-9]", name) and name not in given and not parts & {(stem, "0"), (stem, "1")}:
            message = Text("Write {stem}^{index} for a power, or {stem}_{index} for a name.", stem=stem, index=index)
            raise InputError(message, position=position)
