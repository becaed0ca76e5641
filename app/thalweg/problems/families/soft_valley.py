from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thalweg.core.vector import Vector
from thalweg.problems.families.soft_abs import SoftAbs


@dataclass(eq=False)
class SoftValley(SoftAbs):
    """A narrow valley that is not a quadratic."""

    latex = r"\sum_i \lambda_i \sqrt{1 + x_i^{2}}, \quad \lambda_i = \kappa^{i / (n - 1)}"

    condition: float = 20.0

    @cached_property
    def weights(self) -> Vector:
        return self.condition ** np.linspace(0, 1, self.dimension)

    def start(self) -> Vector:
        return np.full(self.dimension, 0.7)
