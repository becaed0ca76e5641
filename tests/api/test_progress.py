import threading

import httpx
import pytest

import thalweg
from thalweg import cli
from thalweg.api import progress
from thalweg.panels.paths import whole_run
from thalweg.protocol.slices import finished
from thalweg.runs.driver import Driver
from thalweg.scene.scene import read_scene

pytestmark = pytest.mark.usefixtures("own_code")


@pytest.fixture(autouse=True)
def never_interrupted(monkeypatch):
    monkeypatch.setattr(progress, "_interrupted_at", float("-inf"))


def interrupted_below(limit):
    def f(x):
        if x < limit:
            raise KeyboardInterrupt
        return x * x

    return f


def test_an_interrupt_keeps_the_rows_and_the_picture_does_not_go_on(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LEAST_SECONDS", 0)
    result = thalweg.run(interrupted_below(1), 8, ["gd:rate=0.25", "adam"], gradient=lambda x: 2 * x)
    begun, waiting = result.runs
    assert begun.points.ravel().tolist() == [8, 4, 2, 1] and begun.final == 1
    assert begun.verdict.message == "Interrupted after 3 steps."
    assert waiting.values.tolist() == [64] and waiting.verdict.kind == "limit"
    assert "Interrupted" in capsys.readouterr().err
    # As the page sends it back.
    scene = read_scene(result.scene.model_dump(mode="json"))
    assert finished(whole_run(scene, 0)).driver.verdict == begun.verdict
    assert scene.stop.after == (3, 0)


def test_an_interrupt_of_a_quick_run_reaches_the_loop_round_it(monkeypatch):
    monkeypatch.setattr(progress, "LEAST_SECONDS", 1e9)
    with pytest.raises(KeyboardInterrupt):
        thalweg.run(interrupted_below(1), 8, "gd:rate=0.25")


def test_a_second_interrupt_reaches_a_loop_of_slow_runs(monkeypatch):
    monkeypatch.setattr(progress, "LEAST_SECONDS", 0)
    monkeypatch.setattr(progress, "AGAIN_SECONDS", 1e9)
    assert thalweg.run(interrupted_below(1), 8, "gd:rate=0.25").runs[0].verdict.kind == "limit"
    with pytest.raises(KeyboardInterrupt):
        thalweg.run(interrupted_below(1), 8, "gd:rate=0.25")


@pytest.mark.parametrize("shown", [True, False])
def test_progress_goes_to_stderr(shown, monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    thalweg.run("x^2", 8, "gd:rate=0.25", max_steps=2, progress=shown)
    written = capsys.readouterr()
    assert not written.out and ("run 1 of 1: step 2 of at most 2, f = 4\n" in written.err) == shown


def test_the_command_prints_the_rows_so_far_and_fails(monkeypatch, capsys):
    advance = Driver.advance

    def cut(driver, _):
        advance(driver, to_row=2)
        raise KeyboardInterrupt

    monkeypatch.setattr(Driver, "advance", cut)
    monkeypatch.setattr(progress, "LEAST_SECONDS", 0)
    assert cli.main(["run", "x^2", "--start", "8", "-m", "gd:rate=0.25"]) == 130
    assert "Interrupted after 2 steps." in capsys.readouterr().out


def test_the_server_answers_while_a_function_hangs():
    entered, released = threading.Event(), threading.Event()

    def hangs(x):
        if x < -99:
            entered.set()
            released.wait(60)
        return x * x

    page = thalweg.serve(hangs, 1, "gd", port=0, open_browser=False, block=False)
    scene = {"problem": {"kind": "python", "function": "hangs"}, "start": [-100], "methods": ["newton"]}
    statuses = []
    with httpx.Client(base_url=page.address.partition("#")[0], timeout=30) as client:
        asker = threading.Thread(target=lambda: statuses.append(client.post("api/run", json=scene).status_code))
        try:
            asker.start()
            assert entered.wait(30)
            assert client.get("health").json()["jobs"] == 1
        finally:
            released.set()
            asker.join()
            page.stop()
    assert statuses == [200]
