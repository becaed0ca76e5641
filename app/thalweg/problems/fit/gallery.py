"""The built-in tables. A file in examples/ is found by itself."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from thalweg.problems.fit.problem import FitProblem


@dataclass(frozen=True)
class FitExample:
    """`rate` suits gradient descent from `start`. `source` says where the numbers come from."""

    name: str
    rank: int
    title: str
    source: str
    problem: FitProblem
    start: list[float]
    rate: float


@cache
def fit_examples() -> tuple[FitExample, ...]:
    examples = []
    for file in (files(__package__) / "examples").iterdir():
        if file.name.endswith(".toml"):
            fields = tomllib.loads(file.read_text(encoding="utf-8"))
            problem = FitProblem.model_validate(fields.pop("problem"))
            examples.append(FitExample(name=file.name.removesuffix(".toml"), problem=problem, **fields))
    return tuple(sorted(examples, key=lambda example: example.rank))
