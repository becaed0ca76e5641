"""A number or a claim that a lesson states, as a question that the engine can answer."""

from decimal import Decimal
from typing import Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import Model
from thalweg.core.vector import Vector
from thalweg.course.measures import MEASURES, RunPosition

Measure: TypeAlias = Literal[tuple(MEASURES)]  # type: ignore[valid-type]
# How far `about` may be off, as a share.
ROUGHLY = 0.1
# A whole number stands for itself, to within what a run that has stopped still lacks.
WHOLE_WITHIN = 1e-6


class Fact(Model):
    """`equals` holds to the digits that are written, which is why numbers are kept as decimals.

    With `across` it holds wherever those dials stand, and `equals` may name one of them for its value.
    With `until` its row is the first at which f is below that.
    """

    ask: Measure
    scene: str = ""
    run: int = Field(0, ge=0)
    row: int = Field(-1, ge=-1)
    until: Decimal | None = None
    inner: int = Field(0, ge=0)
    name: str = ""
    across: tuple[str, ...] = ()
    equals: Decimal | tuple[Decimal, ...] | str | None = Field(None, union_mode="left_to_right")
    about: Decimal | None = None
    under: Decimal | None = None
    over: Decimal | None = None

    @model_validator(mode="after")
    def _check_one_claim(self) -> Self:
        if len(self._claims()) != 1:
            raise InputError(Text("A fact needs exactly one of “equals”, “about”, “under” and “over”."))
        return self

    def _claims(self) -> list[Decimal | tuple[Decimal, ...] | str]:
        return [claim for claim in (self.equals, self.about, self.under, self.over) if claim is not None]

    @property
    def stated(self) -> Decimal | tuple[Decimal, ...] | str:
        return self._claims()[0]

    def measured(self, *links: str) -> Vector | str:
        """What the engine says, on the scene of these links."""
        with np.errstate(all="ignore"):
            at = RunPosition((*links, self.scene), self.run, self.row, self.inner, self.name)
            found = MEASURES[self.ask](at if self.until is None else at.first_below(float(self.until)))
        return found if isinstance(found, str) else np.ravel(found).astype(float)

    def agrees_with(self, found: Vector | str) -> bool:
        if isinstance(found, str) or isinstance(self.stated, str):
            return isinstance(found, str) and found == self.stated
        decimals = self.stated if isinstance(self.stated, tuple) else (self.stated,)
        stated = np.array(decimals, dtype=float)
        if stated.shape != found.shape:
            return False
        if self.under is not None:
            return bool((found < stated).all())
        if self.over is not None:
            return bool((found > stated).all())
        allowed = ROUGHLY * abs(stated) if self.about is not None else [_last_digit(each) for each in decimals]
        return bool((abs(found - stated) <= allowed).all())


def _last_digit(value: Decimal) -> float:
    exponent = int(value.as_tuple().exponent)
    return 0.501 * 10.0**exponent if exponent else WHOLE_WITHIN
