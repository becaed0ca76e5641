"""Turns the many ways of typing mathematics into one, and remembers where each character came from."""

import re
import unicodedata

from thalweg.problems.formula.functions import SPELLINGS
from thalweg.problems.formula.names import GREEK, LETTER
from thalweg.problems.formula.parsing.languages import without_code
from thalweg.problems.formula.parsing.source import Rule, Source
from thalweg.problems.formula.parsing.wikipedia import without_wikipedia_copy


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
        "=": "≔ ≜ ≡ ≝ ≈",
        "°": "˚",
        " cbrt ": "∛",
        "\\hat{y}": "ŷ",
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
        "*": "cdot cdotp times ast",
        "/": "div",
        "<=": "le leq leqslant",
        ">=": "ge geq geqslant",
        "<": "lt",
        ">": "gt",
        "!=": "ne neq",
        "=": "coloneqq equiv triangleq approx sim",
        "->": "mapsto to rightarrow",
        " l ": "ell",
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
        "\\frac ": "frac dfrac tfrac cfrac nicefrac sfrac",
        " ": "quad qquad displaystyle textstyle rm limits nonumber notag thinspace enspace space",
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


def _accent(match: re.Match[str]) -> str:
    r"""\bar{y} is the name y_bar. \hat{y} is y itself, unless y also occurs without an accent."""
    accent, name = ACCENTS[match[1]], match[2] or match[3]
    words = re.findall(f"{LETTER}+", re.sub(rf"{ACCENT}|\\[A-Za-z]+", " ", match.string))
    letters = "".join(GREEK.get(word, word) for word in words if word not in SPELLINGS)
    return f" {name} " if accent == "hat" and GREEK.get(name, name) not in letters else f" {name}_{accent} "


FONTS = r"operatorname\*?|mathrm|mathit|mathbf|mathsf|mathcal|boldsymbol|bm|vec|text|textrm|textit|mbox"
ENVIRONMENTS = "equation|align|aligned|displaymath|split|gather|multline"
REALS = r"\\mathbb\s*(?:R|\{R\})(?:\^(?:\w|\{\w\}))?"
ACCENTS = _each({"hat": "hat widehat", "bar": "bar overline", "tilde": "tilde widetilde"})
ACCENT = rf"\\({'|'.join(ACCENTS)})\b\s*(?:\{{\s*({LETTER}+(?:_\w+)?)\s*\}}|({'|'.join(GREEK)}|{LETTER}))"
COMBINING = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}

UNICODE: list[Rule] = [
    ("……", "^"),
    ("——", "_"),
    # Raised and lowered characters come first, because NFKC turns x² into x2.
    ("[²³¹⁰-ⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻ]+", lambda match: f"^{{{_plain(match[0])}}}"),
    ("[₀-₉ₐ-ₜᵢ-ᵥ]+", lambda match: f"_{_plain(match[0])} "),
    ("(?<![0-9])([0-9]*)([¼-¾⅐-⅞])", lambda match: f"({match[1]}{'+' * bool(match[1])}{_plain(match[2])})"),
    # Word writes a cube root as √(3&x).
    (r"√\((\w+)&", r"\\root[\1]("),
    (r"[^\x00-\x7f]", _character),
    (rf"({LETTER})([{''.join(COMBINING)}])(?!{LETTER})", lambda match: f"\\{COMBINING[match[2]]}{{{match[1]}}}"),
    # Pinyin keyboards give 、 for both slashes, and a backslash would be followed by a letter.
    (r"、(?=\s*[\d(])", "/"),
]

# Wikitext and HTML, and the number of an equation.
MARKUP: list[Rule] = [
    (r"</?math\b[^<>]*>|(?<=[\w)\]}.,])(?:\t| {3}|\s*\\q?quad)\s*\(\d+(?:\.\d+)*\)\s*$", " "),
    (r"<su([pb])>(.*?)</su\1>", lambda match: f"{'^' if match[1] == 'p' else '_'}{{{match[2]}}}"),
]

# These apply only to a text that has a backslash.
LATEX: list[Rule] = [
    (r"(?s)\{\s*\\begin\{aligned\}(.*)\\end\{aligned\}\s*\}", r"\1"),
    (r"\\\\(\s*&)?", lambda match: "¶" if "cases" in match.string else " "),
    (rf"\\[][(),;:! ]|\\(?:(?:begin|end)\{{(?:{ENVIRONMENTS})\*?\}}|(?:label|tag|hspace)\*?\{{[^{{}}]*\}})", " "),
    (rf"^\s*\w+\s*(?::|\\colon)\s*{REALS}\s*\\(?:to|rightarrow)\s*{REALS}\s*[,;]?|\\in\s*{REALS}", ""),
    (r"\^\s*(?:\\circ|\{\s*\\circ\s*\})|\\deg(?:ree)?\b", "°"),
    (r"\\left\s*(?:\||\\vert\b)", " abs("),
    (r"\\right\s*(?:\||\\vert\b)", ")"),
    (r"\\right\.|\\left\.|\\arg\s*(?=\\min)", ""),
    (r"\\([{}])", r"\1"),
    (r"\\sqrt\s*(?=\[)", r"\\root"),
    (rf"\\(?:{FONTS})\s*(?:\{{([\w\s,\\]*)\}}|\s(\w))", r" \1\2 "),
    (r"\\(?!root)([A-Za-z]+)", _command),
    (r"\\underset\{[\w\s,]*\}\{\s*(?:arg\s*)?min(?:imi[sz]e)?\s*\}", " minimize "),
    (ACCENT, _accent),
    (r"\\frac\s*(\d)\s*(\d?)", lambda match: f"\\frac{{{match[1]}}}{match[2]} "),
]

SCRIPTS: list[Rule] = [
    (r"_\s*[{(]\s*(\w+)(?:,\s*(\w+))?\s*[})]|_ +(\w+)", r"_\1\2\3 "),
    (r"(\^\s*(?:\d|\{\w+\}))(_(?:\d+|[a-z]))", r"\2\1"),
    # Equation editors put braces round every base, as in {x}_{1} and {\cos}^2.
    (rf"(?:\{{|(?<!{LETTER})\()\s*({LETTER}+)\s*[}})](?=_)", r" \1"),
    (r"\{\s*(\w+)\s*\}", lambda match: f" {match[1]} " if match[1] in SPELLINGS else match[0]),
    (r"(?<=\w) +_", "_"),
    (r"(?:,\s*)?&\s*(?:if|for|when|otherwise|else)\b|,\s*&", "&"),
    (r"&\s*=|=\s*(?:\{\})?\s*&", "="),
    # The end of the sentence or statement that the formula was copied from.
    (r"(?<!\.)[.,;]\s*(?=\}?\s*$)|[.,]\s*(?=;)", ""),
]


def respell(typed: Source) -> Source:
    source = without_wikipedia_copy(typed)
    source = source.rewritten(MARKUP if typed.text.isascii() else [*MARKUP, *UNICODE])
    source = without_code(source).rewritten([(r"[$`~]", " ")])
    return source.rewritten([*LATEX, *SCRIPTS] if "\\" in source.text else SCRIPTS)
