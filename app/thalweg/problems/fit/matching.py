"""Decides which of a model's names are columns, and which columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from thalweg.core.errors import InputError, nearest
from thalweg.core.text import Text
from thalweg.problems.formula.names import stem_and_index
from thalweg.problems.formula.reading import Reading
from thalweg.problems.tables import Column, Table
from thalweg.problems.tables.sizes import quoted

# For a name in the model: a column's header or number, or None to make the name a parameter.
Choices: TypeAlias = Mapping[str, int | str | None]

# Other single letters match only in their own case, or columns A and B would take a and b from y = ax + b.
USUAL_LETTERS = set("xyt")


class Roles(NamedTuple):
    """`subject` is the name that the observed column plays."""

    inputs: dict[str, Column]
    subject: str
    observed: Column
    parameters: tuple[str, ...]

    @property
    def played(self) -> dict[str, Column]:
        return {**self.inputs, self.subject: self.observed}

    def described(self) -> str:
        return ", ".join(f"{name} = {title(column)}" for name, column in self.played.items())


def title(column: Column) -> str:
    return f"“{quoted(column.header)}”" if column.header else f"#{column.number}"


def known_names(model: str, table: Table, choices: Choices) -> tuple[str, ...]:
    """The names that must not be read as products, in the spellings that the model uses."""
    model = unicodedata.normalize("NFKC", model)
    known = {name for name in choices if name.isidentifier()}
    for name in (name for column in table.columns for name in column.names):
        known.update(re.findall(re.escape(name), model, re.IGNORECASE if len(name) > 1 else re.NOFLAG))
    # A column of errors is often called e, but e^x is still the exponential.
    if "e" not in choices and re.search(r"e\s*(?:\^|\*\*)", model):
        known.discard("e")
    return tuple(sorted(known))


def assign(reading: Reading, table: Table, choices: Choices, spare: Sequence[Column], wants_classes: bool) -> Roles:
    """`spare` holds the columns, in order, for names that match no header."""
    names = [name for name in reading.names if name not in reading.defaults]
    subject = reading.subject if reading.subject and reading.subject not in names else "z" if "y" in names else "y"
    matcher = _Matcher(table, [*names, subject], spare)
    matcher.take_choices(choices)
    matcher.match_headers()
    if subject not in matcher.taken and "y" not in names:
        matcher.match_header(subject, "y")
    if not any(name in matcher.taken for name in names):
        matcher.match_headers(any_case=not usual_inputs(reading))
    has_input = any(name in matcher.taken for name in names)
    for name in usual_inputs(reading):
        if name in matcher.open and (not has_input or (name in "xX" and matcher.can_spare(subject))):
            matcher.take(name, matcher.free(name)[0])

    inputs = {name: matcher.taken[name] for name in names if name in matcher.taken}
    parameters = tuple(name for name in names if name not in inputs)
    if not parameters:
        message = Text("The model has no parameter to fit: each name in it is a column. Try y = a*x + b.")
        raise InputError(message, "problem.model", reading.tree.position)
    if not inputs and len(names) > 1:
        message = Text(
            "The model uses no column. Call its input x, or by a column's header. The columns are: {columns}.",
            columns=_listed(table),
        )
        raise InputError(message, "problem.model", reading.tree.position)
    observed = matcher.taken.get(subject)
    if observed is None:
        free = (wants_classes and matcher.two_classes()) or matcher.free(subject)
        observed = _observed(subject, free, [*inputs.values()], table)
    return Roles(inputs, subject, observed, parameters)


def columns_needed(reading: Reading) -> int:
    """How many columns the model takes where no header has any of its names."""
    return 1 + max(len(usual_inputs(reading)), 1)


def usual_inputs(reading: Reading) -> list[str]:
    """The names that are data by custom, and so take a column even where no header has their name."""
    names = [name for name in reading.names if name not in reading.defaults]
    indexed = [name for name in names if stem_and_index(name)[0] in ("x", "X") and stem_and_index(name)[1].isdigit()]
    # Beside a plain x or t, x0 is a centre.
    for group in (["x", "y"], ["X"], ["t"], indexed, reading.declared[:1]):
        if group and group[0] in names:
            return [name for name in group if name in names]
    return []


def _observed(subject: str, free: Sequence[Column], inputs: Sequence[Column], table: Table) -> Column:
    """The first numeric column to the right of the inputs, or else the last one that is left."""
    is_word = len(stem_and_index(subject)[0]) > 1
    if is_word and len(free) > 1 and table.has_header:
        message = Text(
            "There is no column “{name}”. Did you mean {guess}?",
            name=subject,
            guess=nearest(subject, [column.name or column.label for column in free]),
        )
        raise InputError(message, "problem.model", 0)
    # With no input, as in y = a, y is still the second column.
    rightmost = max((column.number for column in inputs), default=free[0].number)
    return next((column for column in free if column.number > rightmost), free[-1])


def _has_two_classes(column: Column) -> bool:
    labels = np.unique(column.values[~np.isnan(column.values)]).tolist()
    return len(labels) == 2 or labels in ([-1], [0], [1])


def _listed(table: Table) -> str:
    return ", ".join(column.name or column.label for column in table.columns if column.numeric or column.has_times)


def _key(name: str, any_case: bool) -> tuple[str, ...]:
    return tuple(part.casefold() if any_case else part for part in stem_and_index(name))


class _Matcher:
    """`open` holds the names that may still take a column. The last of `names` is the subject."""

    def __init__(self, table: Table, names: Sequence[str], spare: Sequence[Column]) -> None:
        self._table, self._names, self._candidates = table, names, spare
        self.open = list(names)
        self.taken: dict[str, Column] = {}

    def take(self, name: str, column: Column | None) -> None:
        if name in self.open:
            self.open.remove(name)
        if column is not None:
            self.taken[name] = column

    def _unused(self) -> list[Column]:
        return [column for column in self._table.columns if column not in self.taken.values()]

    def _spare(self) -> list[Column]:
        return [column for column in self._candidates if column not in self.taken.values()]

    def two_classes(self) -> list[Column]:
        """The columns that are left and have two different values: those of numbers or, if none, those of words."""
        numbers = [each for each in self._spare() if _has_two_classes(each)]
        return numbers or [each for each in self._unused() if len(each.classes) == 2]

    def can_spare(self, subject: str) -> bool:
        return len(self._spare()) > (subject not in self.taken)

    def free(self, name: str) -> list[Column]:
        """The numeric columns that are left for `name`."""
        if free := self._spare():
            return free
        message = Text(
            "No column of numbers is left for {name}. The table has only: {columns}.",
            name=name,
            columns=_listed(self._table),
        )
        raise InputError(message, "problem.data")

    def take_choices(self, choices: Choices) -> None:
        """A choice for a name that the model lacks is passed over, so that the model can be retyped freely."""
        spellings = {stem_and_index(name): name for name in self._names}
        for key, choice in choices.items():
            if name := spellings.get(stem_and_index(key)):
                self.take(name, None if choice is None else self._chosen(choice))

    def _chosen(self, choice: int | str) -> Column:
        columns = self._table.columns
        found = [column for column in columns if choice in (column.number, column.header)]
        found = found or [
            column for column in columns if str(choice).casefold() in (column.name.casefold(), column.label)
        ]
        if not found or choice == "":
            message = Text(
                "There is no column “{name}”. There are {columns}.", name=choice, columns=_listed(self._table)
            )
            raise InputError(message, "problem.columns")
        return self._only(str(choice), found)

    def match_headers(self, any_case: bool = False) -> None:
        for name in list(self.open):
            self._match(name, name, any_case=False)
        for name in list(self.open):
            if any_case or self._is_surely_column(name):
                self._match(name, name, any_case=True)

    def match_header(self, name: str, header: str) -> None:
        self._match(name, header, any_case=True)

    def _is_surely_column(self, name: str) -> bool:
        stem = stem_and_index(name)[0]
        return name == self._names[-1] or len(stem) > 1 or not stem.isascii() or stem.lower() in USUAL_LETTERS

    def _match(self, name: str, header: str, any_case: bool) -> None:
        key = _key(header, any_case)
        found = [column for column in self._unused() if any(_key(each, any_case) == key for each in column.names)]
        found = [column for column in found if column.numeric or self._is_surely_column(name)]
        if found:
            self.take(name, self._only(header, [column for column in found if column.header == header] or found))

    def _only(self, name: str, found: Sequence[Column]) -> Column:
        if len(found) > 1:
            message = Text(
                "Columns {first} and {second} are both called {name}. Rename one, or choose by number in “columns”.",
                first=found[0].number,
                second=found[1].number,
                name=name,
            )
            raise InputError(message, "problem.data")
        return found[0]
