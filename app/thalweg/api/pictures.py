"""A scene's panels as a picture. The page's own exporter draws it, in a browser with no window."""

from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex

from playwright.sync_api import Error, sync_playwright

from thalweg.api.browser import launch
from thalweg.api.pdf import printed
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.core.validation import validate
from thalweg.editing.setup import HELD_SCENES, OpenRequest
from thalweg.protocol.request import gathered
from thalweg.protocol.slices import finished
from thalweg.scene.scene import Scene, viewed
from thalweg.server.launch import start

FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    # The same pixels and widths of text on every run.
    "--disable-gpu",
    "--font-render-hinting=none",
)
MAKE = "(form) => thalwegModules['js/exports/scripted.js'].scriptedPicture(form)"


def draw(scene: Scene, form: str, size: tuple[int, int]) -> bytes:
    view = scene.view
    controls = [each for each in view.controls if each == "caption" or (each == "titles" and len(view.panels) > 1)]
    scene = viewed(scene, embed=True, controls=tuple(controls), autoplay=False, lesson=None, budget=None)
    # The page would answer a scene that it cannot open by showing another.
    finished(gathered(validate(OpenRequest, {"scene": scene})))
    # A table may be too long for a link.
    HELD_SCENES[name := f"#{token_hex(16)}"] = scene
    server = start(port=0, open_browser=False, fragment=name)
    try:
        # Playwright cannot share a thread with a notebook's event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_visit, server.address, form, size).result()
    except Error as error:
        reason = error.message.split("\n")[0]
        raise InputError(Text("The browser could not draw the picture: {reason}", reason=reason)) from None
    finally:
        server.stop()
        del HELD_SCENES[name]


def _visit(address: str, form: str, size: tuple[int, int]) -> bytes:
    with sync_playwright() as playwright, launch(playwright, FLAGS) as browser:
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, locale="en", color_scheme="light", reduced_motion="reduce"
        )
        page = context.new_page()
        page.goto(address)
        made = page.evaluate(MAKE, "svg" if form == "pdf" else form)
        if "refusal" in made:
            raise InputError(made["refusal"])
        picture = b64decode(made["data"])
        return printed(context.new_page(), picture.decode()) if form == "pdf" else picture
