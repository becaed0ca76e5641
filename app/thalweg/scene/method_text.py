"""A method as the command line and links spell it: `gd:rate=0.05`."""

import json
import re
from typing import Any

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text

QUOTED = r'"(?:[^"\\]|\\["\\])*"'
# A comma ends an option, unless it is inside quotes or a number follows it, as in `start=1,-2`.
OPTION = re.compile(rf"[^,=]*=\s*{QUOTED}\s*(?=,|$)|[^,]+(?:,(?=\s*[-−+.\d])[^,=]+(?=,|$))*")


def read_method(text: str) -> dict[str, Any]:
    name, _, options = text.partition(":")
    method: dict[str, Any] = {"method": name.strip().lower().replace("-", "_")}
    for option in filter(str.strip, OPTION.findall(options)):
        path, equals, value = option.partition("=")
        if not equals:
            message = Text("In “{text}”, write “{option}” as name=value, such as rate=0.05.", text=text, option=option)
            raise InputError(message, "methods")
        set_option(method, path.strip(), _unquoted(value.strip()))
    return method


def quoted(text: str) -> str:
    """An option's text, in quotes if `read_method` would otherwise take it apart."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"' if "," in text or text.startswith('"') else text


def _unquoted(text: str) -> object:
    return json.loads(text, strict=False) if re.fullmatch(QUOTED, text) else text


def set_option(method: dict[str, Any], name: str, value: object) -> None:
    """A dotted name, such as `first.rate`, leads into a method inside this one."""
    *outer, last = name.split(".")
    for part in outer[: limits.METHOD_NESTING + 1]:
        inner = method.get(part, {})
        method[part] = method = inner if isinstance(inner, dict) else {"method": inner}
    if isinstance(method.get(last), dict):
        method[last]["method"] = value
    else:
        method[last] = value
