"""Gradients with noise added."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.core.wrapper import Wrapper
from thalweg.methods.base.method import explanation_of


class NoisyCost(Wrapper):
    """One step's cost, with ξ added to its gradient."""

    def __init__(self, objective: Objective, xi: Vector) -> None:
        super().__init__(objective)
        self._xi = xi
        self._exact: Vector | None = None

    def gradient(self, p: Vector) -> Vector:
        self._exact = self.objective.gradient(p)
        return self._exact + self._xi

    def smooth_gradient(self, p: Vector) -> Vector:
        self._exact = self.objective.smooth_gradient(p)
        return self._exact + self._xi

    def marked(self, step: Step) -> Step:
        """The step that this cost led to, with the noise in its explanation."""

        def explain() -> Explanation:
            explanation = explanation_of(step)
            if self._exact is None:
                return explanation
            summary = Text("{step} Here g has noise ξ added, so that holds only on average.", step=explanation.summary)
            g = Equation("g", Term.of(r"\nabla f", self._exact) + Term.of(r"\xi", self._xi))
            return replace(explanation, summary=summary, rule=[g, *explanation.rule])

        return replace(step, explain=explain, passing=True)


def with_noise(costs: Iterator[Objective], deviation: float, seed: int) -> Iterator[NoisyCost]:
    """Every run of a scene draws the same ξ, up to its size, so that runs differ by their methods and not by luck."""
    random = np.random.default_rng([seed, 2])
    return (NoisyCost(cost, random.normal(0, deviation, len(cost.variables))) for cost in costs)
