"""A formula as it was written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from thalweg.problems.autodiff.walk import walk

T = TypeVar("T")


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
