"""`thalweg.serve`. The server is imported only when it is called."""

from contextlib import suppress
from secrets import token_hex
from typing import Any, Protocol, Unpack

import numpy as np
from numpy.typing import ArrayLike

from thalweg.api.arguments import MethodLike, MethodsLike, Options, ProblemLike, is_method, method_list, scene_of
from thalweg.core.validation import validate
from thalweg.scene.link import read_link, write_link
from thalweg.scene.scene import Scene
from thalweg.user_code.faults import is_built_in


class Serving(Protocol):
    """A server that runs in the background."""

    @property
    def address(self) -> str: ...

    def stop(self) -> None: ...


_BY_ADDRESS: dict[tuple[str, int | None], Serving] = {}


def serve(
    problem: ProblemLike | MethodLike | None = None,
    start: ArrayLike | None = None,
    methods: MethodsLike | None = None,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    open_browser: bool = True,
    block: bool | None = None,
    **options: Unpack[Options],
) -> Serving | None:
    """Open the page on what `thalweg.run` would run. With no problem, your own methods join the opening scene.

    In a script this serves until Ctrl+C. In a notebook, or with `block=False`, it returns at once with an object
    that has `address` and `stop()`, and takes over from an earlier call with the same host and port.
    """
    from thalweg.editing.setup import HELD_SCENES
    from thalweg.server import launch

    scene = _scene(problem, start, methods, options)
    link, own = write_link(scene), ""
    read_link(link)  # What the page could not open is better refused here.
    if open_browser and scene.problem.for_sharing() is not scene.problem:
        # The address is printed, and may be published. Only the tab that opens here gets the whole table.
        HELD_SCENES[own := f"#{token_hex(16)}"] = scene
    if port != 0 and (earlier := _BY_ADDRESS.pop((host, port), None)):
        earlier.stop()
    if not _loop_is_running() if block is None else block:
        # Other processes would not know the user's code.
        launch.serve(host, port, open_browser=open_browser, fragment=f"#{link}", own=own, workers=0)
        return None
    serving = _BY_ADDRESS[host, port] = launch.start(
        host, port, open_browser=open_browser, fragment=f"#{link}", own=own
    )
    return serving


def _scene(problem: Any, start: ArrayLike | None, methods: Any, options: Options) -> Scene:
    from thalweg.editing.presets import presets
    from thalweg.editing.window import natural_window, telling_start

    if methods is None and (is_method(problem) or isinstance(problem, list | tuple)):
        problem, methods = None, problem
    if problem is None:
        problem = presets().opening
        chosen = _parts(problem.problem, [] if methods is None else method_list(methods)).methods
        joins = not any(is_built_in(type(method).__module__) for method in chosen)
        methods = [*chosen, *problem.methods] if joins else chosen
    elif isinstance(problem, str) and start is None:
        f = _parts({"formula": problem, "parameters": options.get("parameters") or {}}, []).objective
        with np.errstate(all="ignore"):
            start = telling_start(f, natural_window(f))
    return scene_of(problem, start, methods, **options)


def _parts(problem: object, methods: object) -> Scene:
    """A scene that need not be whole enough to run."""
    return validate(Scene, {"problem": problem, "methods": methods})


def _loop_is_running() -> bool:
    import asyncio

    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False
