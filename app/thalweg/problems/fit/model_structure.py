"""What fitting needs to see in a formula's tree."""

from thalweg.problems.formula.tree import Node, beneath, fold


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
