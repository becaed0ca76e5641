"""How much memory a job may come to hold, which has to be known before it begins."""

from typing import Any

from thalweg.core import limits
from thalweg.core.errors import TooLargeError
from thalweg.core.text import Text
from thalweg.methods.lbfgs import MOST_MEMORY
from thalweg.problems.classifier import ClassifierProblem

ROW_BYTES = 250
NUMBERS_IN_ROW = ROW_BYTES / 8
# A table or a file is held as text, as parsed JSON, again in a worker, and as cells.
COPIES = 10


def size_of(message: Any) -> float:
    """In rows of `ROW_BYTES`, from a message that is not yet validated. Raises `TooLargeError`."""
    try:
        scene = message.get("scene") or message
        problems = [problem for holder in (scene, message) if (problem := holder.get("problem"))]
        problems = [{"formula": problem} if isinstance(problem, str) else problem for problem in problems]
        methods = list(scene.get("methods", ()))[: limits.METHODS]
        steps = min(float(scene.get("stop", {}).get("max_steps", 500)), limits.STEPS)
        dimension = min(max([2.0, *(_dimension(each) for each in problems)]), limits.DIMENSIONS)
        samples = max([0.0, *(float(each.get("samples") or each.get("points") or 0) for each in problems)])
        # Besides the rows: the family's data, and each method's matrices or remembered pairs.
        numbers = min(samples * dimension, limits.FAMILY_ENTRIES) + sum(
            _numbers_kept(each, dimension) for each in methods
        )
        values = (value for holder in (message, *problems) for value in holder.values())
        length = sum(len(value) for value in values if isinstance(value, str))
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError):
        return 0  # Validation will say what is malformed.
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
    return size if size > 0 else 0


def _dimension(problem: Any) -> float:
    if problem.get("kind") != "classifier":
        return float(problem.get("dimension", 0))
    # Roughly, since its inputs and classes are known only once a table has been read.
    width, depth = (
        float(problem.get(name, ClassifierProblem.model_fields[name].default)) for name in ("width", "depth")
    )
    return width * (width * max(depth - 1, 0) + depth + 4)


def _numbers_kept(method: Any, dimension: float) -> float:
    """About how many numbers a method holds between steps, at most."""
    options = method if isinstance(method, dict) else {}
    memory = min(max(float(options.get("memory", 0)), 0), MOST_MEMORY)
    matrices = 3 * dimension**2 if dimension <= limits.MATRIX_DIMENSIONS else 0
    nested = (_numbers_kept(each, dimension) for each in options.values() if isinstance(each, dict))
    return max([2 * memory * dimension, matrices, *nested])
