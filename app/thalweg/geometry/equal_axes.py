"""Whether the map's two axes have one scale, and what it then shows."""

from collections.abc import Collection

from thalweg.core.objective import Objective
from thalweg.scene.view import Window


def equal_axes_limit(f: Objective) -> float | None:
    """The greatest ratio of a window's sides that is drawn with equal axes, or None if any is.

    With one variable the other axis is f. A fit's parameters have units of their own, and may differ by orders.
    """
    return 0 if len(f.variables) == 1 else 4 if f.fits_data else None


def has_equal_axes(f: Objective, sides: Collection[float]) -> bool:
    limit = equal_axes_limit(f)
    return limit is None or bool(max(sides) <= limit * min(sides))


def widened(window: Window, aspect: float) -> Window:
    """What a map of that shape shows of a window, so that its axes are equal."""
    left, right, bottom, top = window
    width = max(right - left, (top - bottom) * aspect)
    across, up = (width - (right - left)) / 2, (width / aspect - (top - bottom)) / 2
    return left - across, right + across, bottom - up, top + up
