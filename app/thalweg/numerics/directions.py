"""A fixed direction in general position, for probing f."""

from functools import lru_cache
from random import Random

import numpy as np

from thalweg.core.vector import Vector


@lru_cache(maxsize=16)
def generic_direction(dimension: int) -> Vector:
    """Fixed, with entries of either sign and of sizes from ½ to 1, so that it lies along no axis or crease."""
    draws = np.frombuffer(Random(0).randbytes(4 * dimension), dtype="<i4") / 2**32
    return np.asarray(draws + np.copysign(0.5, draws))
