"""Replies in other languages, from the same files that the page translates its own words with."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache, partial

from pydantic_core import from_json

from thalweg.core.static import STATIC
from thalweg.core.text import Text
from thalweg.runs.result import to_json

# Any other plain argument may be the user's own word, such as a column called "rate", and stays as it is.
TITLE_ARGUMENT = "method"


@cache
def translations() -> dict[str, dict[str, str]]:
    """For each language but English, its templates by the English ones."""
    return {path.stem: from_json(path.read_bytes()) for path in sorted(STATIC.glob("translations/*.json"))}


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
        return to_json(_worded(value, partial(translated, language=language)))
    return to_json(value)


def multilingual_json(value: object) -> bytes:
    """For a replay, which has no server to ask: each text is in every language, and the page picks one."""
    return to_json(_worded(value, _in_every_language))


def recording_json(recording: object) -> bytes:
    """A whole recording, with the translations of the page's own words."""
    return multilingual_json({**vars(recording), "translations": translations()})


def _in_every_language(text: Text) -> object:
    return {"languages": {"en": str(text), **{language: translated(text, language) for language in translations()}}}


def _worded(value: object, word: Callable[[Text], object]) -> object:
    """A copy with `word` applied to each text. Models hold the user's own settings, and stay as they are."""
    match value:
        case Text():
            return word(value)
        case str() | float() | int() | None:
            return value
        case list() | tuple():
            return [_worded(item, word) for item in value]
        case dict():
            return {key: _worded(item, word) for key, item in value.items()}
    if is_dataclass(value):
        return {field.name: _worded(getattr(value, field.name), word) for field in fields(value)}
    return value
