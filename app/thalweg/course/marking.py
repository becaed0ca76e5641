"""Marks one link against a challenge. Only the challenge says what the terms are."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from thalweg.core.errors import InputError
from thalweg.core.text import Text, number
from thalweg.course.challenge import status_of
from thalweg.course.syllabus import linked_scene
from thalweg.methods.base.method import Method
from thalweg.problems.fit import FitProblem
from thalweg.protocol.slices import finished
from thalweg.scene.link import method_text, read_link
from thalweg.scene.scene import Scene, read_scene

# A run is followed past the budget, to say by how much it misses, but only so many times as far.
OVERRUN, LEAST_FOLLOWED = 10, 1000


@dataclass(frozen=True)
class Marked:
    """`cost` and `method` are those of the cheapest run that reaches the goal."""

    met: Literal["yes", "no", "unknown"]
    cost: float | None = None
    method: str = ""
    changed: tuple[str, ...] = ()
    note: str = ""


_challenge_of = lru_cache(maxsize=1)(read_link)


def mark(challenge_link: str, link: str) -> Marked:
    challenge = _challenge_of(challenge_link)
    budget, tolerance = challenge.view.budget or 0, challenge.stop.tolerance
    try:
        handed_in = linked_scene(link)
        stop = handed_in.stop.model_copy(update={"tolerance": tolerance})
        scene = read_scene(handed_in.model_copy(update={"view": challenge.view, "stop": stop}))
    except InputError as error:
        return Marked("no", note=Text("The link does not open: {fault}", fault=error.message))
    differs = {
        "problem": not _same_problem(challenge, scene),
        "start": not _starts(scene) <= _starts(challenge) | {tuple(challenge.start_point.tolist())},
        "methods": _names(scene) != _names(challenge),
        "options": not _keeps_options(challenge, scene),
        "stop": handed_in.stop != challenge.stop,
    }
    broken = [part for part in differs if differs[part] and part in challenge.view.locked]
    terms = {"budget": handed_in.view.budget not in (None, budget), "tolerance": handed_in.stop.tolerance != tolerance}
    restored = [term for term in terms if terms[term]]
    most = max(OVERRUN * budget, LEAST_FOLLOWED)
    status = finished(status_of(scene, most))

    notes = []
    if status.run is None:
        notes.append(Text("No run reaches the goal within its steps and {most} gradients.", most=number(most, 9)))
    elif not status.met:
        notes.append(Text("Over the budget of {budget}.", budget=budget))
    if broken:
        notes.append(Text("A locked part was changed."))
    if restored:
        notes.append(Text("Marked with the challenge's own budget and tolerance."))
    if free := [part for part in ("problem", "start") if differs[part] and part not in broken]:
        notes.append(Text("Changed, but not locked: {parts}.", parts=", ".join(free)))
    if not all(each.computes for each in scene.methods):
        notes.append(Text("Given points do not count."))
    method = "" if status.run is None else method_text(scene.methods[status.run])
    return Marked(
        "yes" if status.met and not broken else "no", status.cost, method, (*broken, *restored), " ".join(notes)
    )


def _same_problem(challenge: Scene, scene: Scene) -> bool:
    first, second = challenge.problem, scene.problem
    if isinstance(first, FitProblem) and isinstance(second, FitProblem) and first != second:
        # A link of format 1 spells out how its table is read.
        first, second = first.read_literally(), second.read_literally()
    return challenge.seed == scene.seed and first.for_sharing() == second.for_sharing()


def _starts(scene: Scene) -> set[tuple[float, ...]]:
    return {tuple(scene.start_of(each).tolist()) for each in scene.methods if each.computes}


def _names(scene: Scene) -> list[str]:
    return [each.method for each in scene.methods]


def _options(method: Method) -> Method:
    return method.model_copy(update=dict.fromkeys(method.run_options()))


def _keeps_options(challenge: Scene, scene: Scene) -> bool:
    """Methods may come and go, but one that comes has its defaults."""
    before, after = ([_options(each) for each in one.methods if each.computes] for one in (challenge, scene))
    if _names(challenge) == _names(scene):
        return before == after
    return all(each in before or each == type(each).model_validate({}) for each in after)
