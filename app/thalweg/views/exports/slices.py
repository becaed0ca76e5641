"""Work that is done a slice at a time, such as one of the page's requests asked from inside another job."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from thalweg.runs.scene import Scene
from thalweg.views.request import Request

T = TypeVar("T")
# Work that pauses between its slices, for use with `yield from` in a job.
Sliced: TypeAlias = Generator[tuple[()], None, T]


@dataclass(frozen=True)
class ExportProgress:
    share: float
    type: Literal["export_progress"] = "export_progress"


def viewed(scene: Scene, **changes: object) -> Scene:
    """A copy, never a scene read afresh: it may hold the user's own Python."""
    return scene.model_copy(update={"view": scene.view.model_copy(update=changes)})


def gathered(request: Request) -> Sliced[list[object]]:
    replies: list[object] = []
    for batch in request.answer():
        replies += batch
        yield ()
    return replies


def finished(work: Generator[object, None, T]) -> T:
    with np.errstate(all="ignore"):
        while True:
            try:
                next(work)
            except StopIteration as end:
                result: T = end.value
                return result
