"""A result as rows of text."""

import csv
import io
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from thalweg.core.vector import Vector
from thalweg.problems.formula.names import GREEK
from thalweg.runs.result import Run, SceneResult
from thalweg.scene.link import method_text

COSTS = ("values", "gradients", "hessians", "products")
# A long run is shown by its two ends.
HEAD, TAIL = 12, 3
ROWS_IN_PART = 1000


def _extras(run: Run, multipliers: bool) -> dict[str, Vector]:
    """The method's own columns and, with constraints, the violation. Multipliers are known for the last row alone."""
    if run.violations is None:
        return run.columns
    columns, gap = {"violation": run.violations, **run.columns}, np.full(len(run.values) - 1, np.nan)
    for link, value in enumerate(run.verdict.multipliers if multipliers else (), start=1):
        columns[f"multiplier_{link}"] = np.append(gap, np.nan if value is None else value)
    return columns


def _rows(
    run: Run, extras: dict[str, Vector], own: Iterable[str], part: slice = slice(None)
) -> list[tuple[float, ...]]:
    """With the `own` columns last, which have no value where this run's method lacks them."""
    lacking = np.broadcast_to(np.nan, len(run.values))
    costs = [getattr(run.cost, name) if run.method.computes else lacking for name in COSTS]
    columns = [np.arange(len(run.values)), *run.points.T, run.values, run.gradient_norms, *costs]
    columns += [extras.get(name, lacking) for name in own]
    return list(zip(*(column[part].tolist() for column in columns), strict=True))


def _coordinates(result: SceneResult) -> list[str]:
    return result.variables if result.axes is None else ["projection_1", "projection_2"]


def csv_parts(result: SceneResult) -> Iterator[str]:
    """One row a step, with every digit. No cell can start a spreadsheet formula: names start with a letter."""
    costs = [f"cost_{name}" for name in COSTS]
    header = ["run", "method", "step", *_coordinates(result), "value", "gradient_norm", *costs]
    extras = [_extras(run, multipliers=True) for run in result.runs]
    own = dict.fromkeys(name for each in extras for name in each)
    # A fit may have a parameter called alpha, and a user's own method may give any name.
    yield _csv([header + [name if name[:1].isalpha() and name not in header else f"method_{name}" for name in own]])
    for index, run in enumerate(result.runs):
        # Where spreadsheets split cells at semicolons, a label could start a formula after one.
        method = re.sub(r";(?=[\s\"]*[=+@-])", "%3B", method_text(run.method))
        for first in range(0, len(run.values), ROWS_IN_PART):
            rows = _rows(run, extras[index], own, slice(first, first + ROWS_IN_PART))
            yield _csv([index, method, *(cell if math.isfinite(cell) else "" for cell in row)] for row in rows)


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_text(result: SceneResult) -> str:
    notes = ["\n".join([*result.notes, ""])] if result.notes else []
    return "\n".join([*notes, *(_table(run, result) for run in result.runs)])


def for_console(text: str) -> str:
    """The text in characters that the output can encode. On Windows that may be Windows-1252, which has no Greek."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    spelt = {ord(letter): word for word, letter in GREEK.items() if not letter.encode(encoding, "ignore")}
    return text.translate(spelt).replace("−", "-").encode(encoding, "backslashreplace").decode(encoding)


def _table(run: Run, result: SceneResult) -> str:
    extras = _extras(run, multipliers=False)
    header = ["step", *map(for_console, _coordinates(result)), "f", "|g|", *COSTS, *map(for_console, extras)]
    is_short = len(run.values) <= HEAD + TAIL + 1
    rows = partial(_rows, run, extras, extras)
    shown = rows() if is_short else [*rows(slice(HEAD)), (), *rows(slice(-TAIL, None))]
    cells = [
        header,
        *([f"{cell:.9g}".replace("nan", "-") for cell in row] or ["..."] + [""] * (len(header) - 1) for row in shown),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in cells]
    title = f"{run.method.shown_name()} ({method_text(run.method)})"
    lines.append(f"{run.verdict.kind}: {run.verdict.message}")
    if multipliers := ["-" if each is None else f"{each:.9g}" for each in run.verdict.multipliers]:
        lines.append(f"multipliers: {', '.join(multipliers)}")
    return "\n".join([title, *lines, ""])
