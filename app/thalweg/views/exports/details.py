"""The steps whose details a replay holds: all of a short run, and of a long one the first and a spread of the rest."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import chain
from time import perf_counter

import orjson

from thalweg.runs.result import to_json
from thalweg.views.detail import Detail, DetailRequest
from thalweg.views.exports.slices import Progress, gathered, viewed

# Before compression, which leaves about a third.
MOST_BYTES = 6_000_000
SECONDS = 6.0
FIRST_ROWS = 6
# The inside of the nth row is worth as much as the outside of this many times n.
INNER_DELAY = 2
MOST_ROWS = 2000
MOST_INNER = 30


@dataclass
class Details:
    """`steps` goes from "run row inner" to a `Detail` whose every field is a place in `parts`.

    The parts of one step share their largest pictures, which are thus kept once.
    """

    steps: dict[str, dict[str, int]]
    parts: list[orjson.Fragment]


def rows_by_worth(last: int) -> list[int]:
    """The first few and the last, and then by turns the next from the start and one that halves a gap."""
    halving = (row for level in range(last.bit_length(), -1, -1) for row in range(2**level, last, 2 ** (level + 1)))
    by_turns = chain.from_iterable(zip(range(MOST_ROWS // 2), halving, strict=False))
    rows = [0, last, *range(FIRST_ROWS), *by_turns]
    return [row for row in dict.fromkeys(rows) if row <= last]


def record_details(request: DetailRequest, lasts: Sequence[int]) -> Generator[Sequence[Progress], None, Details]:
    """`request` is for the step that the scene opens on, and `lasts` holds each run's last row."""
    view = request.scene.view
    # A heap of rank, run, row and inner step.
    waiting = [
        (float(rank), run, row, 0) for run, last in enumerate(lasts) for rank, row in enumerate(rows_by_worth(last))
    ]
    if lasts:
        run = min(view.run, len(lasts) - 1)
        waiting += [(-1.0, run, min(view.step, lasts[run]), inner) for inner in (0, view.inner)]
    heapify(waiting)
    steps: dict[str, dict[str, int]] = {}
    places: dict[bytes, int] = {}
    began, size, spent = perf_counter(), 0, 0.0
    while waiting and (spent < 1 or waiting[0][0] < 0):
        rank, run, row, inner = heappop(waiting)
        if f"{run} {row} {inner}" in steps:
            continue
        scene = viewed(request.scene, run=run, step=row, inner=inner)
        detail = (yield from gathered(request.model_copy(update={"scene": scene})))[-1]
        assert isinstance(detail, Detail)
        texts = {name: to_json(part) for name, part in vars(detail).items()}
        size += sum(len(text) for text in texts.values() if text not in places)
        steps[f"{run} {detail.row} {detail.inner}"] = {
            name: places.setdefault(text, len(places)) for name, text in texts.items()
        }
        if inner == 0:
            for part in range(1, min(detail.inner_count, MOST_INNER) + 1):
                heappush(waiting, (INNER_DELAY * (rank + 1) + part / MOST_INNER, run, row, part))
        spent = max(size / MOST_BYTES, (perf_counter() - began) / SECONDS)
        yield [Progress(min(1.0, max(spent, len(steps) / (len(steps) + len(waiting)))))]
    return Details(steps, [orjson.Fragment(text) for text in places])
