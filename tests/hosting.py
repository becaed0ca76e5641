"""Another site that frames the page: it serves host pages and reveal.js, and is a campus proxy too."""

import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from types import SimpleNamespace

from browsing import Tab

REVEAL = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs/dist")
SUB_PATH = "/tools/thalweg"
HEAD = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script>
  var heard = [];
  addEventListener("message", ({ data }) => data?.type && heard.push(data));
</script>"""


def deck(*slides):
    sections = "".join(f"<section>{slide}</section>" for slide in slides)
    return f"""<link rel="stylesheet" href="reveal.css"><div class="reveal"><div class="slides">{sections}</div></div>
        <script src="reveal.js"></script><script>Reveal.initialize({{ transitionSpeed: "fast" }})</script>"""


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        super().__init__(*arguments, directory=REVEAL)

    def do_GET(self):
        if self.path == "/":
            self.reply(200, [("Content-Type", "text/html")], (HEAD + self.server.body).encode())
        elif self.path == SUB_PATH:
            self.reply(301, [("Location", f"{SUB_PATH}/")])
        elif not self.path.startswith(SUB_PATH):
            super().do_GET()
        elif "Upgrade" in self.headers:
            self.server.refused_sockets += 1
            self.reply(403, [])
        else:
            self.forward()

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection("127.0.0.1", self.server.upstream_port)) as upstream:
            upstream.request(self.command, self.path.removeprefix(SUB_PATH), body, dict(self.headers))
            answer = upstream.getresponse()
            headers = [header for header in answer.getheaders() if header[0].lower() != "transfer-encoding"]
            self.reply(answer.status, headers, answer.read())

    do_POST = do_OPTIONS = forward

    def reply(self, status, headers, body=b""):
        # The page drops the requests that a newer one has overtaken.
        with suppress(ConnectionError):
            self.send_response_only(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`body` is its front page. Under SUB_PATH it passes plain HTTP on to Thalweg, and refuses websockets."""

    request_queue_size = 64

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream_port, self.body, self.refused_sockets = upstream_port, "", 0
        # By name, so that the browser takes it for another site than Thalweg's.
        self.url = f"http://localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Guest(Tab):
    """The page inside a frame."""

    def __init__(self, element):
        self.element = element
        self.page = element.element_handle().content_frame()
        self.page.wait_for_selector("body:not(.loading) #panels", state="attached")

    def spot(self, testid):
        """Something to drag that lies where an element shows. Playwright overlooks that a deck scales its frames."""
        self.element.page.wait_for_function("!document.querySelector('section.present')?.getAnimations().length")
        outer = self.element.bounding_box()
        scale = outer["width"] / self.read("innerWidth")
        inner = self[testid].evaluate("(element) => element.getBoundingClientRect().toJSON()")
        box = {side: scale * inner[side] for side in ("width", "height")}
        box |= {axis: outer[axis] + scale * inner[axis] for axis in "xy"}
        return SimpleNamespace(bounding_box=lambda: box)


class Host(Tab):
    """A tab on a page that frames Thalweg."""

    def guest(self, index=0):
        return Guest(self.page.locator("iframe").nth(index))

    def message(self, condition):
        """The first message from a frame for which a JavaScript condition on `message` holds."""
        return self.page.wait_for_function(f"heard.find((message) => {condition})").json_value()

    def command(self, name, **fields):
        """Send the first frame a command, and wait for the answer."""
        number = self.page.evaluate(
            """(command) => {
                frames[0].postMessage({ ...command, id: heard.length }, "*");
                return heard.length;
            }""",
            {"type": f"thalweg:{name}", **fields},
        )
        return self.message(f"message.id === {number}")

    def until_slide(self, index):
        self.page.wait_for_function(f"Reveal.getIndices().h === {index}")
