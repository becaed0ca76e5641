"""Thalweg shows optimisation methods at work."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from thalweg.core.errors import InputError
from thalweg.methods.parts.method import Method
from thalweg.runs.driver import run_scene
from thalweg.runs.result import Result
from thalweg.runs.scene import Scene, amend_scene

__all__ = ["InputError", "Method", "Result", "Scene", "run"]

MethodLike = Method | Mapping[str, Any] | str


def run(
    problem: str | Scene | Mapping[str, Any],
    start: ArrayLike | None = None,
    methods: Sequence[MethodLike] | MethodLike | None = None,
    *,
    parameters: Mapping[str, float] | None = None,
    max_steps: int | None = None,
) -> Result:
    """Run methods on a formula, or run a whole scene. The other arguments replace those parts of a scene.

    Raises `InputError`, whose message names the cause.
    """
    if isinstance(methods, str | Mapping | Method):
        methods = [methods]
    scene = amend_scene(
        {"problem": problem} if isinstance(problem, str) else problem,
        start=None if start is None else np.asarray(start, dtype=object).ravel().tolist(),
        methods=methods,
        parameters=parameters,
        max_steps=max_steps,
    )
    return run_scene(scene)
