"""From a message to the slices of its answer, whatever carries them."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.dispatch.requests import read_request
from thalweg.panels.paths import Done
from thalweg.protocol.errors import Fault, Refusal
from thalweg.protocol.slices import SLICE_SECONDS
from thalweg.protocol.translation import json_in
from thalweg.runs.driver import drive, result_of
from thalweg.runs.result import to_json
from thalweg.scene.scene import read_scene

# A long result is written in pieces, each of which takes a few milliseconds.
PIECE_ROWS = 2_000
PIECE_BYTES = 250_000


class Slice(NamedTuple):
    """What a few milliseconds of work gave."""

    replies: list[bytes]
    finished: bool


def _encode(message: object, reply: object) -> bytes:
    """A reply to that message, in the language that it names. It repeats an `id` that is a number or a text."""
    envelope = message if isinstance(message, dict) else {}
    identity = None if isinstance(envelope.get("id"), list | dict) else envelope.get("id")
    return json_in(envelope.get("language"), {"id": identity, **vars(reply)})


def refusal(message: object, error: InputError) -> bytes:
    return _encode(message, Refusal(Fault.of(error)))


def answer(message: Any) -> Iterator[Slice]:
    """The replies to one of the socket's messages. The last of all is `done`."""
    for batch in read_request(message).answer():
        yield Slice([_encode(message, reply) for reply in batch], bool(batch) and isinstance(batch[-1], Done))
    yield Slice([_encode(message, Done())], finished=True)


def whole_result(given: Any) -> Iterator[Slice]:
    """A scene's result. The replies, which come only once every run has ended, join into its JSON."""
    scene, runs = read_scene(given), []
    for index in range(len(scene.methods)):
        driver = drive(scene, index, limits.RUN_SECONDS)
        while driver.verdict is None:
            driver.advance(SLICE_SECONDS)
            yield Slice([], finished=False)
        runs.append(driver.finish())
    written = bytearray()
    for piece in _json_pieces(result_of(scene, runs)):
        written += piece
        if len(written) >= PIECE_BYTES:
            yield Slice([bytes(written)], finished=False)
            written.clear()
    yield Slice([bytes(written)], finished=True)


def _json_pieces(value: object) -> Iterator[bytes]:
    """`to_json(value)`, with no more than `PIECE_ROWS` of an array in one piece."""
    if isinstance(value, np.ndarray) and len(value) > PIECE_ROWS:
        for first in range(0, len(value), PIECE_ROWS):
            yield (b"," if first else b"[") + to_json(value[first : first + PIECE_ROWS])[1:-1]
        yield b"]"
    elif isinstance(value, list) and value and is_dataclass(value[0]):
        for index, item in enumerate(value):
            yield b"," if index else b"["
            yield from _json_pieces(item)
        yield b"]"
    elif is_dataclass(value):
        for index, (name, field) in enumerate(vars(value).items()):
            yield (b"," if index else b"{") + to_json(name) + b":"
            yield from _json_pieces(field)
        yield b"}"
    else:
        yield to_json(value)
