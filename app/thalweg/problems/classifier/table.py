"""A user's table as labelled examples."""

import csv
import io
from contextlib import suppress

import numpy as np

from thalweg.core import limits
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.classifier.examples import Examples
from thalweg.problems.fit.counter import counts_rows, labelled_counter
from thalweg.problems.fit.summary import with_lines_left_out
from thalweg.problems.tables import Column, Hints, read_table
from thalweg.problems.tables.numbers import write_number
from thalweg.problems.tables.series import SeriesReader
from thalweg.problems.tables.sizes import FIELD, cached_by_text, listed, quoted


class LabelledTable:
    """Unless they are named, the class is the last column that can be one, and the inputs are all the others."""

    def __init__(self, data: str, target: int | str | None, inputs: tuple[int | str, ...], hints: Hints) -> None:
        if not data.strip():
            raise InputError(Text("The table is empty. Paste a column for each input and one for the class."), FIELD)
        self._table = table = read_table(data, hints)
        self._target = self._likely_target() if target is None else self._column(target, "problem.target")
        self._inputs = [self._column(each, "problem.inputs") for each in inputs] or self._likely_inputs()
        if not self._inputs or self._target in self._inputs:
            message = Text("The inputs must be one or more columns of numbers, other than the class.")
            raise InputError(message, "problem.inputs")
        self._used = np.flatnonzero(~np.any([each.missing for each in (*self._inputs, self._target)], axis=0))
        names = np.array(_class_names(self._target), dtype=object)[self._used]
        classes = sorted({*names}, key=_in_order)
        if not 2 <= len(classes) <= limits.CLASSES:
            message = Text(
                "A classifier needs 2 to {limit} classes, but the complete rows of column {column} have {count}.",
                limit=limits.CLASSES,
                column=quoted(self._target.label),
                count=f"{len(classes):,}",
            )
            raise InputError(message, "problem.target")
        reader = SeriesReader(data, self._used, table.lines[self._used], hints.dates)
        points = np.column_stack([reader.read(column).values for column in self._inputs])
        labels = np.array([*map(classes.index, names)])
        self.examples = Examples(points, labels, [each.label for each in self._inputs], classes)

    def note(self) -> Text:
        note = Text(
            "The class is column {column}: {classes}. The inputs are {inputs}. {count} rows were used.",
            column=quoted(self._target.label),
            classes=listed([*map(quoted, self.examples.classes)]),
            inputs=", ".join(map(quoted, self.examples.inputs)),
            count=f"{len(self._used):,}",
        )
        if unused := [quoted(each.label) for each in self._table.columns if each not in (*self._inputs, self._target)]:
            note = Text("{note} Columns not used: {columns}.", note=note, columns=listed(unused))
        return with_lines_left_out(note, self._table, self._used)

    def used_text(self) -> str:
        """Only the cells that are used, under a header, with the class last."""
        examples, out = self.examples, io.StringIO()
        rows = zip(examples.points.tolist(), examples.labels.tolist(), strict=True)
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow([*examples.inputs, self._target.label])
        writer.writerows([*map(write_number, point), examples.classes[label]] for point, label in rows)
        return out.getvalue()

    def _column(self, name: int | str, field: str) -> Column:
        columns, text = self._table.columns, str(name).strip().casefold()
        found = [each for each in columns if each.number == name]
        found += [each for each in columns if text in (each.header.casefold(), each.name.casefold())]
        if not (text and found):
            labels = ", ".join(quoted(each.label) for each in columns)
            raise InputError(
                Text("There is no column “{name}”. The table has {columns}.", name=quoted(str(name)), columns=labels),
                field,
            )
        return found[0]

    def _likely_target(self) -> Column:
        counts = {each: len({*_class_names(each)} - {""}) for each in self._table.columns}
        # Classes recur, where names and measurements mostly do not.
        most = min(limits.CLASSES, max(2, self._table.row_count // 2))
        possible = [each for each, count in counts.items() if 2 <= count <= most and not (each.values % 1 > 0).any()]
        if not possible:
            raise InputError(Text("No column looks like a class. Name one as the “target”."), FIELD)
        return possible[-1] if possible[-1] is self._table.columns[-1] else min(possible[::-1], key=counts.__getitem__)

    def _likely_inputs(self) -> list[Column]:
        usable = [each for each in self._table.columns if each.numeric or len(each.classes) == 2]
        inputs = [each for each in usable if each is not self._target]
        # In a table that is sorted by class, a row's number would give the answer away.
        if len(inputs) > 1 and (inputs[0] is labelled_counter(self._table, 2) or counts_rows(inputs[0])):
            return inputs[1:]
        return inputs


labelled_table = cached_by_text(LabelledTable)


def _class_names(column: Column) -> list[str]:
    """Each row's class, or "". 1 and 1.0 are one class, and so are Cat and cat."""
    spellings: dict[str, str] = {}
    return [
        "" if missing else spellings.setdefault(cell.casefold(), cell) if np.isnan(value) else write_number(value)
        for cell, value, missing in zip(column.cells, column.values.tolist(), column.missing.tolist(), strict=True)
    ]


def _in_order(name: str) -> tuple[float, str]:
    with suppress(ValueError):
        return float(name), ""
    return np.inf, name.casefold()
