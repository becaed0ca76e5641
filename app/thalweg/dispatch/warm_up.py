"""Builds the parser and the schemas before the first visitor has to wait for them."""

from thalweg.dispatch.requests import REQUESTS
from thalweg.editing.catalogue import catalogue
from thalweg.editing.presets import presets
from thalweg.editing.setup import OpenRequest
from thalweg.panels.detail import DetailRequest
from thalweg.panels.paths import RunRequest
from thalweg.protocol.request import replies


def warm_up() -> None:
    scene = presets().opening
    catalogue()
    for kind in REQUESTS.values():
        kind.model_rebuild()
    for request in (OpenRequest(), RunRequest(scene=scene), DetailRequest(scene=scene, window=(-1, 1, -1, 1))):
        replies(request)
