"""Nested style rules written out flat, since Safari reads them as they stand only from 17.2 on."""

import re
from collections.abc import Iterator

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_COMMENT = re.compile(rf"({_STRING})|/\*.*?\*/", re.DOTALL)
_STATEMENT = re.compile(rf"""\s*((?:{_STRING}|[^{{}};"'])*)([{{}};])""")
_SELECTOR_TOKEN = re.compile(rf"{_STRING}|.", re.DOTALL)


def flattened(sheet: str) -> str:
    """The same rules in the same order. Each declaration must end in a semicolon, as Prettier has it."""
    return _block(_STATEMENT.finditer(_COMMENT.sub(r"\1", sheet)), "")


def _block(statements: Iterator[re.Match[str]], selector: str) -> str:
    """Up to the brace that closes it. `selector` is that of the innermost style rule around it, if any."""
    flat = declarations = ""
    for statement in statements:
        text, end = statement.groups()
        if end == ";":
            declarations += f"{text};"
            continue
        flat += f"{selector}{{{declarations}}}\n" if selector and declarations else declarations
        declarations = ""
        if end == "}":
            break
        if text.startswith("@"):
            flat += f"{text}{{{_block(statements, selector)}}}\n"
        else:
            flat += _block(statements, ",".join(_inside(selector, text)) if selector else text.strip())
    return flat


def _inside(parent: str, selectors: str) -> Iterator[str]:
    """Each selector of a list, with `&` as the standard defines it, so that its specificity stays too."""
    depth, tokens = 0, list[str]()
    for token in _SELECTOR_TOKEN.findall(f"{selectors},"):
        depth += (token == "(") - (token == ")")
        if token != "," or depth:
            tokens.append(token)
            continue
        whole = tokens if "&" in tokens else ["&", " ", *tokens]
        yield "".join(f":is({parent})" if each == "&" else each for each in whole).strip()
        tokens = []
