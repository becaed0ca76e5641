"""Scenes written as changes to a link."""

from thalweg.scene.link import read_link
from thalweg.scene.scene import Scene


def merged(*links: str) -> dict[str, list[str]]:
    """Each name's values in the last link that has it. An empty value takes the name away."""
    fields: dict[str, list[str]] = {}
    for link in links:
        pairs = [pair.strip().partition("=")[::2] for pair in link.rpartition("#")[2].split("&") if pair.strip()]
        fields |= {name: [] for name, _ in pairs}
        for name, value in pairs:
            fields[name] += [value] if value else []
    return fields


def scene_of(*links: str) -> Scene:
    return read_link("&".join(f"{name}={value}" for name, values in merged(*links).items() for value in values))
