"""A walk that needs no recursion, since a long sum is a very deep tree."""

from collections.abc import Sequence
from typing import Protocol, Self, TypeVar


class Branching(Protocol):
    @property
    def args(self) -> Sequence[Self]: ...


N = TypeVar("N", bound=Branching)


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
