"""A method's numeric options, found in its schema. Those of a method inside it have dotted names."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from thalweg.core.validation import validate
from thalweg.methods.base.method import Method
from thalweg.scene.method_text import set_option


@dataclass(frozen=True)
class NumericOption:
    name: str
    low: float
    high: float
    log: bool
    whole: bool
    advanced: bool


@cache
def _schemas(kind: type[Method]) -> dict[str, Any]:
    return dict(kind.model_json_schema()["properties"])


def numeric_options(method: Method, has_data: bool, prefix: str = "") -> list[NumericOption]:
    """Those that have an effect: the method's own, then those of methods inside it, and the advanced ones last."""
    own, inner = [], []
    for name, schema in _schemas(type(method)).items():
        value = getattr(method, name)
        if isinstance(value, Method):
            inner += numeric_options(value, has_data, f"{prefix}{name}.")
            continue
        types = {each.get("type") for each in schema.get("anyOf", [schema])}
        if types & {"number", "integer"} and method.applies(name, has_data):
            whole, advanced = "integer" in types, bool(schema.get("advanced"))
            own.append(NumericOption(prefix + name, **_range(schema, value), whole=whole, advanced=advanced))
    return sorted([*own, *inner], key=lambda option: option.advanced)


def _range(schema: dict[str, Any], value: float | None) -> dict[str, Any]:
    """The slider's, stretched to hold the value. A user's own method may give no slider."""
    usual = abs(schema.get("default") or 1)
    hint = schema.get("slider", {"low": usual / 100, "high": usual * 100, "log": True})
    low, high, log = hint["low"], hint["high"], hint["log"]
    if value is None or low <= value <= high:
        return dict(hint)
    if log and value > 0:
        return {"low": min(low, value / 100), "high": max(high, min(value * 100, 1e300)), "log": True}
    return {"low": min(low, value), "high": max(high, value), "log": False}


def with_option(method: Method, name: str, value: float) -> Method:
    """The method with that option set. Raises `InputError` for a value that it does not take."""
    options = method.model_dump()
    set_option(options, name, value)
    return validate(type(method), options)
