"""The shared cases through the engine in the browser, with the checks that the native engine has to pass."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import thalweg
from browsing import Tab
from known_answers import RUNS, check_refusal, check_run
from static_site import needs_site_extra

pytestmark = needs_site_extra

# With the window given, describing a scene does not run it a second time.
RUN = """async (scene) => {
    const ask = (type, body) => thalwegModules["js/exports/asking.js"].ask(type, body, AbortSignal.timeout(120_000));
    try {
        const [setup] = await ask("describe", { scene: { ...scene, view: { window: [0, 1, 0, 1] } } });
        return JSON.stringify({ variables: setup.variables, parts: await ask("run", { scene }) });
    } catch (error) {
        return JSON.stringify({ refusal: error.message });
    }
}"""


@pytest.fixture(scope="module")
def engine(browser, static_site):
    with browser.new_context() as context:
        opened = Tab(context).visit(static_site.url)
        opened.until("location.hash", seconds=90)
        opened.settle()
        yield opened
    assert opened.errors == []


def joined(parts, name):
    return np.array([row for part in parts for row in part[name]], float)


@pytest.mark.parametrize(("scene", "expect"), RUNS)
def test_a_case_has_its_known_answer_and_the_native_verdict(engine, scene, expect):
    answer = json.loads(engine.page.evaluate(RUN, scene))
    if "refusal" in answer:
        check_refusal(answer["refusal"], expect)
        with pytest.raises(thalweg.InputError):
            thalweg.run(scene)
        return
    parts = answer["parts"]
    points, costs = joined(parts, "points"), [part["cost"] for part in parts]
    run = SimpleNamespace(
        points=points,
        final=points[-1],
        values=joined(parts, "values"),
        verdict=SimpleNamespace(**parts[-1]["verdict"]),
        cost=SimpleNamespace(**{name: joined(costs, name) for name in costs[0]}),
    )
    check_run(run, answer["variables"], expect)
    assert run.verdict.kind == thalweg.run(scene).runs[0].verdict.kind
