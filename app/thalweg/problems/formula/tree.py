"""A formula as it was written, and walks that need no recursion: a long sum is a very deep tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar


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


class Branching(Protocol):
    @property
    def args(self) -> Sequence[Self]: ...


N = TypeVar("N", bound=Branching)
T = TypeVar("T")


def walk(*roots: N) -> list[N]:
    """Every node once, after its arguments, from left to right."""
    order: list[N] = []
    seen: set[N] = set()
    opened: list[N] = []
    # None marks the end of the arguments of the node that was opened last.
    stack: list[N | None] = [*reversed(roots)]
    while stack:
        node = stack.pop()
        if node is None:
            order.append(opened.pop())
        elif node not in seen:
            seen.add(node)
            if args := node.args:
                opened.append(node)
                stack.append(None)
                stack += args[::-1]
            else:
                order.append(node)
    return order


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
