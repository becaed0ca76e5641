"""Copying from Wikipedia gives each piece of a formula twice: as bare characters, then as {\\displaystyle LaTeX}."""

import re
import unicodedata

from thalweg.problems.formula.parsing.source import Source


def without_wikipedia_copy(source: Source) -> Source:
    """The LaTeX of the pieces, joined. A text that holds anything else is left as it is."""
    joined, rest = source.cut(0, 0), source
    while opening := re.match(r"([^\\]*)\{\\(?:display|text)style", rest.text):
        end = _closing_brace(rest.text, opening.end())
        latex = rest.cut(opening.end(), end)
        if end is None or (opening[1].replace("$", "").strip() and not _is_copy(opening[1], latex.text)):
            return source
        is_definition = joined.text and re.match(r"\s*[\w\\{}]+\s*=", latex.text)
        joined, rest = joined.inserted(";" if is_definition else " ") + latex, rest.cut(end + 1)
    return joined if joined.text and re.fullmatch(r"[\s.,$]*", rest.text) else source


def _closing_brace(text: str, start: int) -> int | None:
    depth = 0
    for brace in re.compile(r"\\.|[{}]").finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth < 0:
            return brace.start()
    return None


def _is_copy(bare: str, latex: str) -> bool:
    letters = re.findall("[A-Za-z]", re.sub(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+", "", latex))
    same_digits = sorted(re.findall(r"[\d+]", bare)) == sorted(re.findall(r"[\d+]", latex))
    has_letters = {*letters} <= {*unicodedata.normalize("NFKC", bare)}
    return same_digits and has_letters and not bare.rstrip().endswith(tuple("-*/^="))
