"""The page's requests for a file."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from thalweg.exports.live import live_in_slices
from thalweg.exports.progress import ExportProgress
from thalweg.exports.replay import replay_in_slices
from thalweg.exports.result_text import csv_parts
from thalweg.panels.paths import whole_run
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.protocol.slices import Sliced
from thalweg.runs.driver import result_of
from thalweg.scene.scene import Scene

PART_CHARACTERS = 250_000
# Without it Excel reads a Greek or Chinese name in some local encoding.
BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class ExportPart:
    """`place` counts the parts from 0, as an answer that was cut off begins again."""

    place: int
    text: str
    type: Literal["export_part"] = "export_part"


class ExportRequest(Request):
    """Answered with the file's text, a part at a time."""

    background: ClassVar[bool] = True

    type: Literal["export"] = "export"
    scene: RunnableScene
    format: Literal["html", "live", "csv"]

    def answer(self) -> Job:
        text = yield from text_in_slices(self.scene, self.format)
        for start in range(0, len(text), PART_CHARACTERS):
            yield [ExportPart(start // PART_CHARACTERS, text[start : start + PART_CHARACTERS])]


def text_in_slices(scene: Scene, form: str) -> Generator[Sequence[ExportProgress], None, str]:
    return {"html": replay_in_slices, "live": live_in_slices, "csv": _iterates}[form](scene)


def _iterates(scene: Scene) -> Sliced[str]:
    runs = []
    for index in range(len(scene.methods)):
        runs.append((yield from whole_run(scene, index)).driver.finish())
    parts = []
    for part in csv_parts(result_of(scene, runs)):
        parts.append(part)
        yield ()
    text = "".join(parts)
    return text if text.isascii() else BYTE_ORDER_MARK + text
