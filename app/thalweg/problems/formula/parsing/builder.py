"""Builds a node for each rule of the grammar, and refuses what can be read in two ways."""

from collections.abc import Collection
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from lark import Token

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.autodiff.walk import walk
from thalweg.problems.formula.functions import FUNCTIONS, SPELLINGS
from thalweg.problems.formula.names import stem_and_index
from thalweg.problems.formula.parsing.shorthands import SHORTHANDS
from thalweg.problems.formula.parsing.words import CONSTANT_SPELLINGS, Vocabulary, unknown_function
from thalweg.problems.formula.tree import Node, beneath, node_of

# Before a bracket with one name in it, these letters are more likely functions than factors.
FUNCTION_LETTERS = set("fghFGHJσφΦψΨδζ")


class Head(NamedTuple):
    """A function's name with what may be attached to it, as in log_2 or sin^2."""

    name: Token
    base: Node | None
    exponent: Node | None


def _at(token: Token) -> int:
    return token.start_pos or 0


def _base(node: Node) -> Node:
    return beneath(node, "pow")


class Builder:
    """`spaced` holds the positions of the tokens that follow a space."""

    def __init__(self, vocabulary: Vocabulary, spaced: Collection[int]) -> None:
        self._vocabulary, self._spaced = vocabulary, spaced
        # The calls that were written without brackets, as in sin x.
        self._bare: dict[Node, Head] = {}

    def leaf(self, token: Token) -> Node:
        text = str(token)
        if token.type == "NAME":
            text = self._vocabulary.spelling(text)
        elif token.type == "CONSTANT":
            text = CONSTANT_SPELLINGS[text]
        return Node(token.type.lower(), (), _at(token), text)

    def items(self, *parts: Node | Token) -> Node:
        comma = next(part for part in parts if isinstance(part, Token))
        return Node("items", tuple(part for part in parts if isinstance(part, Node)), _at(comma))

    def group(self, bracket: Token, content: Node) -> Node:
        return Node("group", (content,), _at(bracket))

    def bars(self, bar: Token, content: Node) -> Node:
        return Node("abs", (content,), _at(bar))

    def sum(self, left: Node, sign: Token, right: Node) -> Node:
        return node_of("add" if sign == "+" else "subtract", left, right)

    def signed(self, sign: Token, operand: Node) -> Node:
        if sign == "-":
            self._check_excel_power(operand)
        return operand if sign == "+" else Node("negate", (operand,), _at(sign))

    def product(self, left: Node, right: Node) -> Node:
        call = self._open_call(left)
        if call and not any(node.op == "name" for node in walk(call)):
            raise self._unclear_argument(call)  # cos 2*x
        return node_of("multiply", left, right)

    def power(self, base: Node, exponent: Node) -> Node:
        self._check_excel_power(exponent)
        return node_of("pow", base, exponent)

    def over(self, bracket: Token, top: Node, bottom: Node) -> Node:
        return self.group(bracket, node_of("divide", top, bottom))

    def branches(self, condition: Node, then: Node, _: Token | None, otherwise: Node | None) -> Node:
        return self.choice(condition, then, otherwise or Node("undefined", (), condition.position))

    def fraction(self, command: Token, top: Node, bottom: Node) -> Node:
        return Node("divide", (top, bottom), _at(command))

    def root(self, command: Token, degree: Node, radicand: Node) -> Node:
        return Node("root", (beneath(radicand, "group"), degree), _at(command))

    def quotient(self, top: Node, slash: Token, bottom: Node) -> Node:
        if (call := self._open_call(top)) and bottom.op in {"number", "constant"}:
            raise self._unclear_argument(call)
        if beneath(bottom, "negate").op != "chain":
            return node_of("divide", top, bottom)
        if bottom.op == "chain":
            first, second, *others = bottom.args
            apart = second.position in self._spaced
            is_ratio = beneath(top, "negate").op == first.op == "number" and second.text != "pi"
            if (apart and first.op == "group") or (is_ratio and (apart or _base(second).op == "group")):
                return node_of("chain", node_of("divide", top, first), second, *others)
        message = Text("a/bc may be (a/b)*c or a/(b*c). Add brackets or * to say which.")
        raise InputError(message, position=_at(slash))

    def chain(self, *factors: Node) -> Node:
        done = [factors[0]]
        for factor in factors[1:]:
            left = done[-1]
            if _base(factor).op == "number" and not (factor.op == "pow" and factor.position in self._spaced):
                message = Text("An operator is missing before this number. Write * or, for a power, ^.")
                raise InputError(message, position=factor.position)
            if left in self._bare and not self._is_call(factor):
                done[-1] = self._extended(left, factor)
                continue
            self._check_neighbours(left, factor)
            done.append(factor)
        return node_of("chain", *done) if len(done) > 1 else done[0]

    def head(self, name: Token, base: Node | None, minus: Token | None, exponent: Node | None) -> Head:
        power = exponent and beneath(exponent, "group")
        if not power or not (minus or power.op == "negate"):
            return Head(name, base, exponent)
        inverse = f"a{name.lower()}"
        if beneath(power, "negate").text == "1" and inverse in FUNCTIONS:
            return Head(name.update(value=inverse), base, None)
        message = Text(
            "A negative power of {name} is unclear. Write it after the argument: {name}(x)^-2.", name=str(name)
        )
        raise InputError(message, position=_at(name))

    def call(self, head: Head, bracket: Token | None, content: Node) -> Node:
        name, position = SPELLINGS.get(head.name.lower().replace("√", "sqrt"), head.name.lower()), _at(head.name)
        listed = beneath(content, "group")
        args = listed.args if listed.op == "items" else (content,)
        is_mathematica = bracket == "[" and head.name[0].isupper()
        if head.base:
            name, args = "logbase", (*args, head.base)
        elif self._vocabulary.is_excel and head.name == "ATAN2":
            args = args[::-1]
        elif self._vocabulary.is_excel and head.name == "LOG":
            name = "log10" if len(args) == 1 else "logbase"
        elif len(args) == 2 and name in {"log", "atan"} and is_mathematica:
            name, args = "logbase" if name == "log" else "atan2", args[::-1]
        elif len(args) == 2 and name == "log":
            if args[0].op == "number" or args[1].op not in {"number", "constant"}:
                raise InputError(Text("Either argument may be the base. Write log_b(x)."), position=position)
            name = "logbase"
        node = self._checked_call(name, args, position)
        return node_of("pow", node, head.exponent) if head.exponent else node

    def bare_call(self, head: Head, argument: Node) -> Node:
        node = self.call(head, None, argument)
        self._bare[node] = head
        return node

    def comparison(self, *parts: Node | Token) -> Node:
        operands = pairwise(part for part in parts if isinstance(part, Node))
        signs = (str(part) for part in parts if isinstance(part, Token))
        tests = [node_of(sign, *pair) for sign, pair in zip(signs, operands, strict=True)]
        return reduce(lambda a, b: node_of("and", a, b), tests)

    def both(self, left: Node, _: Token, right: Node) -> Node:
        return node_of("and", left, right)

    def either(self, left: Node, right: Node) -> Node:
        return node_of("or", left, right)

    def choice(self, condition: Node, then: Node, otherwise: Node) -> Node:
        return node_of("where", condition, then, otherwise)

    def python_choice(self, then: Node, condition: Node, otherwise: Node) -> Node:
        return self.choice(condition, then, otherwise)

    def choice_call(self, bracket: Token, content: Node) -> Node:
        return self._checked_call("where", content.args if content.op == "items" else (content,), _at(bracket))

    def case(self, value: Node, _: Token, condition: Node | None) -> tuple[Node, Node | None]:
        return value, condition

    def cases(self, begin: Token, *rows: tuple[Node, Node | None]) -> Node:
        result = Node("undefined", (), _at(begin))
        for value, condition in reversed(rows):
            result = self.choice(condition, value, result) if condition else value
        return result

    def _checked_call(self, name: str, args: tuple[Node, ...], position: int) -> Node:
        arity, build = SHORTHANDS.get(name) or (FUNCTIONS[name].arity, None)
        if len(args) == arity or (arity is None and len(args) > 1):
            return Node("group", (build(*args),), position) if build else Node(name, args, position)
        if arity is None:
            message = Text("{name} takes two or more arguments.", name=name)
        elif arity == 1:
            message = Text("{name} takes one argument, not {given}.", name=name, given=len(args))
        else:
            message = Text("{name} takes {arity} arguments, not {given}.", name=name, arity=arity, given=len(args))
        raise InputError(message, position=position)

    def _check_excel_power(self, operand: Node) -> None:
        if self._vocabulary.is_excel and operand.op == "pow":
            message = Text("Excel reads -a^b as (-a)^b and a^b^c as (a^b)^c, unlike mathematics. Add brackets.")
            raise InputError(message, position=operand.position)

    def _open_call(self, term: Node) -> Node | None:
        """The call without brackets that ends this term, if more might belong to its argument."""
        while term.op in {"chain", "multiply", "negate", "divide"}:
            term = term.args[-1]
        return term if term in self._bare and self._bare[term].name != "√" else None

    def _is_call(self, factor: Node) -> bool:
        return _base(factor).op in FUNCTIONS or (factor.op == "pow" and _base(factor).text == "e")

    def _extended(self, call: Node, factor: Node) -> Node:
        """The argument of cos 2πx or sin xy runs on. Where that of sin x y or √2x ends is anyone's guess."""
        head = self._bare[call]
        argument = _base(call).args[0]
        factors = argument.args if argument.op == "chain" else (argument,)
        runs_on = factors[0].op in {"number", "constant", "divide"} or factor.position not in self._spaced
        runs_on = (runs_on or factor.text == "deg") and factors[-1].text != "deg"
        is_root = _base(call).op in {"sqrt", "cbrt"}
        if is_root or not runs_on or argument in self._bare or _base(factor).op not in {"name", "constant"}:
            raise self._unclear_argument(call)
        return self.bare_call(head, node_of("chain", *factors, factor))

    def _unclear_argument(self, call: Node) -> InputError:
        name = str(self._bare[call].name)
        message = Text("It is unclear where the argument of {name} ends. Put it in brackets.", name=name)
        return InputError(message, position=call.position)

    def _check_neighbours(self, left: Node, factor: Node) -> None:
        right = _base(factor)
        if left.op == "name" and right.op == "group":
            content = right.args[0]
            stem = stem_and_index(left.text)[0]
            if content.op == "items" and not any(item.op == "number" for item in content.args):
                raise unknown_function(left.text, left.position)
            is_special = left.text in {"gamma", "Gamma", "Γ"} and factor is right
            if is_special or (stem in FUNCTION_LETTERS and content.op == "name"):
                message = Text("{name} is not a known function. For a product, write {name}*(…).", name=left.text)
                raise InputError(message, position=left.position)
        if left.op == "pow" and right.op in {"name", "constant"} and factor.position not in self._spaced:
            # Everybody reads x^2y as x²·y, but e^2x and x^ay are often meant otherwise.
            base, exponent = left.args[0], beneath(left.args[1], "negate")
            is_exponential = base.op == "number" or base.text == "e" or _base(exponent).op != "number"
            is_open = (exponent.args[1] if exponent.op == "pow" else exponent).op != "group"
            if is_exponential and is_open and not self._is_call(factor):
                message = Text("It is unclear where the exponent ends. Put it in brackets, as in e^(2x).")
                raise InputError(message, position=factor.position)
