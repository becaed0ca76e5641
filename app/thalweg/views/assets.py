"""Where the page's files are."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them inside the package, and a checkout beside `app`.
STATIC = _PACKAGE / "static" if (_PACKAGE / "static").is_dir() else _PACKAGE.parent.parent / "static"


def modules() -> list[str]:
    return sorted(path.relative_to(STATIC).as_posix() for path in STATIC.glob("js/**/*.js"))


def style_sheets() -> list[str]:
    """The general ones first, so that those for one part of the page can override them."""
    general = [f"css/{name}.css" for name in ("theme", "layout", "controls", "panels")]
    return list(dict.fromkeys([*general, *sorted(f"css/{path.name}" for path in STATIC.glob("css/*.css"))]))


def plotly_js() -> Path:
    """The copy that the plotly package ships, found without importing that package."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"
