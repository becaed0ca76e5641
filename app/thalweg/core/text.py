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
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def step_count(count: int) -> Text:
    return Text("1 step") if count == 1 else Text("{count} steps", count=f"{count:,}")
