"""Asks the panels for what the page would."""

from thalweg.panels.detail import DetailRequest
from thalweg.protocol.request import replies
from thalweg.scene.scene import read_scene

SHEWCHUK = "1.5x^2+2x*y+3y^2-2x+8y"
ROSENBROCK = "(1-x)^2+100(y-x^2)^2"


def scene_of(problem, start, *methods, **view):
    return read_scene({"problem": problem, "start": start, "methods": methods, "view": view})


def detail_of(problem, start, *methods, window=(-4, 4, -4, 4), levels=(), **view):
    (detail,) = replies(DetailRequest(scene=scene_of(problem, start, *methods, **view), window=window, levels=levels))
    return detail


def labelled(shapes, label):
    (found,) = (shape for shape in shapes if shape.label == label)
    return found.points
