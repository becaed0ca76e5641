"""Writes a site into a folder that may also hold the user's own files, and an earlier build."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.exports.site.files import MARK, PAGE, PARTS

# Nobody else gives a file such a name.
_PART = re.compile(r"[a-z]+-[0-9a-f]{16}(\.bin)?")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        file, reason = error.filename or folder, error.strerror or error
        raise InputError(Text("Cannot write {file}: {reason}.", file=file, reason=reason)) from None


def check_folder(folder: Path) -> None:
    """Raises `InputError` if the site would take the place of a page of the user's."""
    with _writing(folder), suppress(FileNotFoundError):
        if MARK.encode() not in (folder / PAGE).read_bytes():
            message = Text(
                "{file} is not a Thalweg site's, and would be replaced. Give the site a folder of its own, "
                "such as {folder}.",
                file=folder / PAGE,
                folder=folder / "thalweg",
            )
            raise InputError(message)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """In order, and each file whole or not at all, so a folder that is being served always holds a working site."""
    check_folder(folder)
    with _writing(folder):
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft := folder / PARTS / f"draft-{0:016}").write_bytes(data)
            draft.replace(folder / name)
        current = {Path(name).parts[1] for name in files if name.startswith(f"{PARTS}/")}
        for part in list((folder / PARTS).iterdir()):
            if _PART.fullmatch(part.name) and part.name not in current:
                rmtree(part) if part.is_dir() else part.unlink()
