"""A scene as the fragment of a URL, readable enough to edit by hand.

    v=2&formula=a%2Ax%5E2+y%5E2&parameters=a:10&start=-1.2,1&m=gd:rate=0.001&m=newton&step=3

Each field of the problem, the stop and the view stands under its own name, and is left out at its default.
The reader also takes every sign unencoded, such as `a*x^2+y^2`.
"""

import re
from collections.abc import Iterator, Mapping
from typing import get_args, get_origin
from urllib.parse import quote, unquote

from pydantic import BaseModel

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError, nearest
from thalweg.core.regulariser import Regulariser
from thalweg.core.text import Text
from thalweg.core.validation import choose, shortened
from thalweg.methods.base.method import Method
from thalweg.problems.formula.parsing.source import Source
from thalweg.problems.formula.parsing.statements import split
from thalweg.problems.kinds import KINDS
from thalweg.scene.method_text import quoted, read_method
from thalweg.scene.migrations import NEWEST, check_version
from thalweg.scene.scene import Scene, Stop, read_scene
from thalweg.scene.view import View

# What may stay as it is in a whole value. A plus sign stays a plus sign: this is no HTML form.
# RFC 3986 would allow * ( and ) too, but Markdown takes them for emphasis and for the end of a link.
READABLE = "+/=,:;"
# `quote` leaves these alone. Markdown takes ~ and _ for emphasis, and a row of dots for the end of a sentence.
MARKDOWN_SIGNS = re.compile(r"~|(?<![^\W_])_|_(?![^\W_])|\.(?=\.)")
WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")


def write_link(scene: Scene) -> str:
    """The fragment, without its #. It holds only as much of a table as the runs depend on."""
    pairs = [("v", str(scene.v))]
    if scene.problem.kind != "formula":
        pairs.append(("kind", scene.problem.kind))
    pairs += _written(scene.problem.for_sharing())
    if scene.start is not None:
        pairs.append(("start", _write(scene.start)))
    pairs += [("m", write_method(method)) for method in scene.methods]
    if scene.seed:
        pairs.append(("seed", str(scene.seed)))
    pairs += [*_written(scene.stop), *_written(scene.view)]
    link = "&".join(f"{name}={value}" for name, value in pairs)
    # Whatever finds links in text leaves a last stop, comma or colon to the sentence.
    return link if link[-1].isalnum() else f"{link}&v={scene.v}"


def read_link(link: str) -> Scene:
    """The scene of a fragment or of a whole URL."""
    if len(link) > limits.MESSAGE_BYTES:
        raise TooLargeError(Text("The link is over {limit} characters long.", limit=f"{limits.MESSAGE_BYTES:,}"))
    fragment = link.partition("#")[2] if "#" in link else link
    pairs = [pair.partition("=")[::2] for pair in fragment.strip().split("&") if pair]
    if not any(value for _, value in pairs):
        raise InputError(Text("The link holds no scene. That is the part after its #."))
    methods = [read_method(unquote(value)) for name, value in pairs if name == "m"]
    given = {name: value for name, value in pairs if name != "m"}
    check_version(version := given.pop("v", NEWEST))
    kind = choose(KINDS, given.get("kind", "formula"), "kind")
    known = {"start", "seed", *kind.model_fields, *Stop.model_fields, *View.model_fields}
    if unknown := [shortened(name) for name in given if name not in known]:
        guess = nearest(unknown[0], known | {"m"})
        message = Text("A link has no part “{name}”. Did you mean “{guess}”?", name=unknown[0], guess=guess)
        raise InputError(message, unknown[0])
    scene: dict[str, object] = {
        name: _read(Scene, name, given.pop(name)) for name in ("start", "seed") if name in given
    }
    for part, model in (("stop", Stop), ("view", View)):
        scene[part] = {name: _read(model, name, given.pop(name)) for name in model.model_fields if name in given}
    problem = {name: _read(kind, name, value) for name, value in given.items()}
    return read_scene({**scene, "v": version, "problem": problem, "methods": methods})


def write_method(method: Method) -> str:
    """`gd:rate=0.05`. A method inside another has dotted options: `hybrid:then=gd,then.rate=0.1`."""
    options = ",".join(f"{name}={value}" for name, value in _options(method, ""))
    return f"{method.method}:{options}" if options else method.method


def method_text(method: Method) -> str:
    """The method as `--method` takes it, with a label as it was typed. Given points are left out."""
    return unquote(write_method(method if method.computes else method.model_copy(update={"points": ""})))


def _options(method: Method, prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in _changed(method):
        if isinstance(value, Method):
            yield prefix + name, value.method
            yield from _options(value, f"{prefix}{name}.")
        else:
            yield prefix + name, _write(quoted(value) if isinstance(value, str) else value)


def _changed(model: BaseModel) -> Iterator[tuple[str, object]]:
    for name, field in type(model).model_fields.items():
        if (value := getattr(model, name)) != field.get_default(call_default_factory=True):
            yield name, value


def _written(model: BaseModel) -> list[tuple[str, str]]:
    return [(name, _write(value, READABLE)) for name, value in _changed(model)]


def _write(value: object, safe: str = "+") -> str:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
        case Regulariser():
            return f"{value.norm}:{_write(value.weight)}"
        case Mapping():
            return ",".join(f"{_write(key)}:{_write_entry(item)}" for key, item in value.items())
        case tuple() | list():
            rows = any(isinstance(item, tuple | list) for item in value)
            return (";" if rows else ",").join(map(_write, value))
        case _:
            return MARKDOWN_SIGNS.sub(lambda sign: f"%{ord(sign[0]):02X}", quote(str(value), safe=safe))


def _write_entry(value: object) -> str:
    """A fit's column may be 2, "2" or null. So null is empty, and text that would read as something else has quotes."""
    if isinstance(value, str) and _read_entry(value) != value:
        value = f"'{value}'"
    return "" if value is None else _write(value)


def _read_entry(text: str) -> object:
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    return int(text) if WHOLE_NUMBER.fullmatch(text) else text or None


def _read(model: type[BaseModel], name: str, text: str) -> object:
    """Split a value as its field's type asks. Pydantic then turns the pieces into numbers."""
    annotation = model.model_fields[name].annotation
    options = (annotation, *get_args(annotation))
    shape = next((origin for origin in map(get_origin, options) if origin in (tuple, dict)), None)
    if shape is dict:
        entries = (part.partition(":") for part in _items(text))
        return {unquote(key): _read_entry(unquote(item)) for key, _, item in entries}
    if name == "constraints":
        # By hand, the comma of max(x,y) is left unencoded.
        return [unquote(item.text) for item in split(Source.typed(text), ",") if item.text]
    if shape is tuple:
        rows = [[unquote(item) for item in _items(row)] for row in text.split(";")]
        return rows if len(rows) > 1 else rows[0]
    return unquote(text)


def _items(text: str) -> list[str]:
    return [item for item in text.split(",") if item]
