import runpy
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import thalweg
from browsing import INKED, Tab

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def served(own_code):
    """The example's method and a faulty one, on a Python function."""

    class Faulty(thalweg.Method):
        def steps(self, f, p):
            yield p / 2
            yield p[5]

    def valley(u, v):
        return u**2 + 10 * v**2

    methods = [runpy.run_path(EXAMPLES / "sign_descent.py")["SignDescent"], Faulty, "newton"]
    page = thalweg.serve(valley, (3, 1), methods, port=0, open_browser=False, block=False)
    yield page
    page.stop()


def test_own_methods_race_on_a_python_function_with_their_form_and_marks(served, tab):
    own = tab(url=served.address)
    own.settle()
    assert own.read("state.runs.map((run) => run.verdict.kind)") == ["minimum", "stalled", "minimum"]
    own.page.get_by_text("its code raised IndexError").first.wait_for()
    own.page.get_by_text("Only the signs of the gradient count.").first.wait_for()
    assert "central differences" in own["derivatives"].inner_text()

    box = own.page.get_by_role("textbox", name="length")
    box.fill("0.25")
    box.press("Enter")
    own.until("location.hash.includes('sign_descent:length=0.25')")

    for name, kind in (("Quadratic", "quadratic"), ("Python", "python")):
        own.page.get_by_role("button", name=name, exact=True).click()
        own.until(f"state.scene.problem.kind === '{kind}'")
    assert own.read("state.setup.variables") == ["u", "v"]


def test_there_is_no_python_tab_without_a_function(tab):
    tabs = tab().page.get_by_role("group", name="Kind of function")
    tabs.get_by_role("button", name="Quadratic").wait_for()
    assert tabs.get_by_text("Python").is_hidden()


def test_a_notebook_shows_a_replay_and_serves_without_blocking(browser):
    notebook = NotebookClient(nbformat.read(EXAMPLES / "notebook.ipynb", as_version=4), timeout=120).execute()
    # With anywidget, its output lies between them.
    replay, *_, page = (each["data"] for cell in notebook.cells for each in cell.get("outputs", ()) if "data" in each)
    assert ("%pip install anywidget" in replay["text/html"]) == (find_spec("anywidget") is None)
    assert "halving: Stopped after 15 steps" in replay["text/plain"]
    assert "function=bowl" in page["text/plain"]

    with browser.new_context(offline=True, viewport={"width": 900, "height": 700}) as context:
        host = Tab(context)
        host.page.set_content(replay["text/html"])
        frame = host.page.frame_locator("iframe")
        frame.get_by_text("Reached a minimum at (1, 1)").first.wait_for()
        frame.get_by_role("button", name="Step forward").click()
        frame.get_by_text("step 1 of").wait_for()
        assert frame.get_by_test_id("map").locator("canvas.sheet").last.evaluate(INKED) > 500
    assert host.errors == []
