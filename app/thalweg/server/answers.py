"""From a message's text to the slices of its answer, whatever carries them."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.runs.result import to_json
from thalweg.views.paths import Done
from thalweg.views.protocol import Fault, Refusal, read_request

log = logging.getLogger("thalweg")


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


def encode(identity: object, reply: object) -> bytes:
    return to_json({"id": identity, **vars(reply)})


def answer(message: Any) -> Iterator[tuple[list[bytes], bool]]:
    """Each slice's replies, and whether it is the last. The last reply of all is `done` or `error`."""
    identity = identity_of(message)
    try:
        job = read_request(message).answer()
        while True:
            with np.errstate(all="ignore"):
                batch = next(job, [Done()])
            finished = bool(batch) and isinstance(batch[-1], Done)
            yield [encode(identity, reply) for reply in batch], finished
            if finished:
                return
    except InputError as error:
        fault = Fault.of(error)
    except Exception:
        # A fault of ours must not cost the user the connection.
        log.exception("A request failed")
        fault = Fault(Text("Thalweg failed on this request. The server's log has the details."))
    yield [encode(identity, Refusal(fault))], True
