"""A lesson's prose, cut into text and typeset maths, with its facts filled in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from thalweg.core.errors import InputError
from thalweg.core.text import Text, numeral
from thalweg.course.facts import Fact
from thalweg.course.lesson import Words
from thalweg.geometry.typeset import mathml

REFERENCE = re.compile(r"(?<![A-Za-z])@([A-Za-z_][A-Za-z0-9_]*)")
# A formula takes its punctuation with it, so that no line starts with a comma.
FORMULA = re.compile(r"(?<!\\)(\${1,2})(.+?)\1([,.:;?)，。：；？、）°]*)", re.DOTALL)
_MARKUP = re.compile(r"\\(href|style|class)(?![A-Za-z])")


@dataclass(frozen=True)
class Span:
    """Plain text, or a formula and then the punctuation that follows it."""

    text: str
    mathml: str | None = None
    displayed: bool = False


@dataclass(frozen=True)
class Prose:
    en: list[Span]
    zh: list[Span]


def typeset(words: Words, facts: Mapping[str, Fact]) -> Prose:
    return Prose(_spans(words.en or words.zh, facts), _spans(words.zh or words.en, facts))


def _spans(source: str, facts: Mapping[str, Fact]) -> list[Span]:
    plain, *rest = FORMULA.split(source.strip())
    spans = [_text(plain, facts)]
    for fence, latex, punctuation, plain in zip(*[iter(rest)] * 4, strict=True):
        displayed = fence == "$$"
        spans += [Span(punctuation, _maths(_filled(latex, facts, True), displayed), displayed), _text(plain, facts)]
    return [span for span in spans if span.text or span.mathml]


def _text(source: str, facts: Mapping[str, Fact]) -> Span:
    if re.search(r"(?<!\\)\$", source):
        raise InputError(Text("A “$” is not closed in “{text}”. Write \\$ for a dollar sign.", text=source))
    return Span(_filled(source, facts, False).replace(r"\$", "$"))


def _maths(latex: str, displayed: bool) -> str:
    if _MARKUP.search(latex):
        raise InputError(Text("The formula “{formula}” holds a link or a style, and only maths may.", formula=latex))
    try:
        written = mathml(latex)
    except Exception as error:
        # The converter's faults have no common base.
        raise InputError(Text("The formula “{formula}” cannot be typeset.", formula=latex)) from error
    return written if displayed else written.replace(' displaystyle="true"', "", 1)


def _filled(source: str, facts: Mapping[str, Fact], as_latex: bool) -> str:
    def stated(reference: re.Match[str]) -> str:
        if reference[1] not in facts:
            raise InputError(Text("This beat has no fact “{name}”.", name=reference[1]))
        value = facts[reference[1]].stated
        if isinstance(value, tuple):
            return "(" + ("," if as_latex else ",\N{NO-BREAK SPACE}").join(_written(x, as_latex) for x in value) + ")"
        return value if isinstance(value, str) else _written(value, as_latex)

    return REFERENCE.sub(stated, source)


def _written(value: Decimal, as_latex: bool) -> str:
    return numeral(format(value, "f" if -4 <= value.adjusted() < 6 else "e"), latex=as_latex)
