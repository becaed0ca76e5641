"""How large a table may be, how much of it a message quotes, and a cache that stays small."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, wraps
from typing import TypeVar, cast

from thalweg.core import limits
from thalweg.core.errors import TooLargeError
from thalweg.core.text import Text

FIELD = "problem.data"
# Rows that may stand above the data: titles, export details, the header and its units.
HEAD_ROWS = 100
SAMPLED_CELLS = 50
SHORT_TEXT = 10_000
SHOWN_CHARACTERS = 40
SHOWN_ITEMS = 5

F = TypeVar("F", bound=Callable[..., object])


def check_rows(count: int) -> None:
    if count > limits.ROWS:
        raise TooLargeError(Text("A table can have at most {limit} rows.", limit=f"{limits.ROWS:,}"), FIELD)


def check_columns(count: int) -> None:
    if count > limits.COLUMNS:
        raise TooLargeError(Text("A table can have at most {limit} columns.", limit=limits.COLUMNS), FIELD)


def check_length(count: int) -> None:
    if count > limits.MESSAGE_BYTES:
        message = Text("A table can take at most {limit} MB.", limit=limits.MESSAGE_BYTES // 10**6)
        raise TooLargeError(message, FIELD)


def cached_by_text(function: F) -> F:
    """Remembers many short tables and a few long ones. The table's text is the first argument."""
    short, long = lru_cache(maxsize=256)(function), lru_cache(maxsize=4)(function)

    @wraps(function)
    def cached(text: str, *arguments: Hashable, **named: Hashable) -> object:
        return (short if len(text) <= SHORT_TEXT else long)(text, *arguments, **named)

    return cast(F, cached)


def quoted(text: str) -> str:
    """As much of the user's text as a message has room for."""
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"


def listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:SHOWN_ITEMS])) + " …" * (len(items) > SHOWN_ITEMS)
