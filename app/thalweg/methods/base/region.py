"""What the trust-region methods share: their options, when they give up, and how they explain a trial."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from thalweg.core.errors import Stuck
from thalweg.core.form_hints import slider, titles
from thalweg.core.marks import Ball
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, norm, same
from thalweg.methods.base.method import Method
from thalweg.methods.base.quadratic_model import Solution
from thalweg.methods.base.safeguards import explain_trial

# Beside the origin ever shorter steps still move the point, so give up once one this share of the longest has failed.
SHORTEST_TRIAL = 1e-30


class RegionMethod(Method):
    solver: Literal["dogleg", "steihaug", "exact"] = Field(
        "exact",
        description="How the model is minimised in the region: on a bent path, by inner CG, or exactly.",
        json_schema_extra=titles(dogleg="Dogleg", steihaug="Steihaug", exact="Exact"),
    )
    radius: float = Field(1.0, gt=0, description="The first radius Δ.", json_schema_extra=slider(0.01, 20, log=True))


class ShrinkingGuard:
    """Gives up once the region has shrunk to nothing."""

    def __init__(self) -> None:
        self.p: Vector | None = None
        self.length = self.longest = 0.0

    def trial(self, p: Vector, s: Vector) -> Vector:
        self.longest = max(self.longest, min(self.length, 1 + norm(p)))
        shortest_failed = p is self.p and self.length < SHORTEST_TRIAL * self.longest
        self.p, self.length, trial = p, norm(s), p + s
        if shortest_failed or not self.length > 0 or same(trial, p):
            raise Stuck(Text("no region was small enough for the model to hold"))
        return trial


def explain_region(
    p: Vector, solution: Solution, radius: float, fall: float, growth: float, rejected: bool
) -> Explanation:
    size = Equation.given(r"\Delta", radius)
    resize = Equation(r"\Delta_+", size.result if growth == 1 else Term.constant(growth) * size.result)
    summary = Text("f does not fall as the model promised, so stay here and shrink the region.") if rejected else None
    tried = explain_trial(p, solution, size, fall, rejected, summary)
    marks = [Ball(p, radius, Text("radius Δ")), *tried.marks]
    return replace(tried, marks=marks, rule=[*tried.rule[:-1], resize, tried.rule[-1]])
