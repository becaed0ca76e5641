"""Finds and reads lesson files: the built-in ones, and a lecturer's folder."""

import os
import re
import tomllib
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import validate
from thalweg.course.lesson import Lesson
from thalweg.course.pages import LessonPage, pages_of

BUILT_IN = Path(__file__).parent / "lessons"
# The folder is kept in the environment, which worker processes inherit.
FOLDER_VARIABLE = "THALWEG_LESSONS"


@dataclass(frozen=True)
class LessonFile:
    path: Path

    @property
    def name(self) -> str:
        """A number in front only orders the files, so renumbering breaks no link."""
        return re.sub(r"^\d+-(?=.)", "", self.path.stem)

    def lesson(self) -> Lesson:
        """Raises an `InputError` that names the file, as `pages` does."""
        try:
            return _parsed(self.path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise self._with_file_name(error) from None

    def pages(self) -> list[LessonPage]:
        lesson = self.lesson()
        try:
            return pages_of(self.name, lesson)
        except InputError as error:
            raise self._with_file_name(error) from None

    def _with_file_name(self, error: Exception) -> InputError:
        if isinstance(error, InputError) and error.field:
            return InputError(
                Text("{file}, at {place}: {fault}", file=self.path.name, place=error.field, fault=error.message)
            )
        # An OSError's own text would show visitors the server's paths.
        fault = getattr(error, "message", None) or getattr(error, "strerror", None) or str(error)
        return InputError(Text("{file}: {fault}", file=self.path.name, fault=fault))


@lru_cache(maxsize=256)
def _parsed(source: str) -> Lesson:
    return validate(Lesson, tomllib.loads(source, parse_float=Decimal))


def files_in(folder: Path) -> list[LessonFile]:
    return [LessonFile(path) for path in sorted(folder.glob("*.toml")) if not path.name.startswith(".")]


def lesson_files() -> dict[str, LessonFile]:
    """Every lesson by its name. A lecturer's takes the place of a built-in one of the same name."""
    own = os.environ.get(FOLDER_VARIABLE)
    return {file.name: file for file in files_in(BUILT_IN) + (files_in(Path(own)) if own else [])}


def use_lessons(folder: str | Path) -> None:
    """Serve this folder's lessons too, here and in every process started from now on. Raises `InputError`."""
    files = files_in(Path(folder))
    if not files:
        raise InputError(Text("There are no lesson files (*.toml) in “{folder}”.", folder=folder))
    for file in files:
        file.pages()
    os.environ[FOLDER_VARIABLE] = str(Path(folder).resolve())
