"""Large tables, kept under their hashes so that a page need not send one with every request.

A message may give `{"table": name}` as a problem's `data`. Any table may be lost at any time, and the page then
sends it again. Only the server names tables, so nobody can put other text under somebody else's name.
"""

import sys
from collections import OrderedDict
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.protocol.request import Job, Request

KEPT_BYTES = 64_000_000
# The page names no table shorter than this, as in state/tables.js.
LARGE_CHARACTERS = 20_000
# The field of the fault by which the page knows to send a table again.
LOST = "table"


class TableCache:
    """Once it is full, the table that has gone unused for longest makes room."""

    def __init__(self, most_bytes: int) -> None:
        self._texts: OrderedDict[str, str] = OrderedDict()
        self._most_bytes = most_bytes
        self._lock = Lock()

    def keep(self, text: str) -> str:
        name = sha256(text.encode(errors="surrogatepass")).hexdigest()
        with self._lock:
            self._texts.setdefault(name, text)
            self._texts.move_to_end(name)
            while sum(map(sys.getsizeof, self._texts.values())) > self._most_bytes:
                self._texts.popitem(last=False)
        return name

    def text_of(self, name: str) -> str:
        with self._lock:
            if name not in self._texts:
                raise InputError(Text("The server no longer has this table. Send it again."), LOST)
            self._texts.move_to_end(name)
            return self._texts[name]


cache = TableCache(KEPT_BYTES)


def with_tables(holder: dict[str, object]) -> dict[str, object]:
    """A message with its tables' text in place of their names. A large table that came as text is kept."""
    whole = dict(holder)
    if isinstance(scene := holder.get("scene"), dict):
        whole["scene"] = _with_table(scene)
    return _with_table(whole)


def _with_table(holder: dict[str, object]) -> dict[str, object]:
    problem = holder.get("problem")
    if not isinstance(problem, dict):
        return holder
    match problem.get("data"):
        case {"table": str(name)}:
            return holder | {"problem": problem | {"data": cache.text_of(name)}}
        case str(text) if len(text) >= LARGE_CHARACTERS:
            cache.keep(text)
    return holder


@dataclass(frozen=True)
class Kept:
    name: str
    type: Literal["kept"] = "kept"


class KeepRequest(Request):
    type: Literal["keep"] = "keep"
    text: str

    def answer(self) -> Job:
        # Nothing is gained by keeping a short table, and millions of them would make the cache slow.
        if len(self.text) < LARGE_CHARACTERS:
            raise InputError(Text("A table this short is sent with each request."), "text")
        yield [Kept(cache.keep(self.text))]
