"""A job that proves heavy moves to a worker of low priority, and its client cannot tell."""

import json
import sys

import pytest

import thalweg
from thalweg.runs.result import to_json
from thalweg.server import scheduler
from thalweg.server.queue import SHORT_JOB_SECONDS, TurnQueue
from thalweg.server.worker import HEAVY_NICENESS
from thalweg.server.worker_process import WorkerProcess

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs priorities and a timer of processor time")

# The first is many short steps, and the second one step that takes long.
CRAWL = {"problem": "x^2+y^2", "start": [1, 1], "methods": [{"method": "gd", "rate": 1e-7}] * 12}
HEAVY = {
    "long": CRAWL | {"stop": {"max_steps": 100_000}},
    "dear": {"problem": {"kind": "family", "name": "rosenbrock", "dimension": 1000}, "methods": ["trust_region"] * 12},
}


@pytest.fixture
def turns(monkeypatch):
    """For each turn that a worker gives a job: whether it is a heavy worker, and what came of it."""
    taken, take_turn = [], WorkerProcess.take_turn

    async def noted(worker, order):
        taken.append((worker._heavy, turn := await take_turn(worker, order)))
        return turn

    monkeypatch.setattr(WorkerProcess, "take_turn", noted)
    return taken


@posix
def test_health_answers_only_once_every_worker_has_started(watched):
    with watched() as server:
        # The last thing that a heavy worker does before it takes orders.
        assert HEAVY_NICENESS in [each.nice() for each in server.family.children()]


@posix
@pytest.mark.parametrize("path", ["api/run", "api/ask"])
@pytest.mark.parametrize("name", HEAVY)
def test_a_heavy_job_over_http_ends_up_at_low_priority(capped, capped_server, path, name):
    def seconds(heavy):
        family = [capped_server.family, *capped_server.family.children()]
        return sum(each.cpu_times().user for each in family if (each.nice() == HEAVY_NICENESS) == heavy)

    light, heavy = seconds(False), seconds(True)
    with capped.post_unread(path, HEAVY[name] if path == "api/run" else {"type": "run", "scene": HEAVY[name]}):
        capped.until(lambda: seconds(True) > heavy + 0.02)
    assert seconds(False) < light + 1
    capped.until_load(jobs=0)


def test_a_job_that_moves_gives_each_row_once(limited, scene, turns, monkeypatch):
    caller = limited(workers=1)
    caller.until_load(jobs=0)
    scene |= {"methods": [{"method": "gd", "rate": 1e-5}, "newton", "adam"], "stop": {"max_steps": 4000}}
    expected = to_json(thalweg.run(scene))
    monkeypatch.setattr(scheduler, "LIGHT_JOB_SECONDS", 0.015)
    assert caller.http.post("api/run", json=scene).content == expected

    turns.clear()
    *steps, last = map(json.loads, caller.http.post("api/ask", json={"type": "run", "scene": scene}).iter_lines())
    assert {heavy for heavy, turn in turns if turn.outcome and turn.outcome.replies} == {False, True}
    assert last["type"] == "done"
    for index, run in enumerate(json.loads(expected)["runs"]):
        parts, points = [each for each in steps if each["run"] == index], []
        for part in parts:
            assert part["first"] == len(points)
            points += part["points"]
        assert points == run["points"]
        assert [count for part in parts for count in part["cost"]["gradients"]] == run["cost"]["gradients"]
        assert [part["verdict"] for part in parts] == [None] * (len(parts) - 1) + [run["verdict"]]


def test_a_client_that_repeats_a_long_job_gives_way_from_the_start(limited, scene, monkeypatch):
    served, wait_for_turn = {}, TurnQueue.wait_for_turn

    async def noted(queue, number, seconds, arrived):
        served.setdefault(number, seconds)
        await wait_for_turn(queue, number, seconds, arrived)

    monkeypatch.setattr(TurnQueue, "wait_for_turn", noted)
    caller, long = limited(), CRAWL | {"stop": {"max_steps": 2000}}
    with caller.connect() as socket, caller.connect() as other:
        assert [caller.run(socket, long), caller.run(socket, scene), caller.run(other, scene)] == [None] * 3
    assert [seconds > SHORT_JOB_SECONDS for seconds in served.values()] == [False, True, False]


@posix
def test_a_long_step_is_interrupted_and_only_that_client_is_then_taken_as_heavy(limited, scene, turns):
    caller = limited(workers=1)
    caller.until_load(jobs=0)
    # Reading the table is one piece of work.
    data = "x,y," + ",".join(f"c{k}" for k in range(20)) + "".join(f"\n{x},{2 * x}{',1.5' * 20}" for x in range(50_000))
    fit = {"problem": {"kind": "fit", "model": "y = a*x", "data": data}, "start": [1], "methods": ["newton"]}

    def places(socket, message):
        turns.clear()
        socket.send(json.dumps(message))
        assert caller.ending(socket) is None
        return {heavy for heavy, _ in turns}

    with caller.connect() as socket, caller.connect() as other:
        assert places(socket, {"type": "run", "scene": fit}) == {False, True}
        assert turns[0][1].outcome is None
        assert places(socket, {"type": "describe", "scene": scene}) == {True}
        assert places(other, {"type": "run", "scene": scene}) == {False}
