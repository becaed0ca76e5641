"""Work is done a slice at a time, so that other requests get a turn and a stale one can be dropped."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

import numpy as np

SLICE_SECONDS = 0.004

T = TypeVar("T")
# Work that pauses between its slices, for use with `yield from` in a job.
Sliced: TypeAlias = Generator[tuple[()], None, T]


def finished(work: Generator[object, None, T]) -> T:
    with np.errstate(all="ignore"):
        while True:
            try:
                next(work)
            except StopIteration as end:
                result: T = end.value
                return result
