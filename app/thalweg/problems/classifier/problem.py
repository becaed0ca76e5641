"""A classifier's settings."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.form_hints import ADVANCED, slider, titles, when
from thalweg.core.text import Text
from thalweg.core.vector import Vector
from thalweg.problems.classifier.activations import ACTIVATIONS, ActivationName
from thalweg.problems.classifier.examples import CURVES, Examples, drawn
from thalweg.problems.classifier.objective import CrossEntropy, weight_count
from thalweg.problems.classifier.table import LabelledTable, labelled_table
from thalweg.problems.problem import Problem
from thalweg.problems.tables import DecimalMark, Hints
from thalweg.problems.tables.dates import DateOrder

# A link holds only text, so "3" is the third column.
ColumnName = Annotated[int | str, Field(union_mode="left_to_right")]
DRAWN, TABLE = when("dataset", *CURVES), when("dataset", "table")


class ClassifierProblem(Problem):
    """The mean cross-entropy of a fully connected network. The coordinates are its weights."""

    kind: Literal["classifier"] = "classifier"
    dataset: Literal["spirals", "moons", "circles", "table"] = Field(
        "spirals",
        description="The points to classify.",
        json_schema_extra=titles(spirals="Spirals", moons="Moons", circles="Circles", table="Your table"),
    )
    points: int = Field(
        200,
        ge=2,
        le=limits.ROWS,
        description="How many points N there are.",
        json_schema_extra=slider(10, 2000, log=True) | DRAWN | {"symbol": "N"},
    )
    noise: float = Field(
        0.02,
        ge=0,
        le=100,
        description="Standard deviation of the noise in the data.",
        json_schema_extra=slider(0, 0.3) | DRAWN,
    )
    width: int = Field(32, ge=1, le=1000, description="Units in each hidden layer.", json_schema_extra=slider(1, 64))
    depth: int = Field(
        2,
        ge=0,
        le=20,
        description="How many hidden layers there are. With none it is logistic regression.",
        json_schema_extra=slider(0, 6),
    )
    activation: ActivationName = Field(
        "tanh",
        description="What each hidden unit does to its input.",
        json_schema_extra=titles(tanh="Tanh", relu="ReLU", sigmoid="Sigmoid"),
    )
    precision: Literal["float32", "float64"] = Field(
        "float32",
        description="The arithmetic of the network: about 7 digits, or about 16.",
        json_schema_extra=titles(float32="float32", float64="float64"),
    )
    data: str = Field("", description="The table, as pasted from a spreadsheet or a CSV file.")
    target: ColumnName | None = Field(
        None, description="The class's column, by its header or its number from 1. Left empty, it is guessed."
    )
    inputs: tuple[ColumnName, ...] = Field(
        (), max_length=limits.COLUMNS, description="The inputs' columns. Left empty, they are all that hold numbers."
    )
    decimal: DecimalMark | None = Field(
        None,
        description="The decimal mark, for a table in which 1,234 could mean either.",
        json_schema_extra=TABLE | ADVANCED,
    )
    header: int | None = Field(
        None,
        ge=0,
        description="The header's line, or 0 if a first row of numbers is data.",
        json_schema_extra=TABLE | ADVANCED,
    )
    totals: bool | None = Field(
        None,
        description="Whether rows that seem to sum up the others are left out.",
        json_schema_extra=TABLE | ADVANCED,
    )
    dates: DateOrder | None = Field(
        None,
        description="The order of day, month and year in a date such as 01/02/24.",
        json_schema_extra=TABLE | ADVANCED,
    )

    @model_validator(mode="before")
    @classmethod
    def _use_a_given_table(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("data")):
            return given
        if given.get("dataset", "table") != "table":
            raise InputError(Text("To classify a table, leave “dataset” out or set it to table."), "dataset")
        return given | {"dataset": "table"}

    def examples(self, seed: int = 0) -> Examples:
        return self._table().examples if self.dataset == "table" else drawn(self.dataset, self.points, self.noise, seed)

    def objective(self, seed: int = 0) -> CrossEntropy:
        examples = self.examples(seed)
        sizes = self._sizes(examples)
        weights, signals = weight_count(sizes), len(examples.labels) * sum(sizes)
        if weights > limits.DIMENSIONS or signals > limits.NETWORK_SIGNALS:
            message = Text(
                "The network has {weights} weights, and points times units is {signals}. "
                "The limits are {most_weights} and {most_signals}.",
                weights=f"{weights:,}",
                signals=f"{signals:,}",
                most_weights=f"{limits.DIMENSIONS:,}",
                most_signals=f"{limits.NETWORK_SIGNALS:,}",
            )
            raise TooLargeError(message, "problem.width")
        return CrossEntropy(examples, sizes, ACTIVATIONS[self.activation], self.precision, seed)

    def latex(self) -> str:
        return r"f(p) = -\frac{1}{N} \sum_k \log \, P\left(y_k \mid x_k, p\right)"

    def usual_start(self, seed: int = 0) -> Vector:
        return self.objective(seed).start()

    def notes(self) -> list[Text]:
        sizes = self._sizes(self.examples())
        shape = Text(
            "A {sizes} network, with {count} weights.",
            sizes="-".join(map(str, sizes)),
            count=f"{weight_count(sizes):,}",
        )
        return [shape, self._table().note()] if self.dataset == "table" else [shape]

    def for_sharing(self) -> Self:
        if self.dataset != "table":
            return self
        table = self._table()
        *inputs, target = range(1, len(table.examples.inputs) + 2)
        # Every choice is pinned, so that nothing in the smaller table is read another way.
        hints = Hints(decimal=".", header=1, totals=False)._asdict()
        return self.model_copy(update={"data": table.used_text(), "target": target, "inputs": (*inputs,), **hints})

    def _table(self) -> LabelledTable:
        hints = Hints(self.decimal, self.header, self.totals, self.dates)
        return labelled_table(self.data, self.target, self.inputs, hints)

    def _sizes(self, examples: Examples) -> list[int]:
        return [len(examples.inputs), *[self.width] * self.depth, len(examples.classes)]
