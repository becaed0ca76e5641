import base64
import gzip
import html
import json
import os
import re
import subprocess
import sys
import time

import nbformat
import pytest

import private_table
from browsing import Tab

pytestmark = pytest.mark.needs("anywidget", "jupyterlab")

# The later cells give the names of the first one's function and method to other code.
CELLS = [
    """import thalweg
class Share(thalweg.Method):
    def steps(self, f, p):
        yield p - f.gradient(p) / 8
thalweg.run(lambda x, y: x**2 + 2 * y**2, (3, 1), Share, max_steps=1)""",
    f"thalweg.run({private_table.SCENE!r})",
    """class Share(thalweg.Method):
    def steps(self, f, p):
        yield -p
other = thalweg.run(lambda x, y: x * y, (3, 1), Share, max_steps=1)""",
]
BUSY = "import os, time\nwhile not os.path.exists('enough'): time.sleep(0.05)"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]


@pytest.fixture
def address(tmp_path):
    """Of a notebook in a JupyterLab that has none of the user's settings."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(cell, metadata={"jupyter": {"source_hidden": True}}) for cell in CELLS]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "own.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(tmp_path / name) for name in folders}
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *OPTIONS], cwd=tmp_path, env=env) as lab:
        try:
            # It writes this once the file beside it, which has the address, is whole.
            while not list(tmp_path.glob("*/jpserver-*-open.html")):
                assert lab.poll() is None
                time.sleep(0.05)
            server = json.loads(next(tmp_path.glob("*/jpserver-*.json")).read_text())
            yield f"{server['url']}lab/tree/own.ipynb?token={server['token']}"
        finally:
            lab.terminate()


class Output(Tab):
    """The page in the frame of one result."""

    def __init__(self, page, index):
        self.page = page.locator(".jp-OutputArea iframe").nth(index).element_handle().content_frame()

    def says(self, words):
        self.page.get_by_text(words).first.wait_for()
        return self


def unpacked(notebook):
    packs = re.findall(r'id="packed-recording">([^<]*)', html.unescape(notebook))
    return [gzip.decompress(base64.b64decode(pack)).decode() for pack in packs]


def test_own_code_is_dragged_through_the_kernel_and_the_saved_notebook_keeps_its_picture(address, browser, tmp_path):
    with browser.new_context(viewport={"width": 1280, "height": 1500}) as context:
        context.set_default_timeout(90_000)
        lab = Tab(context)
        page = lab.page

        def command(name):
            page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)

        def kernel(call):
            page.evaluate(f"void jupyterapp.shell.currentWidget.sessionContext.session.kernel.{call}")

        page.goto(address)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        command("notebook:run-all-cells")
        own, fit = (Output(page, index).says("Live: the kernel") for index in (0, 1))
        assert fit.read("state.scene.problem.data") == private_table.TABLE

        def drag(dx):
            before = own.read("state.scene.start")
            lab.drag(own["start"], dx, 30)
            own.until(f"state.scene.start[0] !== {before[0]}")

        def follows():
            own.until("!state.busy && state.runs[0].verdict && `${state.runs[0].points[0]}` === `${state.scene.start}`")
            (x, y), step = own.read("state.runs[0].points")
            assert step == pytest.approx([0.75 * x, 0.5 * y])

        drag(-40)
        follows()

        kernel(f"requestExecute({{ code: {BUSY!r} }})")
        drag(20)
        own.says("The kernel is busy")
        (tmp_path / "enough").touch()
        follows()
        own.says("Live: the kernel")

        command("docmanager:save")
        saved = nbformat.read(tmp_path / "own.ipynb", as_version=4)
        pages = "".join(output.data["text/html"] for cell in saved.cells for output in cell.outputs)
        assert len(unpacked(pages)) == 2
        # A short word can turn up in base 64 by chance.
        assert private_table.leaks(re.sub(r"[\w+/]{200,}", "", pages) + "".join(unpacked(pages))) == []

        # Each picture takes seconds to load.
        page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(1).outputs.clear()")
        command("docmanager:save")
        page.reload()
        own = Output(page, 0).says("Live: the kernel")
        drag(-20)
        follows()

        kernel("restart()")
        own.says("The kernel has gone")
        page.evaluate("jupyterapp.shell.currentWidget.dispose()")
        page.evaluate("void jupyterapp.commands.execute('docmanager:open', { path: 'own.ipynb' })")
        own = Output(page, 0).says("A recording: play")
        own.until_inked("map")
        assert own.read("state.runs[0].points[1]") == pytest.approx([2.25, 0.5])
        error = page.get_by_text("Error displaying widget").first
        error.wait_for(state="attached")
        assert error.is_hidden()
