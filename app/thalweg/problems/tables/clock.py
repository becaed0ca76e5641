"""Cells as times of day, or as a stopwatch's readings."""

import re
from collections.abc import Sequence

import numpy as np

from thalweg.core.vector import Vector

CLOCK = re.compile(r"(?i)(\d{1,3}):(?:([0-5]\d):)?([0-5]\d(?:[.,]\d{1,9})?)\s?([ap]m)?")


def clock_readings(cells: Sequence[str]) -> Vector:
    """In units of the last part, since 2:30 is 150 whether those are minutes or seconds.

    A cell that is no time, or has not as many parts as the first, gives NaN.
    """
    matches = [CLOCK.fullmatch(cell) for cell in cells]
    has_three = next((bool(match[2]) for match in matches if match), False)
    values = np.array([_reading(match) if match and bool(match[2]) == has_three else np.nan for match in matches])
    # A log runs on past midnight or, where it shows only minutes and seconds, past the hour.
    period = 86400 if has_three else 1440 if values.max() < 1440 else 3600
    unwrapped = values + period * np.round((np.unwrap(values, period=period) - values) / period)
    return unwrapped if values.max() < period and _is_ordered(unwrapped) and not _is_ordered(values) else values


def _reading(match: re.Match[str]) -> float:
    first, middle, last, half = match.groups()
    lead = int(first) % 12 + 12 * (half.lower() == "pm") if half else int(first)
    return 60 * (60 * lead + int(middle) if middle else lead) + float(last.replace(",", "."))


def _is_ordered(values: Vector) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
