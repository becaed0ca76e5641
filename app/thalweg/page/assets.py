"""The files that the page loads beside itself."""

from importlib.util import find_spec
from pathlib import Path


def plotly_js() -> Path:
    """The copy that the plotly package ships, found without importing that package."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
