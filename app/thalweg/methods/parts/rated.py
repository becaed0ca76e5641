"""Methods with a step size, and how a missing one is chosen."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, repeat, tee
from typing import Self

from pydantic import Field

from thalweg.core.errors import InputError
from thalweg.core.objective import Batch, Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm
from thalweg.methods.parts.method import Method
from thalweg.methods.parts.options import slider
from thalweg.numerics.lanczos import largest_curvature

REHEARSED_STEPS = 1000
MOST_HALVINGS = 40


class Rated(Method):
    rate: float | None = Field(
        None,
        gt=0,
        description="Step size α. Leave it empty to have one chosen that descends.",
        json_schema_extra=slider(1e-5, 10, log=True),
    )
    batch_size: int | None = Field(
        None,
        ge=1,
        description="Rows of data that each step looks at. Left empty, it is all of them.",
        json_schema_extra=slider(1, 64) | {"fits_only": True},
    )

    @abstractmethod
    def descend(self, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        """One step for each stage, which holds that step's rate and the cost whose gradient it follows."""

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        if self.rate is None:
            return self.settled(f, p, REHEARSED_STEPS).steps(f, p)
        rates = repeat(self.rate)
        if self.batch_size is None:
            return self.descend(p, zip(rates, repeat(f)))
        used, shown = tee(f.batches(self.batch_size))
        return map(_with_batch, self.descend(p, zip(rates, (batch.cost for batch in used), strict=False)), shown)

    def check(self, f: Objective) -> None:
        super().check(f)
        if self.batch_size is not None and not f.fits_data:
            raise InputError(Text("A batch size needs a fit to data."), "batch_size")

    def settled(self, f: Objective, p: Vector, steps: int) -> Self:
        """Start from the rate that the curvature suggests, and halve it until a rehearsal descends."""
        if self.rate is not None:
            return self
        # Where f is nearly straight its curvature sets no bound, so also keep the first step near p.
        curvature = max(largest_curvature(lambda d: f.product(p, d), len(p)), 2 * norm(f.gradient(p)) / (1 + norm(p)))
        rate = 1 / curvature if 1e-300 < curvature < math.inf else 0.1
        for _ in range(MOST_HALVINGS):
            method = self.model_copy(update={"rate": float(f"{rate:.2g}")})
            if method.model_copy(update={"batch_size": None}).descends(f, p, min(steps, REHEARSED_STEPS)):
                break
            rate /= 2
        return method

    def descends(self, f: Objective, p: Vector, steps: int) -> bool:
        first = last = f.value(p)
        if not math.isfinite(first + norm(f.gradient(p))):
            return True  # No rate can help, and the driver will say why.
        for step in islice(self.steps(f, p), steps):
            value = f.value(step.point)
            if not value <= last + 1e-14 * (abs(first) + abs(last)):
                return False
            if value == last or value < -1e100:
                break
            last = value
        return True


def _with_batch(step: Step, batch: Batch) -> Step:
    def explain() -> Explanation:
        explanation = step.explain() if step.explain else Explanation(Text(""))
        return replace(explanation, marks=[batch, *explanation.marks])

    # A batch that happens to ask for no move is no stall: the next one will.
    return Step(step.point, explain, idle=True)
