"""A result as rows of text."""

import csv
import io
from collections.abc import Iterator

from thalweg.runs.link import write_method
from thalweg.runs.result import Result, Run

COSTS = ("values", "gradients", "hessians", "products")
# A long run is shown by its two ends.
HEAD, TAIL = 12, 3


def _rows(run: Run) -> Iterator[list[float]]:
    costs = [getattr(run.cost, name).tolist() for name in COSTS]
    for step, (point, *rest) in enumerate(
        zip(run.points.tolist(), run.values.tolist(), run.gradient_norms.tolist(), *costs, strict=True)
    ):
        yield [step, *point, *rest]


def _coordinates(result: Result) -> list[str]:
    return result.variables if result.axes is None else ["projection_1", "projection_2"]


def as_csv(result: Result) -> str:
    """One row a step, with every digit. No cell can start a spreadsheet formula: names start with a letter."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    costs = [f"cost_{name}" for name in COSTS]
    writer.writerow(["run", "method", "step", *_coordinates(result), "value", "gradient_norm", *costs])
    for index, run in enumerate(result.runs):
        method = write_method(run.method)
        writer.writerows([index, method, *(cell if cell - cell == 0 else "" for cell in row)] for row in _rows(run))
    return text.getvalue()


def as_text(result: Result) -> str:
    return "\n".join(_table(run, _coordinates(result)) for run in result.runs)


def _table(run: Run, coordinates: list[str]) -> str:
    header = ["step", *coordinates, "f", "|g|", *COSTS]
    rows = list(_rows(run))
    shown = rows if len(rows) <= HEAD + TAIL + 1 else [*rows[:HEAD], [], *rows[-TAIL:]]
    cells = [header, *([f"{cell:.9g}" for cell in row] or ["..."] + [""] * (len(header) - 1) for row in shown)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in cells]
    title = f"{run.method.title} ({write_method(run.method)})"
    return "\n".join([title, *lines, f"{run.verdict.kind}: {run.verdict.message}", ""])
