"""Builds the parser and the schemas before the first visitor has to wait for them."""

from thalweg.dispatch.requests import REQUESTS
from thalweg.protocol.request import replies
from thalweg.views.catalogue import catalogue
from thalweg.views.detail import DetailRequest
from thalweg.views.paths import RunRequest
from thalweg.views.road import road
from thalweg.views.setup import OpenRequest


def warm_up() -> None:
    scene = road().opening
    catalogue()
    for kind in REQUESTS.values():
        kind.model_rebuild()
    for request in (OpenRequest(), RunRequest(scene=scene), DetailRequest(scene=scene, window=(-1, 1, -1, 1))):
        replies(request)
