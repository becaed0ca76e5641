"""Dials: single settings that a lesson puts under its text, or an embed under its panels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from thalweg.core.errors import InputError, nearest
from thalweg.core.text import Text
from thalweg.core.validation import Model, shortened, validate
from thalweg.methods.base.method import Method
from thalweg.problems.problem import Problem

Owner = Literal["method", "parameter", "problem", "regulariser"]
SPELLING = re.compile(r"(?:(?P<run>[0-9]{1,3})\.)?(?P<name>[^:]+)(?::(?P<low>[^:]+):(?P<high>[^:]+))?")


class Dial(Model):
    """An option of one run, a parameter, a family's setting, or the regulariser's weight."""

    name: str
    run: int = Field(0, ge=0)
    range: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise InputError(Text("A range is two numbers in rising order."), "range")
        return self


@dataclass(frozen=True)
class PageDial:
    """A dial, with the part of the scene that it turns."""

    owner: Owner
    name: str
    run: int
    range: tuple[float, float] | None


def _settings(problem: Problem, methods: Sequence[Method]) -> Iterator[tuple[Owner, str, int | None]]:
    """All that a dial can turn, with the run that it belongs to. Of two with one name, the earlier is meant."""
    if problem.kind == "formula":
        yield from (("parameter", name, None) for name in problem.parameter_values())
    if problem.kind == "family":
        yield from (("problem", name, None) for name in type(problem).model_fields if name != "kind")
    if getattr(problem, "regulariser", None):
        yield "regulariser", "regulariser", None
    for run, method in enumerate(methods):
        others = ("method", *method.run_options())
        yield from (("method", name, run) for name in type(method).model_fields if name not in others)


def page_dial(dial: Dial, problem: Problem, methods: Sequence[Method]) -> PageDial:
    for owner, name, run in _settings(problem, methods):
        if name == dial.name and run in (None, dial.run):
            return PageDial(owner, name, dial.run, dial.range)
    message = Text("Neither the problem nor run {run} has a setting “{name}”.", run=dial.run, name=dial.name)
    raise InputError(message, "dials")


def read_dial(text: str, problem: Problem, methods: Sequence[Method]) -> PageDial:
    """A dial of the view: `rate`, or `1.rate` for that of run 1, or `rate:0.01:0.2` with its range."""
    try:
        if not (parts := SPELLING.fullmatch(text.strip())):
            raise InputError(
                Text("Write a dial as rate, 1.rate or rate:0.01:0.2, and not “{text}”.", text=shortened(text))
            )
        dial = validate(Dial, {"name": parts["name"], "range": parts["low"] and (parts["low"], parts["high"])})
    except InputError as error:
        error.field = "view.dials"
        raise
    settings = [each for each in _settings(problem, methods) if parts["run"] is None or each[2] == int(parts["run"])]
    for owner, name, run in settings:
        if name == dial.name:
            return PageDial(owner, name, run or 0, dial.range)
    if guess := nearest(shortened(dial.name), {name for _, name, _ in settings}):
        message = Text(
            "No parameter or option fits the dial “{text}”. Did you mean “{guess}”?", text=shortened(text), guess=guess
        )
        raise InputError(message, "view.dials")
    raise InputError(Text("No parameter or option fits the dial “{text}”.", text=shortened(text)), "view.dials")
