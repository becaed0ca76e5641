import json

import thalweg
from thalweg.dispatch.turns import Turns

BOWL = {"problem": "x^2 + 10y^2", "start": [3, 1], "methods": ["cg"]}
ENDLESS = BOWL | {"methods": [{"method": "gd", "rate": 1e-7}] * 12, "stop": {"max_steps": 100_000}}


def run(number, scene):
    return json.dumps({"type": "run", "id": number, "scene": scene})


def until_ended(turns, number, *texts):
    replies = [json.loads(each) for each in turns.take(texts)]
    while not any(each["id"] == number and each["type"] in ("done", "error") for each in replies):
        assert turns.unfinished
        replies += map(json.loads, turns.take([]))
    return replies


def test_a_long_run_gives_way_to_another_type_and_ends_at_a_newer_run():
    turns = Turns()
    until_ended(turns, 1, run(0, ENDLESS), '{"type": "catalogue", "id": 1}')
    assert turns.unfinished
    replies = until_ended(turns, 3, run(2, ENDLESS), run(3, BOWL))
    points = [point for each in replies if each["id"] == 3 for point in each.get("points", ())]
    assert points == thalweg.run(BOWL).runs[0].points.tolist()
    assert 2 not in {each["id"] for each in replies} and not turns.unfinished


def test_an_interrupt_ends_only_the_request_that_it_meets(own_code):
    class Hanging(thalweg.Method):
        def steps(self, f, p):
            yield p / 2
            raise KeyboardInterrupt

    turns = Turns()
    broken, *_, last = until_ended(turns, 0, "{", run(0, BOWL | {"methods": ["hanging"]}))
    assert "JSON" in broken["error"]["message"] and "interrupted" in last["error"]["message"]
    assert until_ended(turns, 1, run(1, BOWL))[-1]["type"] == "done"
