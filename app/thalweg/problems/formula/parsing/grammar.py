"""The grammar: tokens in, a tree out."""

from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.formula.functions import FUNCTIONS
from thalweg.problems.formula.parsing.builder import Builder
from thalweg.problems.formula.parsing.parse_table import parser_for
from thalweg.problems.formula.parsing.source import Source
from thalweg.problems.formula.parsing.tokens import tokens, too_deep
from thalweg.problems.formula.parsing.words import Vocabulary, Word
from thalweg.problems.formula.tree import Node, beneath, fold

GRAMMAR = """
?start: items
?items: choice (COMMA choice)*
?choice: either | either _IF either _ELSE choice -> python_choice | either _QUESTION choice _COLON choice
?either: both | either _OR both
?both: comparison | both AND comparison
?comparison: sum (COMPARE sum)*
?sum: term | sum (PLUS | MINUS) term
?term: signed | term _STAR signed -> product | term SLASH signed -> quotient
?signed: chain | (PLUS | MINUS) signed
?chain: factor+
?factor: unbracketed | group | group _CARET exponent -> power
?unbracketed: atom | atom _CARET exponent -> power | head unbracketed -> bare_call
?exponent: factor | (PLUS | MINUS) exponent -> signed
?atom: leaf
    | head OPEN items _CLOSE -> call
    | _IF_CALL OPEN items _CLOSE -> choice_call
    | BAR sum _BAR_CLOSE -> bars
    | FRAC piece piece -> fraction
    | ROOT group piece -> root
    | CASES case (_ROW case)* _END -> cases
head: FUNCTION [_BASE leaf] [_CARET [MINUS] piece]
case: sum AND [either]
?piece: leaf | group
group: OPEN items _CLOSE | OPEN branches _CLOSE | OPEN sum _OVER sum _CLOSE -> over
branches: either _COLON choice [COMMA (branches | choice)]
leaf: NUMBER | NAME | CONSTANT

%declare NUMBER NAME CONSTANT FUNCTION _BASE OPEN _CLOSE BAR _BAR_CLOSE COMMA PLUS MINUS _STAR SLASH _CARET
%declare COMPARE AND _OR _IF _IF_CALL _ELSE _QUESTION _COLON FRAC _OVER ROOT CASES _ROW _END
"""
OPERATOR_KINDS = {"PLUS", "MINUS", "_STAR", "SLASH", "_CARET", "COMPARE"}


@cache
def _parser() -> Lark:
    return parser_for(GRAMMAR)


def parse(source: Source, vocabulary: Vocabulary) -> Node:
    words = tokens(source, vocabulary)
    spaced = {source.origins[word.start] for word in words if source.text[word.start - 1 : word.start].isspace()}
    builder = Builder(vocabulary, spaced)
    built: dict[int, Any] = {}
    for branch in _derivation(source, words).iter_subtrees():
        build: Callable[..., Any] = getattr(builder, branch.data)
        result = built[id(branch)] = build(*[built.get(id(child), child) for child in branch.children])
    tree: Node = result
    fold(tree, _checked_depth)
    return tree


def _derivation(source: Source, words: list[Word]) -> Tree[Token]:
    parser = _parser().parse_interactive("")
    previous = None
    for word in [*words, Word("$END", "", len(source.text), len(source.text))]:
        try:
            result = parser.feed_token(Token(word.kind, word.text, source.origins[word.start]))
        except UnexpectedToken:
            message, culprit = _misplaced(previous, word)
            raise InputError(message, position=source.origins[culprit.start]) from None
        previous = word
    derivation: Tree[Token] = result
    return derivation


def _misplaced(previous: Word | None, word: Word) -> tuple[Text, Word]:
    if previous is None:
        if not word.text:
            return Text("The formula is empty after “=”. Try x^2 + 10y^2."), word
        return Text("A formula cannot start with “{text}”.", text=word.text), word
    if previous.kind == "FUNCTION":
        return Text("{name} needs an argument in brackets, as in {name}(x).", name=previous.text), previous
    if previous.kind in OPERATOR_KINDS and not word.text:
        return Text("The formula ends after the operator “{text}”.", text=previous.text), previous
    if previous.kind in OPERATOR_KINDS and word.kind in OPERATOR_KINDS:
        return Text("Two operators in a row: “{a}” and “{b}”.", a=previous.text, b=word.text), word
    if not word.text:
        return Text("The formula ends too early."), previous
    return Text("“{text}” cannot follow “{previous}”.", text=word.text, previous=previous.text), word


def _checked_depth(node: Node, depths: list[int]) -> int:
    """Refuses stray commas, and nesting that needs no brackets, such as a tower of powers."""
    if node.op == "items":
        message = Text("A comma only separates a function's arguments. For a decimal comma, write 0.5.")
        raise InputError(message, position=node.position)
    if node.op == "pow":
        nests = beneath(node.args[1], "negate").op == "pow"
    elif node.op == "negate":
        nests = node.args[0].op == "negate"
    else:
        nests = node.op == "group" or node.op in FUNCTIONS
    depth = max(depths, default=0) + nests
    if depth > limits.FORMULA_NESTING:
        raise too_deep(node.position)
    return depth
