"""Finds every English string that the page can show. Run it to list what each translation lacks or no longer needs."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import thalweg
from thalweg.core.static import STATIC
from thalweg.editing.catalogue import catalogue
from thalweg.problems.fit.gallery import fit_examples
from thalweg.problems.gallery import gallery
from thalweg.protocol.translation import translations

_CALL_OF_T = re.compile(r"""(?<![\w.])t\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
# A subscript is part of a symbol's name, and stays.
_WORDS_IN_MATHS = re.compile(r"(?<!_\{)\\text\{+([a-z][A-Za-z -]+)\}")
_COMMENT = re.compile(r"^\s*(//|/?\*).*", re.MULTILINE)


def in_python(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from (f"maths: {words}" for words in _WORDS_IN_MATHS.findall(node.value))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Text" and node.args:
            first = node.args[0]
            for each in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                if isinstance(each, ast.Constant) and isinstance(each.value, str):
                    yield each.value


def in_javascript(source: str) -> Iterator[str]:
    return map(ast.literal_eval, _CALL_OF_T.findall(_COMMENT.sub("", source)))


def in_options(options: dict[str, Any]) -> Iterator[str]:
    """What a form shows of a schema's properties."""
    for name, schema in options.items():
        if "const" not in schema:
            values = [value for each in (schema, *schema.get("anyOf", ())) for value in each.get("enum", ())]
            values = [schema.get("titles", {}).get(value, value) for value in values]
            yield from (f"option: {word}".replace("_", " ") for word in (name, *values))
            yield schema.get("description", "")


def in_data() -> Iterator[str]:
    offered = catalogue()
    for method in offered.methods:
        yield from (method.title, method.idea, method.group, *in_options(method.options))
    for options in offered.problems.values():
        yield from in_options(options)
    yield from (preset.title for preset in offered.presets)
    for entry in gallery():
        yield from (entry.group, entry.name, entry.note)
    for example in fit_examples():
        yield from (example.title, example.source)


def english() -> list[str]:
    """Each string once, with those from one file together."""
    found = list(in_data())
    for path in sorted(Path(thalweg.__file__).parent.rglob("*.py")):
        found += in_python(path.read_text(encoding="utf-8"))
    for name in sorted(STATIC.glob("js/**/*.js")):
        found += in_javascript((STATIC / name).read_text(encoding="utf-8"))
    return [text for text in dict.fromkeys(found) if text]


def main() -> int:
    """With `--tidy`, first drop what is unused and put the rest in the order of the source."""
    wanted, faults = english(), 0
    for language, known in translations().items():
        if "--tidy" in sys.argv:
            known = {text: known[text] for text in wanted if text in known}
            written = json.dumps(known, ensure_ascii=False, indent=2) + "\n"
            (STATIC / "translations" / f"{language}.json").write_text(written, encoding="utf-8")
        missing, unused = [text for text in wanted if text not in known], sorted(known.keys() - set(wanted))
        print(f"{language}: {len(missing)} missing, {len(unused)} unused")
        for text in missing:
            print(f'  {json.dumps(text, ensure_ascii=False)}: "",')
        for text in unused:
            print(f"  unused: {text}")
        faults += len(missing) + len(unused)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
