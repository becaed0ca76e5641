"""A lesson as the page shows it. A question is a page of its own, so that the address tells it from its answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from thalweg.core.errors import InputError
from thalweg.course.lesson import Beat, Lesson
from thalweg.course.links import scene_of
from thalweg.course.prose import Prose, typeset
from thalweg.scene.dials import PageDial, page_dial
from thalweg.scene.scene import Scene, viewed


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
        dials=[page_dial(dial, scene.problem, scene.methods) for dial in beat.dials],
        right=question.right if question else None,
    )


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.field = f"{place}.{error.field}" if error.field else place
        raise
