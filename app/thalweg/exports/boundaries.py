"""A classifier's decision boundaries for a replay, in room of their own so that details do not crowd them out."""

from collections.abc import Sequence
from time import perf_counter

from thalweg.exports.details import Details, rows_by_priority
from thalweg.panels.classes import BoundaryRequest, ExamplesRequest, LabelledPoints, classifier_of
from thalweg.protocol.request import gathered
from thalweg.protocol.slices import Sliced
from thalweg.scene.scene import Scene, viewed

# For all runs together. Each takes 25 kB before compression.
MOST, BRIEF = 200, 6
SECONDS = 6.0


def record_boundaries(scene: Scene, lasts: Sequence[int], details: Details, brief: bool) -> Sliced[None]:
    """`lasts` holds each run's last row."""
    if "data" not in scene.view.panels or classifier_of(scene) is None:
        return
    examples = (yield from gathered(ExamplesRequest(scene=scene)))[-1]
    assert isinstance(examples, LabelledPoints)
    # The frame's shape is not known, and where the axes are equal it shows more than the points' own window.
    left, right, bottom, top = examples.window
    across, up = 0.6 * (right - left), 0.4 * (top - bottom)
    window = left - across, right + across, bottom - up, top + up
    wanted = sorted(
        (rank, run, row)
        for run, last in enumerate(lasts or [0])
        for rank, row in enumerate(dict.fromkeys([min(scene.view.step, last), *rows_by_priority(last)]))
    )
    deadline = perf_counter() + SECONDS
    for rank, run, row in wanted[: max(len(lasts), BRIEF if brief else MOST)]:
        if rank and perf_counter() > deadline:
            break
        # With a phase, a row that was not kept is not computed again.
        request = BoundaryRequest(scene=viewed(scene, run=run, step=row), window=window, phase=0 if rank else None)
        details.keep(f"boundary {run} {row}", (yield from gathered(request))[-1])
