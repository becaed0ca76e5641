"""Reads the scene that a command names: a formula, a file or a link."""

import argparse
import os
import re
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.methods.base.run_options import as_numbers
from thalweg.problems.tables import table_text
from thalweg.scene.method_text import read_method
from thalweg.scene.scene import USUAL_METHODS, Scene, amend_scene

LINK = re.compile(r"https?://|#")
# Not every ending will do, since x/np.pi is a formula.
FILE_ENDING = re.compile(r"(?i)\.(?:json|[ct]sv|txt|dat|xlsx?|ods|py|ipynb|m|tex|html?|md|toml|ya?ml|pdf)$")


def is_formula(source: str) -> bool:
    return not (FILE_ENDING.search(source) or LINK.match(source) or os.path.isfile(source))  # noqa: PTH113


def scene_file(source: str) -> Any:
    try:
        return from_json(Path(source).read_text(encoding="utf-8-sig"), allow_inf_nan=False)
    except (OSError, ValueError) as error:
        if not source.lower().endswith(".json"):
            message = Text(
                "{file} is no scene. This command takes a formula, a scene file (.json) or a link. "
                "To fit a table, run “thalweg” and drop the file on the page.",
                file=source,
            )
            raise InputError(message) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(Text("Cannot read the scene {file}: {reason}.", file=source, reason=reason)) from None


def file_bytes(name: str) -> bytes:
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise InputError(Text("Cannot read {file}: {reason}.", file=name, reason=error.strerror or error)) from None


def read_source(source: str) -> Any:
    if is_formula(source):
        return {"problem": {"formula": source}, "methods": USUAL_METHODS}
    if LINK.match(source):
        from thalweg.course.syllabus import linked_scene  # Slow to import.

        return linked_scene(source)
    return scene_file(source)


def scene_from(options: argparse.Namespace) -> Scene:
    pairs = [pair.partition("=") for text in options.parameter or () for pair in text.split(",")]
    scene = amend_scene(
        read_source(options.source),
        start=options.start and as_numbers(options.start),
        methods=options.method and [read_method(text) for text in options.method],
        parameters={name.strip(): value for name, _, value in pairs},
        max_steps=options.max_steps,
        tolerance=options.tolerance,
        regulariser=options.regulariser,
        constraints=options.constraint and [text.strip() for text in options.constraint],
    )
    given = [{"method": "given", "points": table_text(file_bytes(name), name)} for name in options.given or ()]
    return (
        amend_scene(scene, start=None, methods=[*scene.methods, *given], parameters=None, max_steps=None)
        if given
        else scene
    )
