"""LaTeX as MathML, which browsers draw by themselves."""

import re
from functools import lru_cache
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from thalweg.core.term import Equation, latex_value

_NUMBER = re.compile(r"(?<![\w^.])(?<![\^_]\{)\d+(?:\.\d+)?")
_SLOT = "7070707"


def mathml(latex: str) -> str:
    """During a drag only the numbers change, so the rest is converted once."""
    numbers = iter(_NUMBER.findall(latex))
    return re.sub(_SLOT, lambda _: next(numbers), _converted(_NUMBER.sub(_SLOT, latex)))


@lru_cache(maxsize=512)
def _converted(latex: str) -> str:
    math = convert_to_element(latex)
    math.attrib = {"displaystyle": "true"}
    for element in math.iter():
        # The converter leaves entities in its text. Resolved here, they are escaped once like any text.
        element.text = element.text and unescape(element.text)
        if element.tag == "mo" and element.text in tuple("()[]"):
            element.attrib |= {"lspace": "0", "rspace": "0"}
        # MathML spaces a sign as a subtraction unless it opens its row.
        for before, each in pairwise(element):
            if each.text == "&#x02212;" and before.tag == "mo" and unescape(before.text or "") in "(=≤≥,⋅+−":
                each.set("form", "prefix")
    return tostring(math, encoding="unicode")


def worked(equation: Equation) -> list[str]:
    """The name, the rule, the rule in numbers and the value, leaving out any that repeats the one before."""
    term = equation.term
    sides = [equation.name, term.symbols.latex, term.numbers.latex, latex_value(term.value)]
    return [mathml(side) for side in dict.fromkeys(sides)]
