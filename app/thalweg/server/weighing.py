"""Guesses from a message whether its work is heavy, and how much memory it takes."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from thalweg.core import limits
from thalweg.core.errors import TooLargeError
from thalweg.core.text import Text
from thalweg.methods.lbfgs import MOST_MEMORY

# Past these, one indivisible piece of work can outlast a slice, so it is kept away from everybody's drags.
LIGHT_BYTES = 20_000
LIGHT_CHARACTERS = 300
# A model has more derivatives than a formula, and is evaluated on every row.
LIGHT_MODEL = 100
LIGHT_LINK = 600
LIGHT_DIMENSIONS = 100
LIGHT_ENTRIES = 10_000
LIGHT_INNER_STEPS = 200
LIGHT_ROWS = 100_000

ROW_BYTES = 250
NUMBERS_IN_ROW = ROW_BYTES / 8
# A message is held as text, as parsed JSON, and again in a worker.
COPIES = 10


@dataclass(frozen=True)
class Weight:
    """`size` stands for the memory that an answer may hold, in rows of `ROW_BYTES`."""

    heavy: bool
    size: float


def weigh(message: Any, length: int) -> Weight:
    """Judged before validation, which can itself be the heavy part. Raises `TooLargeError`."""
    try:
        scene = message.get("scene") or message
        problems = [problem for holder in (scene, message) if (problem := holder.get("problem"))]
        problems = [{"formula": problem} if isinstance(problem, str) else problem for problem in problems]
        methods = list(scene.get("methods", ()))[: limits.METHODS]
        steps = min(float(scene.get("stop", {}).get("max_steps", 500)), limits.STEPS)
        dimension = min(max([2.0, *(float(each.get("dimension", 0)) for each in problems)]), limits.DIMENSIONS)
        samples = max([0.0, *(float(each.get("samples") or 0) for each in problems)])
        # Besides the rows: the family's data, and each method's matrices or remembered pairs.
        numbers = min(samples * dimension, limits.FAMILY_ENTRIES) + sum(
            _numbers_kept(each, dimension) for each in methods
        )
        heavy = (
            length > LIGHT_BYTES
            # Refused in the end, but only after each has been validated.
            or len(scene.get("methods", ())) > limits.METHODS
            or dimension > LIGHT_DIMENSIONS
            or len(methods) * steps > LIGHT_ROWS
            or samples * dimension > LIGHT_ENTRIES
            or any(map(_is_heavy_problem, problems))
            or any(map(_has_long_steps, methods))
            or _is_heavy_link(message.get("link", ""))
            # A small file may unpack to a large one.
            or "content" in message
        )
    except (AttributeError, TypeError, ValueError, RecursionError):
        # Validation will say what is malformed, but may first do heavy work on the parts that are not.
        return Weight(True, 0)
    size = len(methods) * (max(steps, 0) + 2 * dimension)
    if size > limits.SCENE_SIZE:
        text = Text(
            "Methods × (steps + 2 × dimension) is {size}, and the limit is {limit}. Lower one of them.",
            size=f"{size:,.0f}",
            limit=f"{limits.SCENE_SIZE:,}",
        )
        raise TooLargeError(text, "methods")
    size += numbers / NUMBERS_IN_ROW + COPIES * length / ROW_BYTES
    # A NaN, which validation refuses later, must not get into the server's total.
    return Weight(heavy, size if size > 0 else 0)


def _numbers_kept(method: Any, dimension: float) -> float:
    """About how many numbers a method holds between steps, at most."""
    options = method if isinstance(method, dict) else {}
    memory = min(max(float(options.get("memory", 0)), 0), MOST_MEMORY)
    matrices = 3 * dimension**2 if dimension <= limits.MATRIX_DIMENSIONS else 0
    nested = (_numbers_kept(each, dimension) for each in options.values() if isinstance(each, dict))
    return max([2 * memory * dimension, matrices, *nested])


def _is_heavy_link(link: str) -> bool:
    return len(link) > LIGHT_LINK or any(word in unquote(link) for word in ("dimension", "inner_steps"))


def _is_heavy_problem(problem: Any) -> bool:
    return (
        len(problem.get("formula", "")) > LIGHT_CHARACTERS
        or len(problem.get("model", "")) > LIGHT_MODEL
        or isinstance(problem.get("data"), dict)
    )


def _has_long_steps(method: Any) -> bool:
    if not isinstance(method, dict):
        return False
    return float(method.get("inner_steps") or 0) > LIGHT_INNER_STEPS or any(map(_has_long_steps, method.values()))
