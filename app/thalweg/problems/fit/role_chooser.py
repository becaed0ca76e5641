"""Where a table's columns could play a model's names in more than one way: decides by evidence, or asks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.fit.counter import counts_rows, explains, labelled_counter, numbers_groups
from thalweg.problems.fit.matching import USUAL_LETTERS, Choices, Roles, assign, columns_needed, usual_inputs
from thalweg.problems.formula.reading import Reading
from thalweg.problems.tables import Column, Table
from thalweg.problems.tables.questions import Answer, ambiguous
from thalweg.problems.tables.sizes import SHOWN_ITEMS, quoted

# The letters that stand for constants by custom.
CONSTANTS = set("abcd")
# Letters that are no word's initial.
GENERIC = set("xXyYzf")
TIME = re.compile(r"(?i)time|zeit|temps$|tiempo|时间")
UNCERTAINTY = r"(?:[dΔδσu]|(?i:err|error|unc|uncertainty|sd|sigma|delta))"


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
        self._pass_over_asides()
        self._admit_dates()
        self._pass_over_counter()
        self._heed_initials()
        self._ask_for_input()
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

    def _pass_over_asides(self) -> None:
        """Columns of settings, of uncertainties or of runs' numbers stand between those that are meant."""
        columns = self._table.columns
        errors = [column for before, column in pairwise(columns) if _is_uncertainty(column, before)]
        settings, groups = [*filter(_is_setting, self._spare)], [*filter(numbers_groups, self._spare[:1])]
        for asides in (settings, errors, groups):
            spare = [column for column in self._spare if column not in asides]
            other = self._attempt(self._choices, spare) if asides else None
            if other and self._roles and other.parameters == self._roles.parameters:
                question = Text("Is column {column} to be left out of the fit?", column=quoted(asides[0].label))
                self._settle(other, asides is settings, question)
                self._spare = spare

    def _heed_initials(self) -> None:
        """In F = k*x, the order of the columns must not make F the extension and x the force."""
        played = self._roles.played if self._roles else {}
        settled = [column for name, column in played.items() if self._is_named(name, column)]
        for name, column in played.items():
            likely = [each for each in self._with_initial(name) if each not in settled]
            is_open = likely and column not in settled
            if is_open and (other := self._attempt(self._choices | {name: likely[0].number}, self._spare)):
                self._settle(other, False, Text("Which column is {name}?", name=name))

    def _is_named(self, name: str, column: Column) -> bool:
        is_header = name.casefold() in map(str.casefold, column.names)
        return is_header or name in self._choices or column.has_times or column in self._with_initial(name)

    def _with_initial(self, name: str) -> list[Column]:
        if name == "t":
            return [column for column in self._spare if TIME.match(column.name)]
        found = [column for column in self._spare if column.name[:1].casefold() == name.casefold()]
        return [column for column in found if name not in GENERIC and not counts_rows(column)]

    def _ask_for_input(self) -> None:
        """A law such as V = I*R does not say which of its letters was measured."""
        subject = self._reading.subject or "y"
        if self._roles or usual_inputs(self._reading) or subject in GENERIC or len(subject) > 1:
            return
        spare = self._spare[1:] if len(self._spare) > 2 and counts_rows(self._spare[0]) else self._spare
        likely = self._with_initial(subject)
        choices = {subject: likely[0].number, **self._choices} if likely else self._choices
        others = [column for column in spare if column.number != choices.get(subject)]
        readings = [
            self._attempt(choices | {name: column.number}, spare)
            for name in sorted(self._reading.names, key=lambda name: not self._with_initial(name))[:SHOWN_ITEMS]
            for column in ([each for each in self._with_initial(name) if each in others] or others)[:1]
        ]
        if answers := [self._answer(roles, names_parameters=True) for roles in readings if roles]:
            raise ambiguous(Text("No column has one of the model's names. Which name was measured?"), answers)

    def _admit_dates(self) -> None:
        times = [column for column in self._table.columns if column.has_times]
        first = max(times, key=lambda column: len({*column.cells}), default=None)
        if first is None:
            return
        spare = [first, *self._spare]
        if len(self._spare) == columns_needed(self._reading) and counts_rows(self._spare[0]):
            spare.remove(self._spare[0])
        # A date that repeats, or that comes after the numbers, only says when they were taken.
        leads = all(first.number < each.number for each in spare[1:])
        is_axis = leads and 2 * len({*first.cells}) > len(first.cells)
        if first.has_clock and not (leads or self._roles):  # It may be the result, such as a runner's time.
            self._roles, is_axis = self._attempt(self._choices, [*self._spare, first]), True
        if (is_axis or not self._roles) and (other := self._attempt(self._choices, spare)):
            question = Text("Is the model's input the time in column {column}?", column=quoted(first.label))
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
            self._spare = self._spare[1:] if counter not in other.played.values() else self._spare


def _is_setting(column: Column) -> bool:
    """One value throughout, or a few with no header, as an oscilloscope lists beside its trace."""
    values = column.values[~np.isnan(column.values)]
    return (len(values) > 2 and np.ptp(values) == 0) or (
        not column.header and 2 * column.missing.sum() > len(column.cells)
    )


def _is_uncertainty(column: Column, before: Column) -> bool:
    name = re.escape(before.name)
    is_bare = re.match(r"(?i)±|\+/-|(?:err|error|unc|uncertainty|sd)\b", column.header)
    return bool(is_bare or (name and re.fullmatch(rf"{UNCERTAINTY}_?{name}|{name}_?{UNCERTAINTY}", column.name)))
