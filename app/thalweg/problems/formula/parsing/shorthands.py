"""Functions of other languages that are written with our own, such as `np.add` and MATLAB's `sind`.

Unlike ours, their names are functions only before a bracket, so `sum` and `degrees` can still be parameters.
"""

from collections.abc import Callable
from functools import partial, reduce

from thalweg.problems.formula.tree import Node, node_of


def _radians(angle: Node) -> Node:
    return node_of("chain", angle, Node("constant", (), angle.position, "deg"))


def _degrees(angle: Node) -> Node:
    top = node_of("chain", Node("number", (), angle.position, "180"), angle)
    return node_of("divide", top, Node("constant", (), angle.position, "pi"))


def _of_degrees(name: str, angle: Node) -> Node:
    return node_of(name, _radians(angle))


def _sum(*terms: Node) -> Node:
    return reduce(partial(node_of, "add"), terms)


def _sum_of_squares(*terms: Node) -> Node:
    return _sum(*(node_of("pow", term, Node("number", (), term.position, "2")) for term in terms))


# Each has its number of arguments, or None for two or more.
SHORTHANDS: dict[str, tuple[int | None, Callable[..., Node]]] = {
    **dict.fromkeys(["radians", "deg2rad", "toradians"], (1, _radians)),
    **dict.fromkeys(["degrees", "rad2deg", "todegrees"], (1, _degrees)),
    **{f"{name}d": (1, partial(_of_degrees, name)) for name in ("sin", "cos", "tan")},
    **{name: (2, partial(node_of, name)) for name in ("add", "subtract", "multiply", "divide")},
    **{f"p{name}": (None, partial(node_of, name)) for name in ("max", "min")},
    **dict.fromkeys(["float", "float64", "expression"], (1, partial(node_of, "group"))),
    "rational": (2, partial(node_of, "divide")),
    "sum": (None, _sum),
    "sumsq": (None, _sum_of_squares),
}
