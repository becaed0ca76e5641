"""The settings of a beat's dials at which its facts are checked, as changes to its link."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from thalweg.problems.regularised import weight_range
from thalweg.scene.dials import Dial, PageDial, page_dial
from thalweg.scene.link import write_link
from thalweg.scene.scene import Scene, read_scene

# A slider is tried at so many places, its ends among them, or at each whole number if it has no more than `MOST_WHOLE`.
PLACES, MOST_WHOLE = 5, 16


def dial_settings(scene: Scene, dials: Sequence[Dial]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each combination of the dials' values by name, with the link of the scene that it gives."""
    owned = [page_dial(dial, scene.problem, scene.methods) for dial in dials]
    for values in product(*(_values(dial, scene) for dial in owned)):
        parts = scene.model_dump()
        for dial, value in zip(owned, values, strict=True):
            owner = parts["methods"][dial.run] if dial.owner == "method" else parts["problem"]
            if dial.owner == "regulariser":
                owner["regulariser"]["weight"] = value
            else:
                (owner["parameters"] if dial.owner == "parameter" else owner)[dial.name] = value
        yield {dial.name: value for dial, value in zip(owned, values, strict=True)}, write_link(read_scene(parts))


def _values(dial: PageDial, scene: Scene) -> list[Any]:
    owner = scene.methods[dial.run] if dial.owner == "method" else scene.problem
    if dial.owner == "regulariser":
        most = weight_range(scene.objective, owner.model_dump()["regulariser"]["norm"], scene.start_point)
        least, most = dial.range or (0.0, most)
        return list(np.linspace(least, most, PLACES).tolist())
    given = {} if dial.owner == "parameter" else type(owner).model_json_schema()["properties"][dial.name]
    schema = given | given.get("anyOf", [{}])[0]
    if "enum" in schema or schema.get("type") == "boolean":
        return list(schema.get("enum", [False, True]))
    slider = schema.get("slider", {})
    low, high = dial.range or (slider["low"], slider["high"])
    places = (np.geomspace if slider.get("log") and low > 0 else np.linspace)(low, high, PLACES).tolist()
    if schema.get("type") != "integer":
        return list(places)
    return list(range(round(low), round(high) + 1)) if high - low < MOST_WHOLE else [round(each) for each in places]
