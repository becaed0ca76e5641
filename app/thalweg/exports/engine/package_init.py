"""Takes the place of `thalweg/__init__.py` in a browser, where that would import the server's side.

A dataclass compiles its methods anew at every start, and together they are a fifth of the time for imports. So their
bytecode is made when the engine is packed.
"""

import dataclasses
import marshal
from pathlib import Path
from types import CodeType
from typing import Any

_FILE = Path(__file__).with_name("dataclasses.marshal")
_compiled: dict[str, CodeType] = marshal.loads(_FILE.read_bytes()) if _FILE.exists() else {}


def _exec(source: str, *scopes: dict[str, Any]) -> None:
    if source not in _compiled:
        _compiled[source] = compile(source, "<string>", "exec")
    exec(_compiled[source], *scopes)


def save_dataclasses() -> None:
    _FILE.write_bytes(marshal.dumps(_compiled))


vars(dataclasses)["exec"] = _exec
