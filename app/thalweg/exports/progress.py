"""How far a long export has got."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ExportProgress:
    share: float
    type: Literal["export_progress"] = "export_progress"
