import math
from typing import Literal, Self

from pydantic import Field

from thalweg.core.form_hints import slider
from thalweg.core.objective import Objective
from thalweg.core.text import rounded
from thalweg.core.vector import Vector, norm
from thalweg.methods.gd import GradientDescent

USUAL_BATCH = 32


class SGD(GradientDescent):
    """Gradient descent on a rough gradient: that of a mini-batch, or one with noise added.

        p ← p − α(g + ξ)

    Robbins and Monro (1951). At a constant rate it ends up wandering round the minimum, so the rate must shrink.
    Given neither `batch_size` nor `noise`, it takes batches of a quarter of the rows, and at most 32. With no data it
    adds noise that is about a tenth as long as the first gradient.
    """

    title = "SGD"
    rank = 75

    method: Literal["sgd"] = "sgd"  # type: ignore[assignment]
    noise: float | None = Field(
        None,
        ge=0,
        description="Standard deviation σ of the noise in each entry of g. Left empty with no data, it is chosen.",
        json_schema_extra=slider(0, 10),
    )

    def adds_noise(self, f: Objective) -> bool:
        return bool(self.noise) or (self.noise is None and self.batch_size is None and f.row_count <= 1)

    def settled(self, f: Objective, p: Vector, steps: int) -> Self:
        if self.noise is not None or self.batch_size is not None:
            return super().settled(f, p, steps)
        if f.row_count > 1:
            return self.model_copy(update={"batch_size": min(math.ceil(f.row_count / 4), USUAL_BATCH)}).settled(
                f, p, steps
            )
        size = norm(f.gradient(p)) / math.sqrt(len(p))
        noise = rounded(size / 10, 2) if 1e-290 < size < 1e300 else 0.1
        return self.model_copy(update={"noise": noise}).settled(f, p, steps)
