"""A job that moves to another process starts again there. Its client must not get anything twice."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from math import inf
from typing import Any

from pydantic_core import from_json

from thalweg.dispatch.answers import Slice
from thalweg.runs.result import Rows, to_json

COLUMNS = [field.name for field in fields(Rows) if field.name != "method"]


def without_repeats(slices: Iterator[Slice], sent: Sequence[bytes]) -> Iterator[Slice]:
    """A scene determines its rows, but the clock decides how they are split into replies."""
    others = (reply for reply in sent if not _is_steps(reply))
    # For each run, how many rows the client has.
    known = {each["run"]: _end(each) for each in map(from_json, filter(_is_steps, sent))}
    for replies, finished in slices:
        news = []
        for reply in replies:
            if not _is_steps(reply):
                news += [reply] if reply != next(others, None) else []
            elif not known or (steps := from_json(reply))["run"] not in known:
                news.append(reply)
            elif _end(steps) > known[steps["run"]]:
                first = int(known.pop(steps["run"]))
                rest = {name: _after(steps[name], first - steps["first"]) for name in COLUMNS if steps.get(name)}
                news.append(to_json(steps | rest | {"first": first}))
        yield Slice(news, finished)


def _is_steps(reply: bytes) -> bool:
    return reply.endswith(b'"type":"steps"}')


def _end(steps: dict[str, Any]) -> float:
    """The row that follows these. None follows a verdict."""
    return inf if steps["verdict"] else steps["first"] + len(steps["values"])


def _after(column: Any, rows: int) -> Any:
    if isinstance(column, dict):
        return {name: _after(each, rows) for name, each in column.items()}
    return None if column is None else column[rows:]
