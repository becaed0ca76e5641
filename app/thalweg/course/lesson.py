"""What a lesson file holds. `docs/lessons.md` describes it for authors."""

from collections.abc import Iterator
from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import Model
from thalweg.course.facts import Fact
from thalweg.scene.dials import Dial

Topic: TypeAlias = Literal["constraints", "training"]


class Words(Model):
    """Prose with `$maths$` and `@facts`. Either language stands in for the other where that is missing."""

    en: str = ""
    zh: str = ""

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (self.en or self.zh):
            raise InputError(Text("Give the text as “en”, as “zh” or as both."))
        return self


class Question(Model):
    """Asked before its beat is shown, over the beat's scene with the changes in `scene`."""

    text: Words
    choices: tuple[Words, ...] = Field(min_length=2)
    right: int = Field(ge=0)
    scene: str = "m=&panels=map"

    @model_validator(mode="after")
    def _check_right(self) -> Self:
        if self.right >= len(self.choices):
            raise InputError(Text("“right” counts the choices from 0, and is past the last."), "right")
        return self


class Beat(Model):
    scene: str = ""
    question: Question | None = None
    text: Words
    task: Words | None = None
    dials: tuple[Dial, ...] = ()
    facts: dict[str, Fact] = Field(default_factory=dict)

    def passages(self) -> Iterator[Words]:
        if self.question:
            yield from (self.question.text, *self.question.choices)
        yield self.text
        if self.task:
            yield self.task


class Lesson(Model):
    """Each `scene` is part of a link. A beat's changes the lesson's, and a question's or a fact's the beat's."""

    title: Words
    elective: bool = False
    topic: Topic | None = None
    scene: str = ""
    beats: tuple[Beat, ...] = Field(min_length=1)
