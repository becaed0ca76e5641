"""A method as the command line and links spell it: `gd:rate=0.05`."""

from typing import Any

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text


def read_method(text: str) -> dict[str, Any]:
    name, _, options = text.partition(":")
    method: dict[str, Any] = {"method": name.strip().lower().replace("-", "_")}
    for option in filter(str.strip, options.split(",")):
        path, equals, value = option.partition("=")
        if not equals:
            message = Text("In “{text}”, write “{option}” as name=value, such as rate=0.05.", text=text, option=option)
            raise InputError(message, "methods")
        *outer, last = path.strip().split(".")
        owner = method
        for part in outer[: limits.METHOD_NESTING + 1]:
            inner = owner.get(part, {})
            owner[part] = owner = inner if isinstance(inner, dict) else {"method": inner}
        if isinstance(owner.get(last), dict):
            owner[last]["method"] = value.strip()
        else:
            owner[last] = value.strip()
    return method
