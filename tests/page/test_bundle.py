import pytest

from thalweg.page import bundle


def joined(folder, monkeypatch, **modules):
    (folder / "js").mkdir()
    for name, source in modules.items():
        (folder / "js" / f"{name}.js").write_text(source)
    monkeypatch.setattr(bundle, "STATIC", folder)
    return bundle.script()


def test_a_module_comes_after_those_that_it_needs_and_an_unused_one_is_left_out(tmp_path, monkeypatch):
    main = 'import {\n  one,\n  two as deux,\n} from "./numbers.js";\n'
    numbers = "export const one = 1;\nexport async function two() {}\n"
    script = joined(tmp_path, monkeypatch, main=main, numbers=numbers, unused="export const three = 3;\n")
    assert script.index("return { one, two };") < script.index("two: deux")
    assert "three" not in script


@pytest.mark.parametrize("source", ["export let count = 0;", "export default 1;", 'import * as all from "./a.js";'])
def test_a_form_that_would_change_its_meaning_is_refused(tmp_path, monkeypatch, source):
    with pytest.raises(SyntaxError, match="main"):
        joined(tmp_path, monkeypatch, main=source)
