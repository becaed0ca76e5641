"""Arithmetic that also gives its LaTeX, for the worked examples of the inspector.

A rule is built from named values with ordinary operators. The result holds the rule in symbols, the same
rule in numbers, and its value, so the three cannot disagree:

    p, g, rate = Term.of("p", p), Term.of("g", g), Term.of(r"\\alpha", rate)
    rule = [Equation("p_+", p - rate * g)]
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from thalweg.core.text import numeral
from thalweg.core.vector import Array, norm

DIGITS = 6
SHOWN_ENTRIES = 4
# How tightly a term binds, which decides where brackets go.
SUM, PRODUCT, ATOM = range(3)


def latex_value(value: float | Array) -> str:
    """A number, a column or a matrix. In one variable all are numbers."""
    array = np.asarray(value)
    if array.size == 1:
        return _latex_number(float(array.item()))
    table = array[:, None] if array.ndim == 1 else array
    rows = [
        " & ".join(map(_latex_number, row[:SHOWN_ENTRIES])) + r" & \cdots" * (len(row) > SHOWN_ENTRIES)
        for row in table[:SHOWN_ENTRIES]
    ] + [r"\vdots"] * (len(table) > SHOWN_ENTRIES)
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def _latex_number(value: float) -> str:
    return numeral(f"{value + 0.0:.{DIGITS}g}", latex=True)


@dataclass(frozen=True)
class Writing:
    latex: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.latex if self.binding >= binding else rf"\left({self.latex}\right)"


@dataclass(frozen=True)
class Term:
    value: Any
    symbols: Writing
    numbers: Writing

    @classmethod
    def of(cls, symbol: str, value: float | Array) -> Term:
        """A named value. `symbol` is LaTeX."""
        written = latex_value(value)
        needs_brackets = np.size(value) == 1 and (written.startswith("-") or "^" in written)
        numbers = Writing(written, SUM if needs_brackets else ATOM)
        return cls(np.asarray(value, dtype=float)[()], Writing(symbol), numbers)

    @classmethod
    def constant(cls, value: float) -> Term:
        return cls.of(latex_value(value), value)

    @classmethod
    def apply(cls, form: str, value: Any, *parts: tuple[Term, int], binding: int = ATOM) -> Term:
        """Any operation. `form` has a %s for each part, and each part says how tightly it must bind."""
        symbols = form % tuple(term.symbols.within(least) for term, least in parts)
        numbers = form % tuple(term.numbers.within(least) for term, least in parts)
        return cls(value, Writing(symbols, binding), Writing(numbers, binding))

    def __add__(self, other: Term) -> Term:
        return Term.apply("%s + %s", self.value + other.value, (self, SUM), (other, PRODUCT), binding=SUM)

    def __sub__(self, other: Term) -> Term:
        return Term.apply("%s - %s", self.value - other.value, (self, SUM), (other, PRODUCT), binding=SUM)

    def __neg__(self) -> Term:
        return Term.apply("-%s", -self.value, (self, PRODUCT), binding=SUM)

    def __mul__(self, other: Term) -> Term:
        """A number times anything, or a matrix times a vector or a matrix."""
        return self._product(r"%s \, %s", np.dot(self.value, other.value), PRODUCT, other, PRODUCT)

    def _product(self, form: str, value: Any, left: int, other: Term, right: int) -> Term:
        term = Term.apply(form, value, (self, left), (other, right), binding=PRODUCT)
        if np.size(other.value) > 1:
            return term
        # Two numbers side by side would read as one, and a number needs no transposing.
        numbers = rf"{self.numbers.within(PRODUCT)} \cdot {other.numbers.within(PRODUCT)}"
        return Term(value, term.symbols, Writing(numbers, PRODUCT))

    def __truediv__(self, other: Term) -> Term:
        return Term.apply(r"\frac{%s}{%s}", self.value / other.value, (self, SUM), (other, SUM))

    def dot(self, other: Term) -> Term:
        return self._product(r"{%s}^{\top} %s", np.dot(self.value, other.value), ATOM, other, PRODUCT)

    def solve(self, other: Term) -> Term:
        """The inverse of this matrix times `other`. It has no value where the matrix is singular."""
        try:
            value = np.linalg.solve(self.value, other.value)
        except np.linalg.LinAlgError:
            value = np.full_like(other.value, np.nan)
        form = "{%s}^{-1} %s" if np.size(value) > 1 else r"{%s}^{-1} \cdot %s"
        return Term.apply(form, value, (self, ATOM), (other, PRODUCT), binding=PRODUCT)

    def __pow__(self, other: Term) -> Term:
        """A power, entry by entry."""
        return Term.apply("{%s}^{%s}", self.value**other.value, (self, ATOM), (other, SUM), binding=PRODUCT)

    def entrywise(self, other: Term) -> Term:
        """The product of two vectors, entry by entry."""
        return self._product(r"%s \odot %s", self.value * other.value, PRODUCT, other, ATOM)

    def outer(self, other: Term) -> Term:
        return self._product(r"%s \, {%s}^{\top}", np.outer(self.value, other.value), PRODUCT, other, ATOM)

    def sqrt(self) -> Term:
        return Term.apply(r"\sqrt{%s}", np.sqrt(self.value), (self, SUM))

    def cos(self) -> Term:
        return Term.apply(r"\cos\left(%s\right)", np.cos(self.value), (self, SUM))

    def floor(self) -> Term:
        return Term.apply(r"\left\lfloor %s \right\rfloor", np.floor(self.value), (self, SUM))

    def norm(self) -> Term:
        return Term.apply(r"\left\| %s \right\|", np.float64(norm(self.value)), (self, SUM))


# For a formula that is written once, to be computed on arrays and written down on Terms.
Operand = TypeVar("Operand", Array, Term)


def positive_part(x: Any) -> Any:
    """max(0, x), of a number or a Term."""
    if isinstance(x, Term):
        return Term.apply(r"\max\left(0, %s\right)", positive_part(x.value), (x, SUM))
    return max(x, 0.0)


@dataclass(frozen=True)
class Equation:
    """One line of a worked example: `name` = `term`. A step's last line names its new point `p_+`."""

    name: str
    term: Term

    @classmethod
    def given(cls, name: str, value: float | Array, source: str | None = None) -> Equation:
        """A value that comes from elsewhere, such as a line search. `source` says where, in LaTeX."""
        return cls(name, Term.of(source or name, value))

    @property
    def result(self) -> Term:
        """The value under its new name, for use in later lines."""
        return Term.of(self.name, self.term.value)


ONE, TWO = Term.constant(1), Term.constant(2)
