"""The files that the page loads beside itself."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from thalweg.core.static import STATIC


def plotly_name() -> str:
    """It changes with the version, so a browser may keep the file for good."""
    return f"plotly-{version('plotly')}.js"


def static_files() -> dict[str, Path]:
    """Fonts, pictures and translations, by their names under `static/`. The rest is inside the page."""
    paths = (path for path in STATIC.rglob("*") if path.suffix not in (".html", ".js", ".css", ".ts"))
    return {path.relative_to(STATIC).as_posix(): path for path in paths if path.is_file()}


def plotly_js() -> Path:
    """The copy that the plotly package ships, found without importing that package."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
