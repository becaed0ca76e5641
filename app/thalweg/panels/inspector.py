"""The current step as a worked example."""

from dataclasses import dataclass

import numpy as np

from thalweg.core.term import SHOWN_ENTRIES, Equation
from thalweg.geometry.current_step import CurrentStep
from thalweg.geometry.typeset import worked


@dataclass(frozen=True)
class Worked:
    """Each line is a chain of equal things, in MathML. `known` holds at the point, whatever the method."""

    known: list[list[str]]
    rule: list[list[str]]


def worked_step(current: CurrentStep) -> Worked:
    first, second = ("f′(p)", "f″(p)") if len(current.p) == 1 else (None, None)
    known = [Equation.given("p", current.p), Equation.given("f", current.value), Equation.given("g", current.g, first)]
    if len(current.p) <= SHOWN_ENTRIES:
        H = current.f.hessian(current.p)
        known.append(Equation.given("H", H, second))
        if len(H) > 1 and np.isfinite(H).all():
            known.append(Equation.given(r"\operatorname{eig} \, H", np.linalg.eigvalsh(H)))
    return Worked([worked(line) for line in known], [worked(line) for line in current.shown.rule])
