"""From a message's text to the slices of its answer, whatever carries them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.runs.driver import drive, result_of
from thalweg.runs.result import to_json
from thalweg.runs.scene import read_scene
from thalweg.server.capacity import BusyError
from thalweg.views.paths import Done
from thalweg.views.protocol import Fault, Refusal, read_request
from thalweg.views.request import SLICE_SECONDS
from thalweg.views.translation import json_in


class Slice(NamedTuple):
    """What a few milliseconds of work gave."""

    replies: list[bytes]
    finished: bool


def too_large() -> TooLargeError:
    return TooLargeError(Text("A message can be at most {limit} bytes.", limit=f"{limits.MESSAGE_BYTES:,}"))


def parse(text: str | bytes) -> Any:
    if len(text) > limits.MESSAGE_BYTES:
        raise too_large()
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(Text("That is not valid JSON: {reason}.", reason=error.msg), position=error.pos) from None


def identity_of(message: object) -> object:
    """The `id` that the replies repeat: a number or a text."""
    identity = message.get("id") if isinstance(message, dict) else None
    return None if isinstance(identity, list | dict) else identity


def encode(message: object, reply: object) -> bytes:
    """A reply to that message, in the language that it names."""
    language = message.get("language") if isinstance(message, dict) else None
    return json_in(language, {"id": identity_of(message), **vars(reply)})


def status_of(error: InputError) -> int:
    return 503 if isinstance(error, BusyError) else 413 if isinstance(error, TooLargeError) else 422


def refusal(message: object, error: InputError) -> bytes:
    return encode(message, Refusal(Fault.of(error)))


def answer(message: Any) -> Iterator[Slice]:
    """The replies to one of the socket's messages. The last of all is `done`."""
    for batch in read_request(message).answer():
        yield Slice([encode(message, reply) for reply in batch], bool(batch) and isinstance(batch[-1], Done))
    yield Slice([encode(message, Done())], finished=True)


def whole_result(given: Any) -> Iterator[Slice]:
    """A scene's result as one reply."""
    scene, runs = read_scene(given), []
    for index in range(len(scene.methods)):
        driver = drive(scene, index, limits.RUN_SECONDS)
        while driver.verdict is None:
            driver.advance(SLICE_SECONDS)
            yield Slice([], finished=False)
        runs.append(driver.finish())
    yield Slice([to_json(result_of(scene, runs))], finished=True)
