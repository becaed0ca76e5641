"""Finds the words in a model that were probably meant as a column, and became parameters."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from thalweg.core.text import Text
from thalweg.problems.fit.prepared import PreparedFit

# A swapped pair in a word of four letters scores 0.75, and one wrong letter in three 0.67.
LEAST_LIKENESS = 0.65


def misspelling_notes(model: str, fit: PreparedFit, chosen: Collection[str]) -> Iterator[Text]:
    """The `chosen` names were given their role by the user. Notes get published, so an unused header is not quoted."""
    columns = {column.name.lower(): column for column in fit.table.columns if column.name}
    inputs, parameters = fit.roles.inputs, fit.roles.parameters
    for word in dict.fromkeys(re.findall(r"[^\W\d]\w{2,}", model)):
        # “heights” is read as height times s.
        is_product = word[:-1] in inputs and word[-1] in parameters
        close = get_close_matches(word.lower(), columns, n=1, cutoff=LEAST_LIKENESS)
        if close and word not in {*chosen, *inputs} and (word in parameters or is_product):
            column = columns[close[0]]
            is_used = column in fit.roles.played.values()
            yield Text(
                "There is no column “{word}”, so {name} is a parameter. Did you mean {nearest}?",
                word=word,
                name=word[-1] if is_product else word,
                nearest=column.name if is_used else Text("column {number}", number=column.number),
            )
