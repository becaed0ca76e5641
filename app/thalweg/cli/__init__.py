"""The `thalweg` command."""

import argparse
import gc
import re
import sys
from collections.abc import Sequence

from thalweg.cli.parser import build_parser
from thalweg.cli.sources import is_formula
from thalweg.core.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        gc.freeze()  # What is imported stays to the end, so no collection need go through it, not even the last.
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        words.insert(0, "serve")
    # argparse takes "-1.2,1" and "-x^2" for options unless something stands before the minus.
    words = [f" {word}" if re.match(r"-(?![chmop]$)[^-]", word) else word for word in words]
    options = build_parser().parse_args(words)
    try:
        options.act(options)
    except InputError as error:
        print(f"thalweg: {_describe(error, options)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        sys.stdout = None  # The reader has had enough, as `head` does. Python must not flush on exit.
    except KeyboardInterrupt:
        return 130
    return 0


def _describe(error: InputError, options: argparse.Namespace) -> str:
    if error.position is None:
        return error.message if not error.field or error.field in error.message else f"{error.field}: {error.message}"
    message = f"{error.field}, character {error.position + 1}: {error.message}"
    typed = {f"problem.constraints.{i}": text.strip() for i, text in enumerate(vars(options).get("constraint") or ())}
    text = typed.get(error.field or "", options.source if is_formula(options.source) else "")
    if 0 < len(text) < 200:
        message += f"\n  {text}\n  {' ' * error.position}^"
    return message
