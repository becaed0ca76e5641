"""How much the server takes on. A class shares one address, so nothing is rationed by address."""

from dataclasses import dataclass
from typing import Any

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text

# The field of a fault by which a client knows that it may simply ask again.
BUSY = "server"

# Past these, one indivisible piece of work can outlast a slice, so it is kept away from everybody's drags.
LIGHT_BYTES = 20_000
LIGHT_CHARACTERS = 600
LIGHT_DIMENSIONS = 100
LIGHT_SAMPLES = 500
LIGHT_INNER_STEPS = 200
LIGHT_ROWS = 100_000


class BusyError(InputError):
    def __init__(self, message: Text | None = None) -> None:
        super().__init__(message or Text("The server is too busy. Try again in a moment."), BUSY)


@dataclass(frozen=True)
class Weight:
    """`size` stands for the memory that an answer may hold, in rows of about 250 bytes."""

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
        link = message.get("link", "")
        heavy = (
            length > LIGHT_BYTES
            or dimension > LIGHT_DIMENSIONS
            or len(methods) * steps > LIGHT_ROWS
            or any(map(_is_heavy_problem, problems))
            or any(map(_has_long_steps, methods))
            or len(link) > 2 * LIGHT_CHARACTERS
            or any(word in link for word in ("dimension=", "inner_steps="))
        )
    except (AttributeError, TypeError, ValueError, RecursionError):
        # It is malformed, and validation will say how.
        return Weight(length > LIGHT_BYTES, 0)
    size = len(methods) * (max(steps, 0) + 2 * dimension)
    if size > limits.SCENE_SIZE:
        text = Text(
            "Methods × (steps + 2 × dimension) is {size}, and the limit is {limit}. Lower one of them.",
            size=f"{size:,.0f}",
            limit=f"{limits.SCENE_SIZE:,}",
        )
        raise TooLargeError(text, "methods")
    return Weight(heavy, size if size > 0 else 0)


def _is_heavy_problem(problem: Any) -> bool:
    return (
        len(problem.get("formula") or problem.get("model") or "") > LIGHT_CHARACTERS
        or isinstance(problem.get("data"), dict)
        or float(problem.get("samples") or 0) > LIGHT_SAMPLES
    )


def _has_long_steps(method: Any) -> bool:
    if not isinstance(method, dict):
        return False
    return float(method.get("inner_steps") or 0) > LIGHT_INNER_STEPS or any(map(_has_long_steps, method.values()))
