"""Writes a scene to a file, in the form that the file's suffix names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import validate
from thalweg.exports.files import text_in_slices
from thalweg.protocol.slices import finished
from thalweg.scene.scene import Scene, viewed
from thalweg.scene.view import View

PICTURES = ("svg", "png", "pdf", "gif")
FORMS = ("html", *PICTURES, "csv")
USUAL_SIZE = (960, 540)
SHORTEST_SIDE, LONGEST_SIDE = 240, 3000


def save(
    scene: Scene, file: Path, view: Mapping[str, object], size: tuple[int, int] | None, live: bool = False
) -> None:
    """`view` replaces fields of the scene's. On an `InputError`, an earlier file of that name stays as it was."""
    form = file.suffix.lower().removeprefix(".")
    if form not in FORMS:
        suffixes = ", ".join(f".{each}" for each in FORMS)
        raise InputError(Text("The name {file} must end in one of {suffixes}.", file=file, suffixes=suffixes))
    if live and form != "html":
        raise InputError(Text("Only an .html file can be live."))
    if size is not None and form not in PICTURES:
        raise InputError(Text("Only a picture has a size."))
    scene = viewed(scene, **dict(validate(View, {**dict(scene.view), **view})))
    with _replacing(file) as stream:
        if form in PICTURES:
            stream.write(_picture(scene, form, size or USUAL_SIZE))
        else:
            stream.write(finished(text_in_slices(scene, "live" if live else form)).encode())


def _picture(scene: Scene, form: str, size: tuple[int, int]) -> bytes:
    if len(size) != 2 or not all(isinstance(side, int) and SHORTEST_SIDE <= side <= LONGEST_SIDE for side in size):
        message = Text(
            "A size is a width and a height, such as 960x540, each from {least} to {most}.",
            least=SHORTEST_SIDE,
            most=LONGEST_SIDE,
        )
        raise InputError(message, "size")
    if not all(map(find_spec, ("playwright", "fontTools", "brotli"))):
        raise InputError(Text("Pictures need an extra. Run: pip install 'thalweg[figures]'"))
    from thalweg.api.pictures import draw

    return draw(scene, form, size)


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    """The draft is opened first, so that a folder that cannot be written to is refused before any work."""
    target = file.resolve()
    draft = target.with_name(f".thalweg-{token_hex(8)}")
    try:
        with draft.open("xb") as stream:
            try:
                yield stream
                stream.close()
                draft.replace(target)
            finally:
                stream.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(Text("Cannot write {file}: {reason}.", file=file, reason=error.strerror or error)) from None
