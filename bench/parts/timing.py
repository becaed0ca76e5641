"""Timing that bears a busy machine."""

import math
from collections.abc import Callable
from time import process_time


def least_times(
    *jobs: Callable[[], object], repeats: int = 7, clock: Callable[[], float] = process_time
) -> list[float]:
    """Each job's least CPU time. They take turns, so that a slow spell hits them all."""
    least = [math.inf] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            began = clock()
            job()
            least[index] = min(least[index], clock() - began)
    return least
