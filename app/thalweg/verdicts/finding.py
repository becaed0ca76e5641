"""What the tests of a point find."""

from dataclasses import dataclass
from typing import Literal

from thalweg.core.vector import Vector
from thalweg.verdicts.curvature import Kind

# Where the slope is 0 only by rounding. A tail falls for ever, and a plateau lies above what it adjoins.
Faded = Literal["tail", "plateau"]


@dataclass(frozen=True)
class Finding:
    """A stationary or lowest point. Rounding leaves each of its coordinates in doubt by `error`."""

    kind: Kind
    point: Vector
    error: Vector
    kink: bool = False
