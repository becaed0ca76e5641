"""Where a table's columns could play a model's names in more than one way: decides by evidence, or asks."""

from collections.abc import Sequence
from contextlib import suppress

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit.counter import counts_rows, explains, labelled_counter
from thalweg.problems.fit.matching import USUAL_LETTERS, Choices, Roles, assign, columns_needed, usual_inputs
from thalweg.problems.formula.reading import Reading
from thalweg.problems.tables import Column, Table
from thalweg.problems.tables.questions import Answer, ambiguous
from thalweg.problems.tables.sizes import quoted

# The letters that stand for constants by custom.
CONSTANTS = set("abcd")


class RoleChooser:
    """`literal` takes every header at its word and the columns of bare numbers in order, if that works."""

    def __init__(self, reading: Reading, table: Table, choices: Choices, wants_classes: bool) -> None:
        self._reading, self._table, self._given, self._wants_classes = reading, table, choices, wants_classes
        self._choices = dict(choices)
        counter = labelled_counter(table, columns_needed(reading))
        self._spare = [column for column in table.columns if column.numeric and column is not counter]
        self._roles = self._attempt(self._choices, self._spare)
        self.literal = self._attempt(self._choices, [column for column in self._spare if not column.unit])

    def roles(self) -> Roles:
        """Raises `AmbiguousError`, or another `InputError` where no reading works."""
        self._free_constants()
        self._admit_dates()
        self._pass_over_counter()
        return self._roles or assign(self._reading, self._table, self._choices, self._spare, self._wants_classes)

    def pinned(self, roles: Roles) -> dict[str, int | str | None]:
        """A value for `columns` that gives these roles. It goes by header, which also suits a table in rows."""
        headers = [column.header for column in self._table.columns]
        played = {
            name: column.header if column.header and headers.count(column.header) == 1 else column.number
            for name, column in roles.played.items()
        }
        inputs = usual_inputs(self._reading)
        names = {name.casefold() for column in self._table.columns for name in column.names}
        freed = [name for name in roles.parameters if name in inputs or name.casefold() in names]
        return {**self._given, **played, **dict.fromkeys(freed)}

    def _attempt(self, choices: Choices, spare: Sequence[Column]) -> Roles | None:
        with suppress(InputError):
            return assign(self._reading, self._table, choices, spare, self._wants_classes)
        return None

    def _settle(self, other: Roles, is_sure: bool, question: Text) -> None:
        if self._roles and other != self._roles and not is_sure:
            answers = [
                self._answer(roles, other.parameters != self._roles.parameters) for roles in (other, self._roles)
            ]
            raise ambiguous(question, answers, self._answer(self.literal) if self.literal else None)
        self._roles = other

    def _answer(self, roles: Roles, names_parameters: bool = False) -> Answer:
        label = roles.described()
        if names_parameters:
            label = Text("{roles}, to find {parameters}", roles=label, parameters=", ".join(roles.parameters))
        return Answer(label, {"columns": self.pinned(roles)})

    def _free_constants(self) -> None:
        """A column of accelerations called a must not take the slope from y = a*x + b."""
        inputs, roles = usual_inputs(self._reading), self._roles
        headers = {column.name for column in self._table.columns if column.numeric}
        is_named = roles and all(
            name in headers or name.swapcase() in headers or name in self._given for name in inputs
        )
        names = [
            name
            for name in self._reading.names
            if name in headers and len(name) == 1 and name not in self._given and name not in inputs
            if name in CONSTANTS or not (is_named or name.lower() in USUAL_LETTERS)
        ]
        choices = self._choices | dict.fromkeys(names)
        if inputs and names and (other := self._attempt(choices, self._spare)):
            is_sure = (other.observed.name in names or {*names} <= CONSTANTS) and bool(
                roles and inputs[0] in roles.parameters
            )
            self._settle(other, is_sure, Text("Is {name} a parameter, or the column of that name?", name=names[0]))
            self._choices = choices

    def _admit_dates(self) -> None:
        first = next((column for column in self._table.columns if column.has_dates), None)
        if first is None:
            return
        spare = [first, *self._spare]
        if len(self._spare) == columns_needed(self._reading) and counts_rows(self._spare[0]):
            spare.remove(self._spare[0])
        # A date that repeats, or that comes after the numbers, only says when they were taken.
        is_axis = len(set(first.cells)) == len(first.cells) and all(first.number < each.number for each in spare[1:])
        if (is_axis or not self._roles) and (other := self._attempt(self._choices, spare)):
            question = Text("Is the model's input the date in column {column}?", column=quoted(first.label))
            self._settle(other, len(spare) == len(self._spare), question)
            self._spare = spare

    def _pass_over_counter(self) -> None:
        roles = self._roles
        if not (roles and self._spare and counts_rows(counter := self._spare[0]) and counter in roles.inputs.values()):
            return
        other = self._attempt(self._choices, self._spare[1:])
        if other and other.parameters == roles.parameters:
            first = next(iter(other.inputs.values()))
            is_sure = bool(counter.header) and first.number < other.observed.number
            question = Text("Does column {column} only number the rows?", column=quoted(counter.label))
            self._settle(other, is_sure and not explains(counter, first, other.observed), question)
