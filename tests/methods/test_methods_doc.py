import runpy
from pathlib import Path


def test_the_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "methods_doc.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run python scripts/methods_doc.py"
