"""Typesets a tree, with the brackets that show how it was understood."""

import re
from enum import IntEnum
from typing import NamedTuple

from thalweg.core.text import numeral
from thalweg.problems.autodiff.walk import walk
from thalweg.problems.formula.names import GREEK, stem_and_index
from thalweg.problems.formula.tree import Node, fold


class Binding(IntEnum):
    """How tightly a piece holds together."""

    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    PRODUCT = 4
    POWER = 5
    ATOM = 6


class Piece(NamedTuple):
    """`fractions` counts the fractions that are stacked in it."""

    text: str
    binding: Binding = Binding.ATOM
    fractions: int = 0


# Deeper fractions are written with a slash, since a/b/c/d/… would shrink without end.
STACKED_FRACTIONS = 3
GREEK_COMMANDS = {letter: f"\\{word}" for word, letter in GREEK.items()}
CONSTANTS = {"pi": Piece(r"\pi"), "e": Piece(r"\mathrm{e}"), "deg": Piece(r"\mathrm{deg}")}
INFIX = {
    "or": (r"\lor", Binding.OR),
    "and": (r"\land", Binding.AND),
    **{sign: (sign, Binding.COMPARISON) for sign in "<>"},
    "<=": (r"\le", Binding.COMPARISON),
    ">=": (r"\ge", Binding.COMPARISON),
    "==": ("=", Binding.COMPARISON),
    "!=": (r"\ne", Binding.COMPARISON),
    "add": ("+", Binding.SUM),
    "subtract": ("-", Binding.SUM),
}
TEMPLATES = {
    "sqrt": r"\sqrt{{{0}}}",
    "cbrt": r"\sqrt[3]{{{0}}}",
    "abs": r"\left|{0}\right|",
    "floor": r"\left\lfloor {0}\right\rfloor",
    "ceil": r"\left\lceil {0}\right\rceil",
    "logbase": r"\log_{{{1}}}\left({0}\right)",
    "where": r"\begin{{cases}} {1} & \text{{if }} {0} \\ {2} & \text{{otherwise}} \end{{cases}}",
    "undefined": r"\text{{undefined}}",
}
FUNCTION_NAMES = {
    **{name: f"\\{name}" for name in ("sin", "cos", "tan", "sec", "csc", "cot", "sinh", "cosh", "tanh", "exp")},
    **{f"a{name}": f"\\arc{name}" for name in ("sin", "cos", "tan")},
    "log": r"\ln",
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
}


def latex(tree: Node) -> str:
    """The formula, followed by the definitions that it uses."""
    definitions = {node.text: node.args[0] for node in walk(tree) if node.op == "defined"}
    parts = [f"{name_latex(name)} = {fold(body, _piece).text}" for name, body in definitions.items()]
    return r", \quad ".join([fold(tree, _piece).text, *parts])


def name_latex(name: str) -> str:
    stem, index = stem_and_index(name)
    return f"{_word(stem)}_{{{_word(index)}}}" if index else _word(stem)


def _word(word: str) -> str:
    if len(word) == 1 or word.isdigit():
        return GREEK_COMMANDS.get(word, word)
    return rf"\mathrm{{{word.replace('_', ',')}}}"


def _piece(node: Node, args: list[Piece]) -> Piece:
    fractions = max((arg.fractions for arg in args), default=0)
    match node.op:
        case "group":
            return args[0]
        case "name" | "defined":
            return Piece(name_latex(node.text))
        case "constant":
            return CONSTANTS[node.text]
        case "number":
            return _number(node.text)
        case "divide" if fractions < STACKED_FRACTIONS:
            return Piece(rf"\frac{{{args[0].text}}}{{{args[1].text}}}", Binding.POWER, fractions + 1)
        case "divide":
            text = f"{_held(args[0], Binding.PRODUCT)} / {_held(args[1], Binding.POWER)}"
            binding = Binding.PRODUCT
        case "multiply" | "chain":
            text, binding = _product(args), Binding.PRODUCT
        case "negate":
            text, binding = f"-{_held(args[0], Binding.PRODUCT)}", Binding.PRODUCT
        case "pow":
            text, binding = f"{_held(args[0], Binding.ATOM)}^{{{args[1].text}}}", Binding.POWER
        case op if op in INFIX:
            sign, binding = INFIX[op]
            tighter = Binding(binding + 1)
            left = _held(args[0], tighter if binding == Binding.COMPARISON else binding, first=True)
            text = f"{left} {sign} {_held(args[1], tighter, first=binding < Binding.SUM)}"
        case "root" if args[1].text.isalnum():
            text, binding = rf"\sqrt[{args[1].text}]{{{args[0].text}}}", Binding.ATOM
        case op if op in TEMPLATES:
            text = TEMPLATES[op].format(*(arg.text for arg in args))
            binding = Binding.OR if op == "where" else Binding.ATOM
        case op:
            name = FUNCTION_NAMES.get(op, rf"\operatorname{{{op}}}")
            text, binding = rf"{name}\left({', '.join(arg.text for arg in args)}\right)", Binding.ATOM
    return Piece(text, binding, fractions)


def _number(text: str) -> Piece:
    written = numeral(re.sub(r"\.(?!\d)", "", re.sub(r"^\.", "0.", text)), latex=True)
    return Piece(written, Binding.PRODUCT if " " in written else Binding.POWER if "^" in written else Binding.ATOM)


def _product(factors: list[Piece]) -> str:
    text = _held(factors[0], Binding.PRODUCT, first=True)
    for factor in factors[1:]:
        right = _held(factor, Binding.PRODUCT)
        # Without a dot, 2·3 would read 23, 2·½ two and a half, and a/b·c perhaps a/(bc).
        needs_dot = right[0].isdigit() or right.startswith(r"\frac") or factors[0].fractions >= STACKED_FRACTIONS
        has_word = any(side.startswith(r"\mathrm{") and side[9] != "}" for side in (text.rsplit(" ", 1)[-1], right))
        text += rf" \cdot {right}" if needs_dot or has_word else f" {right}"
    return text


def _held(piece: Piece, binding: Binding, first: bool = False) -> str:
    """The piece, in brackets if it holds together less than `binding` or would put two signs in a row."""
    if piece.binding >= binding and (first or not piece.text.startswith("-")):
        return piece.text
    return rf"\left({piece.text}\right)"
