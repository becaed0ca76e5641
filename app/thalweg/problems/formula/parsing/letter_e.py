"""Decides whether an e that is raised to no power is 2.718 or the coefficient after d."""

import unicodedata

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.autodiff.walk import walk
from thalweg.problems.formula.tree import Node, beneath


def settle_e(tree: Node, typed: str, is_model: bool) -> None:
    """Turns each such e into a name where it stands beside c and d, and refuses it where that is in doubt."""
    nodes = walk(tree)
    every = [node for node in nodes if node.op == "constant" and node.text == "e"]
    bases = {beneath(node.args[node.op == "logbase"], "group") for node in nodes if node.op in ("pow", "logbase")}
    if not (bare := [node for node in every if node not in bases and _is_plain(typed, node.position)]):
        return
    in_series = {"c", "d"} <= {node.text for node in nodes if node.op in ("name", "defined")}
    if not (in_series or is_model):
        return
    # Ackley's function has a, b, c, d and the constant e.
    has_exponential = len(bare) < len(every) or (not is_model and any(node.op == "exp" for node in nodes))
    if has_exponential or not in_series:
        message = Text("This e may be 2.718 or a parameter. Write exp(1) for the number, or use another letter.")
        raise InputError(message, position=bare[0].position)
    for node in bare:
        node.op = "name"


def _is_plain(typed: str, position: int) -> bool:
    r"""np.e and \mathrm{e} leave no doubt."""
    return unicodedata.normalize("NFKC", typed[position : position + 1]) == "e" and not typed[:position].endswith(".")
