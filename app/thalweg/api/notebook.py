"""A result that is live in a notebook. It has two outputs: a frame with the replay, and a widget that shows nothing.

The frame is not inside the widget, since JupyterLab shows only an error for a widget whose kernel has gone.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextvars import Context
from secrets import token_hex
from typing import Any

from anywidget import AnyWidget
from IPython.display import display
from traitlets import Unicode

from thalweg.api.frame import framed
from thalweg.core.static import STATIC
from thalweg.dispatch.turns import Turns
from thalweg.exports.replay import replay_html
from thalweg.methods.base.method import HELD_METHODS, Method, known_methods
from thalweg.page import bundle
from thalweg.problems.python.problem import HELD_FUNCTIONS, PythonProblem, known_functions
from thalweg.runs.result import to_json
from thalweg.scene.scene import Scene

# It hides that error, which would stand under the picture in a notebook that is opened again.
HIDE_WIDGET = '<style>.jp-OutputArea-child:has(iframe[name^="thalweg-"]) + * { display: none !important }</style>'


def display_live(scene: Scene, notes: Iterable[str], text: str) -> None:
    relay = KernelRelay(scene)
    script = bundle.script({"js/state/connection.js": "js/notebook/connection.js"}, "js/notebook/main.js")
    page = relay.context.run(replay_html, scene, script)
    display({"text/plain": text, "text/html": framed(notes, page, relay.frame) + HIDE_WIDGET}, raw=True)
    display(relay)


class KernelRelay(AnyWidget):  # type: ignore[misc]
    """Carries a frame's requests. A notebook may save a widget's state, so the scene is no part of that."""

    _esm = (STATIC / "js/notebook/relay.js").read_text(encoding="utf-8")
    # The name of the frame that it serves.
    frame = Unicode().tag(sync=True)

    def __init__(self, scene: Scene) -> None:
        super().__init__(frame=f"thalweg-{token_hex(16)}")
        self._problem = scene.problem
        # One output can be open in several windows.
        self._clients: defaultdict[str, Turns] = defaultdict(Turns)
        self.context = Context()
        self.context.run(_hold_names, scene)
        self.on_msg(self._reply)

    def _reply(self, _widget: object, call: dict[str, Any], _buffers: object) -> None:
        """Once for each call and never unasked, since Colab does not deliver what is sent in the background."""
        turns = self._clients[call["client"]]
        replies = self.context.run(turns.take, call["messages"])
        reply = {"replies": [each.decode() for each in replies], "unfinished": turns.unfinished}
        if call["first"]:
            # The recording has only the columns that a fit uses.
            reply["problem"] = to_json(self._problem).decode()
        self.send({"client": call["client"], "number": call["number"], **reply})

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With nothing to see in a viewer that runs no widgets."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": "", "text/html": "<span></span>"}, metadata


def _hold_names(scene: Scene) -> None:
    """A later cell may give a name to other code, as each `lambda` does, and this result must keep its own."""
    problem = scene.problem
    own = {problem.function: problem.objective()} if isinstance(problem, PythonProblem) else {}
    HELD_FUNCTIONS.set(known_functions() | own)
    HELD_METHODS.set(known_methods() | _classes(scene.methods))


def _classes(values: Iterable[object]) -> dict[str, type[Method]]:
    """Of the methods among these, and of those inside them."""
    found: dict[str, type[Method]] = {}
    for each in values:
        if isinstance(each, Method):
            found |= _classes(vars(each).values()) | {each.method: type(each)}
    return found
