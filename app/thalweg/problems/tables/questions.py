"""Where a table has two likely readings that give different fits, the user chooses."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from thalweg.core.errors import InputError
from thalweg.core.text import Text


@dataclass(frozen=True)
class Answer:
    """`settings` holds the fields of the fit that select this reading."""

    label: str
    settings: dict[str, Any]


class AmbiguousError(InputError):
    """`literal` is the answer, if there is one, that takes every line, point and header at face value."""

    def __init__(
        self,
        message: Text,
        field: str | None = None,
        answers: Sequence[Answer] = (),
        literal: Answer | None = None,
        question: Text | None = None,
    ) -> None:
        super().__init__(message, field)
        self.answers, self.literal, self.question = answers, literal, question


def ambiguous(question: Text, answers: Sequence[Answer], literal: Answer | None = None) -> AmbiguousError:
    """The page shows the question with a button for each answer. Elsewhere the message says what to set."""
    (field,) = answers[0].settings
    options = [
        Text("{value} ({label})", value=json.dumps(answer.settings[field], ensure_ascii=False), label=answer.label)
        for answer in answers
    ]
    either = reduce(lambda first, second: Text("{first}, or {second}", first=first, second=second), options)
    message = Text("{question} Set “{field}” to {options}.", question=question, field=field, options=either)
    return AmbiguousError(message, f"problem.{field}", answers, literal, question)
