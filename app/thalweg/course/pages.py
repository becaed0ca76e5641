"""A lesson as the page shows it. A question is a page of its own, so that the address tells it from its answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.course.lesson import Beat, Dial, Lesson
from thalweg.course.links import scene_of
from thalweg.course.prose import Prose, typeset
from thalweg.scene.scene import Scene, viewed


@dataclass(frozen=True)
class PageDial:
    """A dial, with the part of the scene that it turns."""

    owner: Literal["method", "parameter", "problem"]
    name: str
    run: int
    range: tuple[float, float] | None


@dataclass(frozen=True)
class LessonPage:
    """A question has `choices`, and the page after it has the index of the `right` one."""

    scene: Scene
    text: Prose
    task: Prose | None = None
    dials: list[PageDial] = field(default_factory=list)
    choices: list[Prose] = field(default_factory=list)
    right: int | None = None


def pages_of(name: str, lesson: Lesson) -> list[LessonPage]:
    """Each page's scene names the lesson and its own place in it."""
    pages: list[LessonPage] = []
    for index, beat in enumerate(lesson.beats):
        with _within(f"beats.{index}"):
            pages += _pages(lesson.scene, beat)
    return [replace(page, scene=viewed(page.scene, lesson=name, beat=index)) for index, page in enumerate(pages)]


def _pages(link: str, beat: Beat) -> Iterator[LessonPage]:
    scene, question = scene_of(link, beat.scene), beat.question
    if question:
        choices = [typeset(choice, beat.facts) for choice in question.choices]
        yield LessonPage(
            scene_of(link, beat.scene, question.scene), typeset(question.text, beat.facts), choices=choices
        )
    yield LessonPage(
        scene,
        typeset(beat.text, beat.facts),
        task=typeset(beat.task, beat.facts) if beat.task else None,
        dials=[page_dial(dial, scene) for dial in beat.dials],
        right=question.right if question else None,
    )


def page_dial(dial: Dial, scene: Scene) -> PageDial:
    if dial.name in scene.problem.parameter_values() and scene.problem.kind == "formula":
        return PageDial("parameter", dial.name, dial.run, dial.range)
    if dial.name in type(scene.problem).model_fields.keys() - {"kind"} and scene.problem.kind == "family":
        return PageDial("problem", dial.name, dial.run, dial.range)
    if dial.run < len(scene.methods) and dial.name in type(scene.methods[dial.run]).model_fields.keys() - {"method"}:
        return PageDial("method", dial.name, dial.run, dial.range)
    message = Text("Neither the problem nor run {run} has a setting “{name}”.", run=dial.run, name=dial.name)
    raise InputError(message, "dials")


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.field = f"{place}.{error.field}" if error.field else place
        raise
