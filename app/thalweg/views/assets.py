"""Where the page's files are."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them inside the package, and a checkout beside `app`.
STATIC = _PACKAGE / "static" if (_PACKAGE / "static").is_dir() else _PACKAGE.parent.parent / "static"


def plotly_js() -> Path:
    """The copy that the plotly package ships, found without importing that package."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
