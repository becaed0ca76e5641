"""The list of lessons, and one lesson's pages."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.views.course.pages import LessonPage
from thalweg.views.course.shelf import BUILT_IN, LessonFile, shelf
from thalweg.views.request import Job, Request


@dataclass(frozen=True)
class Listing:
    name: str
    title: dict[str, str]
    part: Literal["main", "elective", "own"]


@dataclass(frozen=True)
class Syllabus:
    """`faults` has a message for each file that cannot be read."""

    lessons: list[Listing]
    faults: list[str]
    type: Literal["syllabus"] = "syllabus"


class SyllabusRequest(Request):
    type: Literal["syllabus"] = "syllabus"

    def answer(self) -> Job:
        syllabus = Syllabus([], [])
        for file in shelf().values():
            try:
                syllabus.lessons.append(_listing(file))
            except InputError as error:
                syllabus.faults.append(error.message)
            yield ()
        yield [syllabus]


def _listing(file: LessonFile) -> Listing:
    lesson = file.lesson()
    title = {"en": lesson.title.en or lesson.title.zh, "zh": lesson.title.zh or lesson.title.en}
    if not (BUILT_IN / file.path.name).exists():
        return Listing(file.name, title, "own")
    return Listing(file.name, title, "elective" if lesson.elective else "main")


@dataclass(frozen=True)
class OpenLesson:
    listing: Listing
    pages: list[LessonPage]
    type: Literal["lesson"] = "lesson"


class LessonRequest(Request):
    type: Literal["lesson"] = "lesson"
    name: str = Field(max_length=100)

    def answer(self) -> Job:
        files = shelf()
        if self.name not in files:
            raise InputError(Text("This server has no lesson “{name}”.", name=self.name), "lesson")
        yield [OpenLesson(_listing(files[self.name]), files[self.name].pages())]
