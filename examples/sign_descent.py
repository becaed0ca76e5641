"""A method of your own, racing the built-in ones. Run it with `python examples/sign_descent.py`."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import thalweg
from thalweg import Arrow, Explanation, Field, Method, Objective, Step, Text, slider


class SignDescent(Method):
    """Move every coordinate by the same length, against the sign of its slope."""

    length: float = Field(0.5, gt=0, description="The first step.", json_schema_extra=slider(0.01, 2, log=True))
    decay: float = Field(0.9, gt=0, le=1, description="What each step keeps of it.", json_schema_extra=slider(0.5, 1))

    def steps(self, f: Objective, p: np.ndarray) -> Iterator[Step]:
        length = self.length
        while True:
            point = p - length * np.sign(f.gradient(p))
            yield Step(point, partial(explain, p, point))
            p, length = point, length * self.decay


def explain(p: np.ndarray, point: np.ndarray) -> Explanation:
    return Explanation(Text("Only the signs of the gradient count."), [Arrow(p, point, "sign step")])


if __name__ == "__main__":
    thalweg.serve(SignDescent)
