"""Thalweg shows optimisation methods at work."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from thalweg.core.errors import InputError
from thalweg.methods.parts.method import Method
from thalweg.runs.driver import run_scene
from thalweg.runs.result import Result
from thalweg.runs.scene import Scene, read_scene

__all__ = ["InputError", "Method", "Result", "Scene", "run"]

import numpy as np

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
    scene: dict[str, Any] = {"problem": {"formula": problem}} if isinstance(problem, str) else dict(problem)
    if isinstance(problem, Scene):
        scene = {name: scene[name] for name in Scene.model_fields}
    if start is not None:
        scene["start"] = np.ravel(start).tolist()
    if methods is not None:
        scene["methods"] = [methods] if isinstance(methods, str | Mapping | Method) else methods
    if parameters is not None:
        given = dict(scene["problem"])
        scene["problem"] = given | {"parameters": {**given.get("parameters", {}), **parameters}}
    if max_steps is not None:
        scene["stop"] = {"max_steps": max_steps}
    return run_scene(read_scene(scene))
