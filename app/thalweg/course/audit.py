"""Holds a lesson against the engine: every fact is true, and every number in the prose has a source."""

import re
from collections.abc import Iterator
from decimal import Decimal

from thalweg.core.errors import InputError
from thalweg.core.text import Text, number
from thalweg.course.dials import dial_settings
from thalweg.course.facts import Fact
from thalweg.course.files import LessonFile
from thalweg.course.lesson import Beat
from thalweg.course.links import merged, scene_of
from thalweg.course.prose import FORMULA, REFERENCE
from thalweg.scene.view import View

_NUMBER = re.compile(r"10\^\{(-?\d+)\}|\d+(?:\.\d+)?(?:e-?\d+)?")
# Maths needs these, and powers such as x^3, without claiming anything.
_POWER = re.compile(r"(?<!10)\^\d")
_ALGEBRA = {0.0, 1.0, 2.0}


def audit(file: LessonFile) -> list[str]:
    """A message for each fault."""
    try:
        file.pages()
    except InputError as error:
        return [error.message]
    lesson = file.lesson()
    return [
        Text("{file}, at {place}: {fault}", file=file.path.name, place=f"beats.{index}", fault=fault)
        for index, beat in enumerate(lesson.beats)
        for fault in (*_false_facts(lesson.scene, beat), *_loose_numbers(lesson.scene, beat))
    ]


def _false_facts(link: str, beat: Beat) -> Iterator[Text]:
    if beat.question and not beat.facts:
        yield Text("No fact backs the answer to the question.")
    for name, fact in beat.facts.items():
        if fault := _fault_across(name, fact, link, beat) if fact.across else _fault_of(name, fact, link, beat.scene):
            yield fault


def _fault_across(name: str, fact: Fact, link: str, beat: Beat) -> Text | None:
    dials = [dial for dial in beat.dials if dial.name in fact.across]
    try:
        if missing := set(fact.across) - {dial.name for dial in dials}:
            raise InputError(Text("The beat has no dial “{name}”.", name=min(missing)))
        for values, whole in dial_settings(scene_of(link, beat.scene, fact.scene), dials):
            claim = {"equals": Decimal(values[str(fact.equals)])} if fact.equals in values else {}
            if fault := _fault_of(name, fact.model_copy(update={"scene": "", **claim}), whole):
                setting = ", ".join(f"{dial} = {value}" for dial, value in values.items())
                return Text("With {setting}: {fault}", setting=setting, fault=fault)
    except (LookupError, ValueError) as error:
        return Text("The fact “{name}” cannot be measured: {reason}", name=name, reason=error)
    return None


def _fault_of(name: str, fact: Fact, *links: str) -> Text | None:
    try:
        found = fact.measured(*links)
    except (LookupError, ValueError) as error:
        return Text("The fact “{name}” cannot be measured: {reason}", name=name, reason=error)
    if fact.agrees_with(found):
        return None
    written = found if isinstance(found, str) else ", ".join(number(each, 6) for each in found)
    return Text("The fact “{name}” is false. The engine gives {found}.", name=name, found=written)


def _loose_numbers(link: str, beat: Beat) -> Iterator[Text]:
    """A number may be written out only where it is a setting of the beat's scene or of a fact's."""
    scenes = [merged(link, beat.scene, change) for change in ("", *(fact.scene for fact in beat.facts.values()))]
    values = [value for scene in scenes for name in scene.keys() - View.model_fields.keys() for value in scene[name]]
    settings = _numbers(" ".join(values)) | {float(fact.until) for fact in beat.facts.values() if fact.until}
    for words in beat.passages():
        for source in (words.en, words.zh):
            prose = REFERENCE.sub("", source)
            loose = (_numbers(FORMULA.sub(" ", prose)) | (_numbers(_POWER.sub("", prose)) - _ALGEBRA)) - settings
            yield from (Text("No fact or setting backs the number {number}.", number=number(x)) for x in sorted(loose))


def _numbers(text: str) -> set[float]:
    return {float(f"1e{found[1]}" if found[1] else found[0]) for found in _NUMBER.finditer(text)}
