"""Hints from an option to the form that shows it. Join them with `|` in a field's `json_schema_extra`."""

from pydantic.config import JsonDict

# The form tucks such an option away until it is asked for.
ADVANCED: JsonDict = {"advanced": True}
# For an option that needs rows of data.
NEEDS_DATA: JsonDict = {"needs_data": True}
# Marks `label` and `start`. A user's method that has its own option of either name keeps it, without this mark.
OF_RUN: JsonDict = {"of_run": True}


def slider(low: float, high: float, *, log: bool = False) -> JsonDict:
    """The range that the slider covers. Any valid value can be typed."""
    return {"slider": {"low": low, "high": high, "log": log}}


def when(option: str, *values: str) -> JsonDict:
    """For an option that has an effect only while another has one of these values."""
    return {"when": {option: list(values)}}


def titles(**by_value: str) -> JsonDict:
    """What a list calls each choice. One that has no title shows its value, with spaces for underscores."""
    return {"titles": {**by_value}}
