"""Reads a message's JSON. That cannot be done in slices, so its size is checked first."""

from typing import Any

from pydantic_core import from_json

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text


def check_length(length: int) -> None:
    if length > limits.MESSAGE_BYTES:
        raise TooLargeError(Text("A message can be at most {limit} bytes.", limit=f"{limits.MESSAGE_BYTES:,}"))


def parse(text: str | bytes) -> Any:
    text = text.encode() if isinstance(text, str) else text
    check_length(len(text))
    if len(text) > limits.MESSAGE_PARTS:
        _check_structure(text)
    try:
        message = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(Text("That is not valid JSON: {reason}.", reason=str(error))) from None
    for name in ("id", "owner") if isinstance(message, dict) else ():
        if isinstance(message.get(name), str) and len(message[name]) > limits.ID_CHARACTERS:
            limit = f"{limits.ID_CHARACTERS:,}"
            raise TooLargeError(Text("An id can be at most {limit} characters.", limit=limit), name)
    return message


def _check_structure(text: bytes) -> None:
    """By its punctuation alone, which is far quicker than building what it describes."""
    most_quotes = 2 * (limits.MESSAGE_ITEMS + limits.MESSAGE_PARTS)
    # Without the escapes, every other piece between quotes is a string. One such as a table has commas of its own.
    pieces = text.replace(rb"\\", b"").replace(rb"\"", b"").split(b'"', most_quotes)
    outside = b"".join(pieces[::2])
    if outside.count(b",") >= limits.MESSAGE_ITEMS:
        raise TooLargeError(Text("A message can hold at most {limit} items.", limit=f"{limits.MESSAGE_ITEMS:,}"))
    if sum(map(outside.count, b"[{:")) > limits.MESSAGE_PARTS:
        limit = f"{limits.MESSAGE_PARTS:,}"
        raise TooLargeError(Text("A message can hold at most {limit} lists, objects and fields.", limit=limit))
