"""The page as one HTML document."""

from thalweg.core.static import STATIC
from thalweg.page import bundle
from thalweg.page.assets import plotly_name

FONTS = ("text", "maths")


def index_html(script: str, static: str = "static/") -> str:
    """With the script and the styles inside, which saves a round trip. Other files are under `static`."""
    styles = bundle.styles().replace('url("../', f'url("{static}')
    # Fetched late, the fonts would have the page laid out twice.
    fonts = "".join(f'<link rel="preload" href="{static}fonts/{name}.woff2" as="font" crossorigin>' for name in FONTS)
    page = (STATIC / "index.html").read_text(encoding="utf-8").replace("plotly.js", plotly_name())
    page = page.replace('"static/', f'"{static}')
    page = page.replace("</body>", f"<script>{script}</script></body>")
    return page.replace("<!-- files -->", f"{fonts}<style>{styles}</style>", 1)
