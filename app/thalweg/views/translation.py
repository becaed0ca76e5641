"""Replies in other languages, from the same files that the page translates its own words with."""

from collections.abc import Callable
from functools import cache, partial

import orjson

from thalweg.core.text import Text
from thalweg.runs.result import to_json
from thalweg.views.assets import STATIC

# Any other plain argument may be the user's own word, such as a column called "rate", and stays as it is.
TITLE_ARGUMENT = "method"


@cache
def translations() -> dict[str, dict[str, str]]:
    """For each language but English, its templates by the English ones."""
    return {path.stem: orjson.loads(path.read_bytes()) for path in sorted(STATIC.glob("translations/*.json"))}


def translated(text: Text, language: str) -> str:
    """What has no translation stays in English."""
    known = translations()[language]
    arguments = dict(text.arguments)
    for name, value in arguments.items():
        if isinstance(value, Text):
            arguments[name] = translated(value, language)
        elif name == TITLE_ARGUMENT and isinstance(value, str):
            arguments[name] = known.get(value, value)
    return known.get(text.code, text.code).format(**arguments)


def json_in(language: object, value: object) -> bytes:
    """As `to_json`, in the language named, if there is such a one."""
    if isinstance(language, str) and language in translations():
        return _json(value, partial(translated, language=language))
    return to_json(value)


def multilingual_json(value: object) -> bytes:
    """For a replay, which has no server to ask: each text is in every language, and the page picks one."""
    return _json(value, _in_every_language)


def recording_json(recording: object) -> bytes:
    """A whole recording, with the translations of the page's own words."""
    return multilingual_json({**vars(recording), "translations": translations()})


def _in_every_language(text: Text) -> object:
    return {"languages": {"en": str(text), **{language: translated(text, language) for language in translations()}}}


def _json(value: object, word: Callable[[Text], object]) -> bytes:
    def written(part: object) -> object:
        return word(part) if isinstance(part, Text) else orjson.Fragment(to_json(part))

    return orjson.dumps(value, default=written, option=orjson.OPT_PASSTHROUGH_SUBCLASS)
