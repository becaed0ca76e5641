"""Lark's table for a grammar. Working it out is a sixth of start-up, so it is kept as bytecode is."""

import os
import sys
from importlib.util import cache_from_source
from pathlib import Path

from lark import Lark


def parser_for(grammar: str) -> Lark:
    # Not in Lark's own choice, the temporary folder: the file is a pickle, and anybody can write there.
    file = Path(cache_from_source(__file__)).with_suffix(".lark")
    # Lark does without a file that is stale, damaged or out of reach.
    kept = os.path.isfile(file) or not sys.dont_write_bytecode  # noqa: PTH113 (Path.is_file can raise)
    return Lark(grammar, parser="lalr", lexer="basic", cache=kept and str(file))
