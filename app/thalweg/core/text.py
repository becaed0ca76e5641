"""Words for people, kept as a code with arguments so that they can be translated."""

from typing import Any, Self


class Text(str):
    """An English sentence that remembers how it was made. Its template is its code."""

    code: str
    arguments: dict[str, object]

    def __new__(cls, code: str, /, **arguments: object) -> Self:
        text = super().__new__(cls, code.format(**arguments))
        text.code = code
        text.arguments = arguments
        return text

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.arguments


def number(value: float, digits: int = 4) -> str:
    """A number as it is written in a sentence."""
    return numeral(f"{value + 0.0:.{digits}g}")


def numeral(digits: str, *, latex: bool = False) -> str:
    """Digits in Python's notation, such as `-1.5e-07`, for a sentence or as LaTeX."""
    mantissa, _, exponent = digits.lower().partition("e")
    if not latex:
        return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")
    if not exponent:
        return mantissa.replace("inf", r"\infty").replace("nan", r"\text{undefined}")
    return rf"{mantissa} \times " * (mantissa != "1") + f"10^{{{int(exponent)}}}"


def rounded(value: float, digits: int) -> float:
    """The value, to that many significant digits."""
    return float(f"{value:.{digits}g}")


def step_count(count: int) -> Text:
    return Text("1 step") if count == 1 else Text("{count} steps", count=f"{count:,}")
