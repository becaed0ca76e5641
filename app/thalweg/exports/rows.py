"""The runs of a replay: each in one message, and none too long for a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from thalweg.panels.paths import Steps
from thalweg.runs.result import Cost

# Shared equally among the runs. A row takes about 40 bytes of the file.
MOST_ROWS = 60_000
# Half a megabyte, which keeps a live file within 18.
BRIEF_NUMBERS = 60_000


def whole_runs(replies: Sequence[object], run_count: int, brief: bool) -> tuple[list[Steps], bool]:
    """One message a run, and whether any was cut short."""
    messages = [reply for reply in replies if isinstance(reply, Steps)]
    # A row has a point, its value and the gradient's norm, and counts that take about as much as one more number.
    width = max((each.points.shape[1] + 3 + len(each.columns) for each in messages), default=1)
    rows = BRIEF_NUMBERS // width if brief else MOST_ROWS
    most = rows // max(run_count, 1)
    runs = [_whole([each for each in messages if each.run == run], most) for run in range(run_count)]
    return runs, any(each.first + len(each.values) > most for each in messages)


def _whole(parts: Sequence[Steps], most: int) -> Steps:
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])[:most]
        for name, value in vars(parts[0]).items()
        if isinstance(value, np.ndarray)
    }
    counts = {name: np.concatenate([getattr(part.cost, name) for part in parts])[:most] for name in vars(parts[0].cost)}
    own = {
        name: np.concatenate([part.columns.get(name, np.full(len(part.values), np.nan)) for part in parts])[:most]
        for name in dict.fromkeys(name for part in parts for name in part.columns)
    }
    return replace(parts[-1], **columns, cost=Cost(**counts), columns=own, first=0)
