"""What fitting needs to see in a formula's tree, and to do to it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from thalweg.problems.formula.tree import Node, beneath, fold

NONLINEAR = 2


def substituted(tree: Node, trees: Mapping[str, Node]) -> Node:
    """A copy with `trees` in place of their names."""

    def copy(node: Node, args: list[Node]) -> Node:
        return trees[node.text] if node.op == "name" and node.text in trees else replace(node, args=tuple(args))

    return fold(tree, copy)


def is_linear(tree: Node, names: Collection[str]) -> bool:
    """Whether the formula is a constant plus a multiple of each name, going by how it is written."""

    def degree(node: Node, degrees: list[int]) -> int:
        match node.op:
            case "name":
                return int(node.text in names)
            case "add" | "subtract" | "negate" | "group" | "defined":
                return max(degrees)
            case "multiply" | "chain":
                return min(sum(degrees), NONLINEAR)
            case "divide" if degrees[1] == 0:
                return degrees[0]
        return NONLINEAR if any(degrees) else 0

    return fold(tree, degree) < NONLINEAR


def log_odds(tree: Node) -> Node | None:
    """The u of a formula that is written as a probability: sigmoid(u), 1/(1 + exp(−u)) or exp(u)/(1 + exp(u))."""
    tree = _bare(tree)
    if tree.op == "sigmoid":
        return tree.args[0]
    if tree.op != "divide" or (bottom := _bare(tree.args[1])).op != "add":
        return None
    one, other = sorted(bottom.args, key=_is_one, reverse=True)
    if not _is_one(one) or (exponent := _exponent(other)) is None:
        return None
    if _is_one(tree.args[0]):
        return Node("negate", (exponent,), exponent.position)
    above = _exponent(tree.args[0])
    return exponent if above and _shape(above) == _shape(exponent) else None


def _bare(node: Node) -> Node:
    return beneath(node, "group", "defined")


def _is_one(node: Node) -> bool:
    return _bare(node).op == "number" and float(_bare(node).text) == 1


def _exponent(node: Node) -> Node | None:
    node = _bare(node)
    if node.op == "pow" and (node.args[0].op, node.args[0].text) == ("constant", "e"):
        return node.args[1]
    return node.args[0] if node.op == "exp" else None


def _shape(tree: Node) -> int:
    return fold(_bare(tree), lambda node, args: hash((node.op, node.text, *args)))
