"""A formula as it was written."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from thalweg.problems.autodiff.walk import walk

T = TypeVar("T")
BEYOND_QUADRATIC = 3


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """`op` is `number`, `name`, `constant`, `defined`, `group`, `chain` (factors side by side), or a key of
    `functions.OPERATORS` or `functions.FUNCTIONS`. `position` is where the node starts in the typed text."""

    op: str
    args: tuple["Node", ...]
    position: int
    text: str = ""


def node_of(op: str, *args: Node) -> Node:
    return Node(op, args, min(arg.position for arg in args))


def fold(root: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Combines each node with the results for its arguments."""
    results: dict[Node, T] = {}
    for node in walk(root):
        results[node] = combine(node, [results[arg] for arg in node.args])
    return results[root]


def beneath(node: Node, *ops: str) -> Node:
    """What is left of a node without the signs or brackets named by `ops`."""
    while node.op in ops:
        node = node.args[0]
    return node


def substituted(tree: Node, trees: Mapping[str, Node]) -> Node:
    """A copy with `trees` in place of their names."""

    def copy(node: Node, args: list[Node]) -> Node:
        return trees[node.text] if node.op == "name" and node.text in trees else replace(node, args=tuple(args))

    return fold(tree, copy)


def is_linear(tree: Node, names: Collection[str]) -> bool:
    """Whether the formula is a constant plus a multiple of each name, going by how it is written."""
    return degree_in(tree, names) < 2


def degree_in(tree: Node, names: Collection[str]) -> int:
    """That of a polynomial as it is written, up to 2. Anything else has `BEYOND_QUADRATIC`."""

    def degree(node: Node, degrees: list[int]) -> int:
        match node.op:
            case "name":
                return int(node.text in names)
            case "add" | "subtract" | "negate" | "group" | "defined":
                return max(degrees)
            case "multiply" | "chain":
                return min(sum(degrees), BEYOND_QUADRATIC)
            case "pow" if beneath(node.args[1], "group").text == "2":
                return min(2 * degrees[0], BEYOND_QUADRATIC)
            case "divide" if degrees[1] == 0:
                return degrees[0]
        return BEYOND_QUADRATIC if any(degrees) else 0

    return fold(tree, degree)
