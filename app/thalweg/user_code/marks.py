"""Puts the explanation of a user's own step into the form that the panels expect."""

from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from typing import Any, get_args

from thalweg.core.marks import Mark, Readout, Role
from thalweg.core.objective import Batch
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.validation import shortened
from thalweg.user_code.faults import Misuse, as_array, reason_for

VECTORS = {"start", "end", "point", "centre", "origin", "direction", "gradient", "diagonal"}
ROWS_OF_VECTORS = {"points", "corners"}


def tidy_explanation(given: object, size: int) -> Explanation:
    """From an explanation, a sentence, some marks, or a function that gives one of those.

    A fault becomes the summary, so that the rest of the step can still be shown.
    """
    try:
        return _explanation(given() if callable(given) else given, size)
    except Exception as error:
        return Explanation(Text("This step cannot be explained: {reason}.", reason=reason_for(error)))


def _explanation(given: Any, size: int) -> Explanation:
    if not isinstance(given, Explanation):
        given = Explanation(Text("{words}", words=given)) if isinstance(given, str) else Explanation(Text(""), given)
    rule = _listed(given.rule)
    if not all(isinstance(line, Equation) and isinstance(line.term, Term) for line in rule):
        raise Misuse(Text("each line of a rule should be an Equation of a name and a Term"))
    if not isinstance(given.summary, str):
        raise Misuse(Text("an Explanation starts with a sentence, not with {given}", given=shortened(given.summary)))
    return Explanation(
        given.summary if isinstance(given.summary, Text) else Text("{words}", words=given.summary),
        [_mark(mark, size) for mark in _listed(given.marks)],
        rule,
        [partial(tidy_explanation, part, size) for part in _listed(given.inner)],
    )


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _mark(mark: Any, size: int) -> Mark:
    if not isinstance(mark, Mark):
        raise Misuse(Text("{given} is not a mark", given=shortened(mark)))
    if isinstance(mark, Batch):
        return mark
    if isinstance(mark, Readout) and not isinstance(mark.term, Term):
        raise Misuse(Text("a Readout should hold a Term"))
    parts: dict[str, Any] = {field.name: _part(mark, field.name, size) for field in fields(mark)}
    return replace(mark, **parts)


def _part(mark: Mark, name: str, size: int) -> object:
    given, what = getattr(mark, name), Text("{mark}.{part}", mark=type(mark).__name__, part=name)
    if name in VECTORS:
        return as_array(given, (size,), what)
    if name in ROWS_OF_VECTORS:
        return list(as_array(given, (len(given) or 1, size), what))
    if name == "radius":
        return float(as_array(given, (), what))
    if name == "curvature" and not callable(given):
        return as_array(given, (size, size), what).dot
    if name == "role" and given not in get_args(Role):
        raise Misuse(Text("{what} should be one of {choices}", what=what, choices=", ".join(get_args(Role))))
    return str(given) if name == "label" and not isinstance(given, str) else given
