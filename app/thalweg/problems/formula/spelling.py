"""Turns the many ways of typing mathematics into one, and remembers where each character came from."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from thalweg.problems.formula.functions import SPELLINGS
from thalweg.problems.formula.names import GREEK

Replacement: TypeAlias = str | Callable[[re.Match[str]], str]


@dataclass(frozen=True)
class Source:
    """`origins` holds the typed position of each character, and then that of the end."""

    text: str
    origins: Sequence[int]

    def cut(self, start: int, end: int | None = None) -> "Source":
        end = len(self.text) if end is None else end
        return Source(self.text[start:end], self.origins[start : end + 1])

    def replace(self, pattern: re.Pattern[str], replacement: Replacement) -> "Source":
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            pieces += self.text[done : match.start()], new
            origins += [*self.origins[done : match.start()], *[self.origins[match.start()]] * len(new)]
            done = match.end()
        return Source("".join(pieces) + self.text[done:], [*origins, *self.origins[done:]]) if pieces else self


def _each(groups: dict[str, str]) -> dict[str, str]:
    return {spelling: plain for plain, spellings in groups.items() for spelling in spellings.split()}


SYMBOLS = _each(
    {
        "-": "− – — ‐ ‑ ‒ ➖",
        "*": "× · ⋅ ∙ • ∗ ✕ ✖ ・",
        "/": "÷ ∕ ⁄",
        "^": "ˆ",
        ".": "。",
        "[": "【 〔",
        "]": "】 〕",
        "(": "〖",
        ")": "〗 ⌋ ⌉",
        "|": "∣ │ 丨",
        "<": "《",
        ">": "》",
        "<=": "≤ ⩽",
        ">=": "≥ ⩾",
        "!=": "≠",
        "=": "≔",
        "->": "↦ →",
        "$": "￥",
        " floor(": "⌊",
        " ceil(": "⌈",
        " √ ": "√",
        " and ": "∧",
        " or ": "∨",
        " ": "\u2061 \u2062",
        "": "\u200b \u200c \u200d \u200e \u2060 \ufeff \u00ad",
    }
)

COMMANDS = _each(
    {
        "*": "cdot times ast",
        "/": "div",
        "<=": "le leq leqslant",
        ">=": "ge geq geqslant",
        "<": "lt",
        ">": "gt",
        "!=": "ne neq",
        "=": "coloneqq",
        "->": "mapsto",
        "(": "lparen",
        "[": "lbrack",
        "]": "rbrack",
        ")": "rparen rvert rfloor rceil",
        "|": "vert mid",
        " abs(": "lvert",
        " floor(": "lfloor",
        " ceil(": "lceil",
        " and ": "land wedge",
        " or ": "lor vee",
        "\\frac ": "frac dfrac tfrac cfrac",
        " ": "quad qquad displaystyle textstyle rm limits",
        "": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr",
    }
)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _character(match: re.Match[str]) -> str:
    character = match[0]
    # NFKC would turn ª, ② and the like into ordinary letters and digits, which they are not.
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<circle>", "<square>")):
        return character
    return SYMBOLS.get(character, _plain(character))


def _command(match: re.Match[str]) -> str:
    word = match[1].removeprefix("var")
    return f" {word} " if word in GREEK or word in SPELLINGS else COMMANDS.get(match[1], match[0])


FONTS = "operatorname|mathrm|mathit|mathbf|mathsf|mathcal|boldsymbol|bm|text|textrm|mbox"
MODULES = "np|numpy|jnp|jax|math|Math|torch|tf|sp|sympy|scipy|special|nn|functional|F|mp|mpmath"

RULES: list[tuple[str, Replacement]] = [
    # Unicode. Raised and lowered characters come first, because NFKC turns x² into x2.
    ("……", "^"),
    ("——", "_"),
    ("[²³¹⁰-ⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ]+", lambda match: f"^{{{_plain(match[0])}}}"),
    ("[₀-₉ₐ-ₜᵢ-ᵥ]+", lambda match: f"_{_plain(match[0])} "),
    ("(?<![0-9])([0-9]*)([¼-¾⅐-⅞])", lambda match: f"({match[1]}{'+' * bool(match[1])}{_plain(match[2])})"),
    (r"[^\x00-\x7f]", _character),
    ("∛", " cbrt "),
    # Pinyin keyboards give 、 for both slashes, and a backslash would be followed by a letter.
    (r"、(?=\s*[\d(])", "/"),
    # Programming languages. A docstring comes after a heading, and may hold a #.
    (r"(?m)^[ \t]*#.*|(?<=:)[ \t]*#.*", ""),
    (r"(?s)(?<=:)\s*[rR]?(\"{3}|'{3}|\"|').*?\1", "\n"),
    (r'^\s*["“]|["”]\s*$', ""),
    (r"\.\.\.[ \t\r]*\n|(?<=[\s;])end\s*$", " "),
    (r"\b(?:M_|Math\.|sp\.|sympy\.)(PI|E)\b", lambda match: match[1].lower()),
    (r"#.*|(?m:^[ \t]*(?:import|from \S+ import) .*)|\\\r?\n(?<!\\\\\n)(?<!\\\\\r\n)", " "),
    (rf"(?<![A-Za-z_])(?:(?:{MODULES})\.)+(?=[A-Za-z])|std::", ""),
    (r"\\\[([A-Z][a-z]+)\]", lambda match: f" {match[1].lower()} "),
    (r"(?<=[\d.])\*\^(?=[-+]?\d)", "e"),
    (r"\.(?=[*/^])", ""),
    (r"\*\*", "^"),
    ("~=", "!="),
    (":=", "="),
    # LaTeX.
    (r"\\\\(\s*&)?", lambda match: "¶" if "cases" in match.string else " "),
    (r"[$`~]|\\[][(),;:! ]|\\(?:begin|end)\{(?:equation|align|aligned|displaymath)\*?\}", " "),
    (r"\\left\s*(?:\||\\vert\b)", " abs("),
    (r"\\right\s*(?:\||\\vert\b)", ")"),
    (r"\\right\.|\\left\.", ""),
    (r"\\([{}])", r"\1"),
    (r"\\sqrt\s*(?=\[)", r"\\root"),
    (rf"\\(?:{FONTS})\s*(?:\{{([\w\s,\\]*)\}}|\s(\w))", r" \1\2 "),
    (r"\\(?!root)([A-Za-z]+)", _command),
    (r"\\frac\s*(\d)\s*(\d?)", lambda match: f"\\frac{{{match[1]}}}{match[2]} "),
    (r"_\s*\{\s*(\w+)(?:,\s*(\w+))?\s*\}|_ +(\w+)", r"_\1\2\3 "),
    (r"(\^(?:\d|\{\w+\}))(_(?:\d+|[a-z]))", r"\2\1"),
    (r"(?<=\w) +_", "_"),
    (r"(?:,\s*)?&\s*(?:if|for|when|otherwise|else)\b|,\s*&", "&"),
    (r"&\s*=", "="),
    # The end of the sentence or statement that the formula was copied from.
    (r"(?<!\.)[.,;]\s*(?=\}?\s*$)", ""),
]


def respell(typed: str) -> Source:
    source = _without_wikipedia_copy(Source(typed, range(len(typed) + 1)))
    for pattern, replacement in _compiled_rules():
        if pattern.search(source.text):
            source = source.replace(pattern, replacement)
    return source


@cache
def _compiled_rules() -> list[tuple[re.Pattern[str], Replacement]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in RULES]


def _without_wikipedia_copy(source: Source) -> Source:
    """Copying from Wikipedia gives the formula's bare characters, followed by {\\displaystyle its LaTeX}."""
    match = re.fullmatch(r"([^\\]*)\{\\(?:display|text)style(.*)\}[\s.,]*", source.text, re.DOTALL)
    if not match:
        return source
    depth = 0
    for character in match[2]:
        depth += (character == "{") - (character == "}")
        if depth < 0:
            return source
    copy, latex = (sorted(re.findall(r"[\d+]", part)) for part in match.groups())
    is_copy = copy == latex and not match[1].rstrip().endswith(tuple("-*/^="))
    return source.cut(*match.span(2)) if is_copy or not match[1].strip() else source
