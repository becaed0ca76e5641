"""A typed formula's first picture comes with its answer, and is whole whatever else happens meanwhile."""

import json

import pytest

import thalweg

VALLEY = "formula=x^2+10y^2&start=2,1&m=gd:rate=0.00001&m=cg&window=-4,4,-3,3"
TYPE = """(texts) => {
    const box = document.querySelector("[data-testid=formula]");
    for (const text of texts) {
        box.value = text;
        box.dispatchEvent(new Event("input"));
    }
}"""
LISTEN = """() => {
    const { send } = WebSocket.prototype;
    window.sent = [];
    WebSocket.prototype.send = function (text) {
        sent.push(text);
        send.call(this, text);
    };
}"""


def shows(page, value):
    page.until(f"state.runs[0].values[0] === {value}")
    page.settle()
    expected = thalweg.run(page.read("state.scene")).runs
    assert page.read("state.runs.map((run) => run.points.at(-1))") == [run.final.tolist() for run in expected]


def test_short_runs_and_their_ground_are_not_asked_for_again(tab):
    page = tab(f"{VALLEY}&max_steps=3")
    page.settle()
    page.page.evaluate(LISTEN)
    levels = page.read("state.sight.levels")
    page["formula"].fill("x^2+12y^2")
    shows(page, 16)
    page.until(f"state.sight.levels[3] !== {levels[3]}")
    sent = [json.loads(text) for text in page.read("sent")]
    drafts = [each for each in sent if each["type"] == "landscape" and each["columns"] <= 200]
    assert (sent[0]["type"], drafts, [each for each in sent if each["type"] == "run"]) == ("adapt", [], [])


def test_a_long_run_is_taken_to_its_end(tab):
    page = tab(f"{VALLEY}&max_steps=30000")
    page["formula"].fill("x^2+12y^2")
    shows(page, 16)
    assert page.read("state.runs[0].values.length") == 30_001


@pytest.mark.parametrize(("texts", "value"), [(["x^2+12y^2", "x^2+12y^2+"], 16), (["x^2+12y^2", "x^2+13y^2"], 17)])
def test_the_next_keystroke_leaves_the_last_good_formula_drawn(tab, texts, value):
    page = tab(f"{VALLEY}&max_steps=5000")
    page.settle()
    page.page.evaluate(TYPE, texts[:1])
    page.until(f"state.scene.problem.formula === '{texts[0]}'")
    page.page.evaluate(TYPE, texts[1:])
    shows(page, value)
