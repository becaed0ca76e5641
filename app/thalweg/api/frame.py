"""A page as the HTML of a notebook's output."""

from collections.abc import Iterable
from html import escape

from thalweg.core.text import Text

FRAME_HEIGHT = 620


def framed(notes: Iterable[str], page: str, name: str = "") -> str:
    return "".join(f"<p>{escape(note)}</p>" for note in notes) + (
        f'<iframe title="{Text("Replay")}" name="{name}" sandbox="allow-scripts allow-downloads" allow="fullscreen" '
        f'style="width: 100%; height: {FRAME_HEIGHT}px; border: 0" srcdoc="{escape(page)}"></iframe>'
    )
