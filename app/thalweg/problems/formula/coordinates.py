"""Chooses which of a formula's names are its coordinates."""

from collections.abc import Collection

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.problems.formula.names import natural_order, stem_and_index
from thalweg.problems.formula.reading import Reading

# Where several names have indices, as in a1·w1² + a2·w2², the first of these that occurs is the point.
USUAL_STEMS = "xXwθupqvzβ"


def coordinates(reading: Reading, others: Collection[str] = ()) -> tuple[str, ...]:
    """`others` are the names in the constraints. With any, there may be more than two coordinates."""
    is_constrained = bool(others)
    own = [name for name in reading.names if name not in reading.defaults]
    # The x of a constraint does not make parameters of the formula's x1 and x2.
    others = {*others} - {stem_and_index(name)[0] for name in _indexed(own)}
    free = sorted({*own, *others} - {*reading.defaults}, key=natural_order) if others else own
    letters = _letters(free, is_constrained)
    chosen = _declared(reading, free) or letters or _indexed(free) or (own if len(own) > 1 else free)
    position = reading.tree.position
    if not set(chosen) & set(free):
        raise InputError(Text("The formula has no variable. Use x, or x and y."), position=position)
    if len(set(chosen)) < len(chosen):
        raise InputError(Text("The heading names the same variable twice."), position=0)
    if is_constrained and len(chosen) > limits.COORDINATES:
        message = Text("A formula with constraints can have at most {limit} variables.", limit=limits.COORDINATES)
        raise TooLargeError(message, position=position)
    if not is_constrained and len(chosen) > 2:
        message = Text(
            "There are {count} variables ({names}), but a formula can have one or two. "
            "Start with “f({first}, {second}) =” to make the others parameters.",
            count=len(chosen),
            names=", ".join(chosen),
            first=chosen[0],
            second=chosen[1],
        )
        raise InputError(message, position=reading.names.get(chosen[2], position))
    return tuple(chosen)


def _declared(reading: Reading, free: list[str]) -> list[str]:
    """A declared name that only occurs with indices, as in `lambda x: x[0] + x[1]`, stands for them."""
    chosen = []
    for name in reading.declared:
        entries = [] if name in free else _by_stem(free).get(stem_and_index(name)[0], [])
        is_vector = entries and not stem_and_index(name)[1]
        # Phones capitalise at will, so f(x, y) = X^2 + y^2 has no parameter X.
        other_case = name in {*"xyXY"} - {*free} and name.swapcase() in {*free} - {*reading.declared}
        chosen += entries if is_vector else [name.swapcase() if other_case else name]
    return chosen


def _letters(free: list[str], is_constrained: bool) -> list[str]:
    """x and y. With constraints z joins them, and then w."""
    found = {letter: letter if letter in free else letter.upper() for letter in "xyzw"}
    found = {letter: name for letter, name in found.items() if name in free}
    in_space = is_constrained and "z" in found and found.keys() & {"x", "y"}
    return [name for letter, name in found.items() if in_space or letter in "xy"]


def _indexed(free: list[str]) -> list[str]:
    vectors = {stem: entries for stem, entries in _by_stem(free).items() if len(entries) > 1}
    usual = [stem for stem in USUAL_STEMS if stem in vectors]
    return vectors[(usual or [*vectors])[0]] if usual or len(vectors) == 1 else []


def _by_stem(names: list[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        stem, index = stem_and_index(name)
        if index.isdigit():
            groups.setdefault(stem, []).append(name)
    return groups
