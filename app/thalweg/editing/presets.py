"""The scene that the page opens on, and the four that walk from gradient descent to Hessian-free."""

import tomllib
from functools import cache
from importlib.resources import files

from thalweg.core.validation import Model
from thalweg.scene.scene import Scene


class Preset(Model):
    title: str
    scene: Scene


class Presets(Model):
    opening: Scene
    examples: tuple[Preset, ...]


@cache
def presets() -> Presets:
    return Presets.model_validate(tomllib.loads((files(__package__) / "presets.toml").read_text(encoding="utf-8")))
