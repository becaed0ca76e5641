import json

from hypothesis import given
from hypothesis import strategies as st

from thalweg.dispatch.answers import Slice
from thalweg.runs.result import to_json
from thalweg.server.restart import COLUMNS, without_repeats

ROWS = 9
CUTS = st.lists(st.integers(1, ROWS)).map(sorted)


def answer(cuts):
    """A reply of another type, and then the rows 0, 1, 2 … split at these places."""
    replies = [b'{"type":"adapted"}']
    for index, (first, end) in enumerate(zip([0, *cuts], [*cuts, ROWS], strict=True)):
        rows = list(range(first, end))
        columns = dict.fromkeys(COLUMNS, rows) | {"cost": {"values": rows}, "epochs": None}
        verdict = {"kind": "limit"} if index == len(cuts) else None
        replies.append(to_json(columns | {"run": 0, "first": first, "verdict": verdict, "type": "steps"}))
    return replies


@given(CUTS, CUTS, st.integers(0, ROWS))
def test_however_two_attempts_are_split_everything_comes_once(before, after, count):
    sent = answer(before)[:count]
    again = without_repeats((Slice([reply], False) for reply in answer(after)), sent)
    adapted, *steps = map(json.loads, [*sent, *(reply for each in again for reply in each.replies)])
    assert adapted == {"type": "adapted"}
    assert [row for each in steps for row in each["points"]] == list(range(ROWS))
    assert [row for each in steps for row in each["cost"]["values"]] == list(range(ROWS))
    assert [bool(each["verdict"]) for each in steps] == [False] * (len(steps) - 1) + [True]
