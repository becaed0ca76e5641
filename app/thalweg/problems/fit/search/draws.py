"""Random parameters whose sizes suit the data, in whatever units it comes.

The formula is walked from the top, and each part is told how large it should be. An exponent should be within a few
powers of ten of 1, the terms of a sum should be alike or cancel at some row, and the last open factor of a product
makes up the difference. So in exp(−(x − m)²/w), m lands among the values of x and w near the square of their distances.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.core.vector import Array, Matrix, Vector
from thalweg.problems.fit.search.sample import Sample, evaluate, names_in
from thalweg.problems.formula.tree import Node, beneath

PERIODIC = {"sin", "cos", "tan", "sec", "csc", "cot"}
# Functions that bend where their argument is near 1.
BENDING = {"exp", "expm1", "sigmoid", "softplus", "tanh", "erf", "atan", "sinh", "cosh", "sech", "asinh", "log1p"}
# Operations that change course where their arguments are equal.
COMPARING = {"<", "<=", ">", ">=", "==", "!=", "min", "max", "clip", "mod", "hypot", "atan2"}
ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3, "square": 2.0, "abs": 1.0, "relu": 1.0}
SUMS, PRODUCTS = {"add", "subtract"}, {"multiply", "divide", "chain", "negate"}
# Parts that lie deeper are left at sizes near 1, which keeps the walk within Python's stack.
DEEPEST = 30


class Aim(NamedTuple):
    """For each draw: a part's value at a random row or, where `by_spread` holds, its range over the rows.

    A sum's constant term brings it to `level` at some row. Only an `exact` aim always decides a parameter's sign.
    """

    size: Vector
    by_spread: NDArray[np.bool_] | bool = False
    level: Vector | float | None = None
    exact: bool = False


class Draws:
    """`points` has a row of parameters for each draw. No wave gets more than `cycles` over the table."""

    def __init__(
        self, sample: Sample, linear: Collection[str], cycles: float, count: int, random: np.random.Generator
    ) -> None:
        self._sample, self._linear, self._cycles, self._count, self._random = sample, linear, cycles, count, random
        self._open = set(sample.model.parameters)
        self._values = {name: self._sizes(0, 0.5)[:, None] for name in sample.model.parameters}
        # People mostly write a model so that its parameters are positive.
        self._positive = random.random(count) < 0.5
        self._settle(sample.model.tree, Aim(sample.targets[sample.pick(random.random(count))]), 0)
        self.points: Matrix = np.hstack(list(self._values.values()))

    def _settle(self, node: Node, aim: Aim | None, depth: int) -> None:
        """Give a value to each parameter in this part that has none yet."""
        node = beneath(node, "group", "defined")
        if not self._is_open(node) or depth > DEEPEST:
            return
        if node.op == "name":
            aim = aim or Aim(self._sizes(0, 0.5, 0.5))
            self._values[node.text] = np.where(self._positive & (not aim.exact), abs(aim.size), aim.size)[:, None]
            self._open.remove(node.text)
        for part, its_aim in self._aims(node, aim):
            self._settle(part, its_aim, depth + 1)

    def _aims(self, node: Node, aim: Aim | None) -> Iterator[tuple[Node, Aim | None]]:
        """The aim of each part in turn. Each part is settled before the next aim is worked out."""
        if node.op in SUMS:
            yield from self._sum(_parts(node, SUMS), aim)
        elif node.op in COMPARING:
            yield from self._sum([(1, node.args[0]), *((-1, arg) for arg in node.args[1:])], None)
        elif node.op in PRODUCTS:
            yield from self._product(_parts(node, PRODUCTS), aim)
        elif node.op == "pow":
            yield from self._power(*node.args, aim=aim)
        elif node.op in ROOTS:
            yield node.args[0], aim and Aim(abs(aim.size) ** (1 / ROOTS[node.op]))
        elif node.op in PERIODIC:
            shares = self._random.random(self._count)
            cycles = np.where(self._chance(0.6), 0.2 * (self._cycles / 0.2) ** shares, min(self._cycles, 200) * shares)
            yield node.args[0], Aim(2 * np.pi * cycles, True, 0.0)
        elif node.op in BENDING:
            yield node.args[0], self._exponent(aim if node.op == "exp" else None)
        else:
            yield from ((arg, aim if node.op == "where" else None) for arg in node.args)

    def _sum(self, terms: list[tuple[int, Node]], aim: Aim | None) -> Iterator[tuple[Node, Aim | None]]:
        inputs, level = self._at_random_rows(), aim and aim.level
        rest: Array | None = None
        for sign, term in sorted(terms, key=self._turn):
            if rest is not None and not self._varies(term):
                # A constant cancels the rest among the rows, or outside them, or is about as large.
                spread, among = np.ptp(rest, axis=1), self._chance(0.8 if sign < 0 or level is not None else 0.3)
                miss = np.where(among, self._sizes(0, 0.3, 0.5) / self._sample.count / 2, self._sizes(0, 0.7, 0.5))
                cancelling = sign * ((0 if level is None else level) - rest[:, 0] + miss * spread)
                alike = abs(rest[:, 0]) * self._sizes(-0.3, 1, 0.85)
                yield term, Aim(np.where((spread > 0) & (among | self._chance(0.3)), cancelling, alike), exact=True)
            elif aim:
                yield term, aim._replace(size=sign * aim.size, exact=False)
            else:
                yield term, None if rest is None else Aim(rest[:, 0] * self._sizes(0, 1, 0.7))
            rest = sign * self._value(term, inputs) + (0 if rest is None else rest)

    def _product(self, factors: list[tuple[int, Node]], aim: Aim | None) -> Iterator[tuple[Node, Aim | None]]:
        *others, (power, last) = sorted(factors, key=self._turn)
        inputs, rest = self._at_random_rows(), np.ones((self._count, 1))
        for each, factor in others:
            yield factor, None
            rest = rest * self._value(factor, inputs) ** each
        if aim:
            size = aim.size / (rest[:, 0] if self._varies(last) else _measure(rest, aim))
            # A level is passed on through constant factors, as in −(a + bx).
            level = aim.level / rest[:, 0] if aim.level is not None and power == 1 else None
            aim = aim._replace(size=size**power, level=level)
        yield last, aim

    def _power(self, base: Node, exponent: Node, *, aim: Aim | None) -> Iterator[tuple[Node, Aim | None]]:
        if not (self._is_open(base) or self._varies(base)):
            yield exponent, self._exponent(aim, np.log(self._value(base, {})[:, 0]))
            return
        yield exponent, Aim(self._sizes(0.1, 0.35, 0.5))
        powers, growth = self._value(exponent, self._at_random_rows()), self._exponent(None)
        if self._varies(exponent):
            yield base, Aim(np.exp(growth.size / _measure(powers, growth)))
        else:
            yield base, aim and Aim(abs(aim.size) ** (1 / powers[:, 0]))

    def _exponent(self, aim: Aim | None, unit: Vector | float = 1.0) -> Aim:
        """For the u of exp(unit·u), where `aim` is that of the whole."""
        return Aim(self._sizes(0.6, 0.8, 0.35) / unit, self._chance(0.5), np.log(abs(aim.size) if aim else 1) / unit)

    def _turn(self, each: tuple[int, Node]) -> tuple[bool, ...]:
        """What is known comes first, and last what can best make up a difference."""
        return self._is_open(each[1]), not self._varies(each[1]), not names_in(each[1]).isdisjoint(self._linear)

    def _is_open(self, node: Node) -> bool:
        return not names_in(node).isdisjoint(self._open)

    def _varies(self, node: Node) -> bool:
        return not names_in(node).isdisjoint(self._sample.inputs)

    def _at_random_rows(self) -> dict[str, Array]:
        """The inputs: for each draw a row of its own, and then their least and greatest values."""
        rows = self._sample.pick(self._random.random(self._count))
        return {
            name: np.column_stack(np.broadcast_arrays(column[rows], column.min(), column.max()))
            for name, column in self._sample.inputs.items()
        }

    def _value(self, node: Node, inputs: dict[str, Array]) -> Array:
        return evaluate(node, inputs | self._values) + np.zeros((self._count, 1))

    def _sizes(self, middle: float, deviation: float, positive: float = 1) -> Vector:
        """Log-normal, with both figures in powers of ten, and positive in that share of the draws."""
        return 10 ** self._random.normal(middle, deviation, self._count) * np.where(self._chance(positive), 1, -1)

    def _chance(self, share: float) -> NDArray[np.bool_]:
        return np.asarray(self._random.random(self._count) < share)


MINUS_ONE = Node("number", (), 0, "-1")


def _parts(node: Node, ops: set[str]) -> list[tuple[int, Node]]:
    """A sum's terms with their signs, or a product's factors with their powers."""
    found, stack = [], [(1, node)]
    while stack:
        way, node = stack.pop()
        if node.op in ops or node.op == "group":
            ways = [way] * (len(node.args) - 1) + [-way if node.op in ("subtract", "divide") else way]
            stack += [*zip(ways, node.args, strict=True)][::-1] + [(1, MINUS_ONE)] * (node.op == "negate")
        else:
            found.append((way, node))
    return found


def _measure(values: Array, aim: Aim) -> Vector:
    spread = np.ptp(values, axis=1)
    return np.where(aim.by_spread & (spread > 0), np.copysign(spread, values[:, 0]), values[:, 0])
