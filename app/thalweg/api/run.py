"""`thalweg.run`."""

from typing import Unpack

from numpy.typing import ArrayLike

from thalweg.api.arguments import MethodsLike, Options, ProblemLike, scene_of
from thalweg.api.progress import run_with_progress
from thalweg.api.result import Result
from thalweg.user_code.faults import raising_faults


def run(
    problem: ProblemLike,
    start: ArrayLike | None = None,
    methods: MethodsLike | None = None,
    *,
    progress: bool = True,
    **options: Unpack[Options],
) -> Result:
    """Run methods on a formula, a function or a model, or run a whole scene, whose parts the other arguments replace.

    A method is a name, a dict, a class or an object. The options are `parameters`, `constraints`, `regulariser`,
    `max_steps`, `tolerance`, `view` and, with a function, `gradient`, `hessian` and `product`.
    Bad input raises `InputError`. A long run shows its `progress` on stderr, and Ctrl+C returns the steps so far.
    """
    scene = scene_of(problem, start, methods, **options)
    result, scene = raising_faults(lambda: run_with_progress(scene, progress))
    scene.release()
    return Result(**vars(result), _scene=scene)
