"""The scene that the page opens on, and the four that walk from gradient descent to Hessian-free."""

import tomllib
from functools import cache
from importlib.resources import files

from thalweg.core.model import Model
from thalweg.scene.scene import Scene


class Stage(Model):
    title: str
    scene: Scene


class Road(Model):
    opening: Scene
    stages: tuple[Stage, ...]


@cache
def road() -> Road:
    return Road.model_validate(tomllib.loads((files(__package__) / "presets.toml").read_text(encoding="utf-8")))
