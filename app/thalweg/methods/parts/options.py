"""Hints from an option to the form that shows it."""

from pydantic.config import JsonDict


def slider(low: float, high: float, *, log: bool = False) -> JsonDict:
    """The range that the slider covers, for a field's `json_schema_extra`. Any valid value can be typed."""
    return {"slider": {"low": low, "high": high, "log": log}}
