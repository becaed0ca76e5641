"""Names the mathematics that a formula cannot hold, before its notation is taken for a slip."""

import re

from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.problems.formula.parsing.source import Source

UNSUPPORTED = {
    r"(?i)\b(?:s\.\s?t\b|(?:subject(?:ed)?\s+to|such\s+that)\b)|约束条件|使得": Text(
        "Constraints cannot follow here. Give them beside the model, in “constraints”."
    ),
    r"\\\||[‖∥]|\\[lr]?Vert\b|\\norm\b|\b(?:linalg\.)?[Nn]orm[(\[]|\bsum\([^,]*$": Text(
        "There are no norms or vectors. Write the sum of squares: x^2 + y^2, or sqrt(x^2 + y^2) for the norm itself."
    ),
}


def check_supported(source: Source) -> None:
    for pattern, message in UNSUPPORTED.items():
        if match := re.search(pattern, source.text):
            raise InputError(message, position=source.origins[match.start()])
