"""What the parts of a recording share."""

from dataclasses import dataclass
from typing import Literal

from thalweg.runs.scene import Scene


@dataclass(frozen=True)
class ExportProgress:
    share: float
    type: Literal["export_progress"] = "export_progress"


def viewed(scene: Scene, **changes: object) -> Scene:
    """A copy, never a scene read afresh: it may hold the user's own Python."""
    return scene.model_copy(update={"view": scene.view.model_copy(update=changes)})
