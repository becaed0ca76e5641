"""Classic functions, as data in the formula language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from thalweg.core.regulariser import Regulariser
from thalweg.core.validation import Model
from thalweg.problems.formula import FormulaProblem


class Entry(Model):
    name: str
    group: str
    note: str
    formula: str
    parameters: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    constraints: tuple[str, ...] = ()
    regulariser: Regulariser | None = None
    window: tuple[float, float, float, float]
    start: tuple[float, ...]
    # A rate at which gradient descent makes a telling picture from this start.
    rate: float | None = None
    # Where the entry is about certain methods, they take the place of the scene's.
    methods: tuple[dict[str, Any], ...] = ()

    def problem(self) -> FormulaProblem:
        return FormulaProblem.model_validate(self.model_dump(include=set(FormulaProblem.model_fields)))


@cache
def gallery() -> tuple[Entry, ...]:
    groups = tomllib.loads(files(__name__).joinpath("functions.toml").read_text(encoding="utf-8"))
    return tuple(
        Entry(name=name, group=group, **entry) for group, entries in groups.items() for name, entry in entries.items()
    )
