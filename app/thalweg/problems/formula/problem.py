"""A function that is typed as text."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Literal, Self

from pydantic import Field

from thalweg.core import limits
from thalweg.core.errors import InputError, nearest
from thalweg.core.objective import Objective
from thalweg.core.text import Text, number
from thalweg.core.validation import shortened
from thalweg.problems.formula.constraints.compiled import CompiledConditions
from thalweg.problems.formula.constraints.programme import Programme, programme
from thalweg.problems.formula.constraints.reading import read_constraints
from thalweg.problems.formula.coordinates import coordinates
from thalweg.problems.formula.latex import latex, name_latex
from thalweg.problems.formula.names import natural_order, stem_and_index
from thalweg.problems.formula.objective import FormulaKernels, FormulaObjective, kernels_for
from thalweg.problems.formula.parsing.words import DEGREES
from thalweg.problems.formula.program import Program
from thalweg.problems.formula.reading import Reading, check_length, errors_in, read
from thalweg.problems.formula.tree import node_of
from thalweg.problems.problem import ConstraintTexts, Problem
from thalweg.problems.regularised import RegulariserField


@lru_cache(maxsize=8)
def _read_alone(text: str, known: tuple[str, ...]) -> tuple[Programme, Reading]:
    """While an edge is dragged only the constraints change, so f is neither read nor compiled again."""
    with errors_in("problem.formula"):
        check_length(text)
        parts = programme(text)
        reading = read(parts.formula, known)
    if parts.maximise:
        negated = node_of("negate", reading.tree)
        reading = replace(reading, tree=negated, program=Program(negated))
    return parts, replace(reading, declared=reading.declared or parts.declared)


class Formula:
    """All that follows from the text alone, and so is shared between scenes."""

    def __init__(self, text: str, known: tuple[str, ...], constraints: tuple[str, ...]) -> None:
        self._read(text, known, constraints)
        # The constraints may show that a word is a product, as xyz is beside x + y + z = 12.
        letters = {*self.conditions.names, *"xyz"} if self.conditions.links else set()
        words = [name for name in self.reading.names if name[1:] and {*name} <= letters]
        if factors := {letter for word in words if word not in self.reading.defaults for letter in word}:
            self._read(text, (*known, *sorted(factors)), constraints)
        reading = self.reading
        with errors_in("problem.formula"):
            self.variables = coordinates(reading, self.conditions.names)
        names = [*reading.names, *sorted(self.conditions.names, key=natural_order)]
        self.defaults = {name: reading.defaults.get(name, 1.0) for name in names if name not in self.variables}
        self.constraints = CompiledConditions(self.conditions, self.variables, list(self.defaults))

    def _read(self, text: str, known: tuple[str, ...], constraints: tuple[str, ...]) -> None:
        self.parts, self.reading = parts, reading = _read_alone(text, known)
        self.conditions = read_constraints(constraints, [*reading.names, *reading.defaults], reading, parts.constraints)

    @cached_property
    def kernels(self) -> FormulaKernels:
        return kernels_for(self.reading.program, tuple(self.variables), tuple(self.defaults))

    @cached_property
    def latex(self) -> str:
        return f"f({', '.join(map(name_latex, self.variables))}) = {latex(self.reading.tree)}"

    @property
    def as_understood(self) -> list[str]:
        return [self.latex, *(link.latex for link in self.conditions.links)]


_formula = lru_cache(maxsize=256)(Formula)


class FormulaProblem(Problem):
    """A function of one or two coordinates, or with constraints of up to 20, typed as text."""

    kind: Literal["formula"] = "formula"
    formula: str = Field(description="The function to minimise, such as x^2 + 10y^2.")
    parameters: dict[str, float] = Field({}, description="Values for the other names. One left out is 1.")
    constraints: ConstraintTexts = ()
    regulariser: RegulariserField = None

    def objective(self, seed: int = 0) -> Objective:
        formula, values = self._read(), self.parameter_values()
        f = FormulaObjective(formula.reading.program, formula.kernels, formula.variables, values)
        f.constraints, f.negated = formula.constraints.given(values), formula.parts.maximise
        return f

    def latex(self) -> str:
        return self._read().latex

    def notes(self) -> list[Text]:
        values = [f"{name} = {number(value, 15)}" for name, value in self.parameter_values().items()]
        formula, notes = self._read(), []
        if formula.parts.maximise:
            notes.append(Text("To maximise the formula, the methods minimise f, its negative. Values are those of f."))
        if values:
            names = {"coordinates": ", ".join(formula.variables), "values": ", ".join(values)}
            notes.append(Text("This is a function of {coordinates}. Any other name is a parameter: {values}.", **names))
        if any(link.sign in ("<", ">") for link in formula.conditions.links):
            notes.append(Text("A strict inequality is read as <= or >=, since a minimum may lie on its edge."))
        return notes

    def separated(self, kept: tuple[str, ...] = ()) -> Self:
        """With the constraints that were pasted into the formula, and then those `kept`, in the place of its own."""
        if len(self.formula) > limits.FORMULA_CHARACTERS or not programme(self.formula).constraints:
            return self
        whole = self.model_copy(update={"constraints": kept})
        pasted, texts = whole._read(), self.model_copy(update={"constraints": ()})._read().conditions.texts
        for formula in pasted.parts.tidy_formulas():
            apart = self.model_copy(update={"formula": formula, "constraints": (*texts, *kept)})
            # A rare notation does not survive being written out.
            with suppress(InputError):
                if apart._read().as_understood == pasted.as_understood:
                    return apart
        return whole

    def parameter_values(self) -> dict[str, float]:
        values = dict(self._read().defaults)
        spellings = {stem_and_index(name): name for name in values}
        for key, value in self.parameters.items():
            if (name := spellings.get(stem_and_index(key))) is None:
                given = shortened(key)
                raise InputError(_unknown_parameter(given, nearest(given, values)), "problem.parameters")
            values[name] = value
        return values

    def _read(self) -> Formula:
        """A unit's name that is given a value is a parameter."""
        return _formula(self.formula, tuple(name for name in DEGREES if name in self.parameters), self.constraints)


def _unknown_parameter(key: str, suggestion: str | None) -> Text:
    if suggestion is None:
        return Text("The formula has no parameter “{name}”, nor any other.", name=key)
    return Text("The formula has no parameter “{name}”. Did you mean {nearest}?", name=key, nearest=suggestion)
