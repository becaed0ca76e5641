"""Pictures written with no page open."""

import re
from xml.etree import ElementTree

import pytest

import thalweg
from thalweg.api.pdf import printed

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def result():
    return thalweg.run("x^2 + 10y^2", [3, 1], [{"method": "gd", "rate": 0.04, "label": '<b> & id="a"'}], max_steps=5)


def test_a_picture_is_the_panel_as_vectors_at_its_size_and_a_pdf_has_real_fonts(result, tmp_path, monkeypatch):
    def print_and_keep(page, svg):
        kept.append(svg)
        return printed(page, svg)

    kept = []
    monkeypatch.setattr("thalweg.api.pictures.printed", print_and_keep)
    # From low down, the near wall of the bowl hides the end of the path.
    result.save(
        tmp_path / "bowl.Pdf", size=(400, 300), panels=["surface"], step=5, window=[-4, 4, -2, 2], camera=[0, 15]
    )

    svg = ElementTree.fromstring(kept[0])
    assert (svg.get("width"), svg.get("height")) == ("400", "300")
    assert {"x", "f", "−2", '<b> & id="a"'} <= {text.text for text in svg.iter(f"{SVG}text")}
    assert any(path.get("stroke-dasharray") for path in svg.iter(f"{SVG}path"))
    pdf = (tmp_path / "bowl.Pdf").read_bytes()
    (page,) = re.findall(rb"/MediaBox \[0 0 (.*?)\]", pdf)
    assert [*map(float, page.split())] == pytest.approx([300, 225], abs=0.5)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"Date (D:" not in pdf
    assert [file.name for file in tmp_path.iterdir()] == ["bowl.Pdf"]


def test_what_is_missing_is_named_and_an_earlier_file_stays(result, tmp_path, monkeypatch):
    (file := tmp_path / "figure.png").write_text("earlier")
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "nowhere"))
    with pytest.raises(thalweg.InputError, match="nowhere did not start"):
        result.save(file)
    monkeypatch.setattr("thalweg.api.saving.find_spec", lambda name: None)
    with pytest.raises(thalweg.InputError, match=r"pip install 'thalweg\[figures\]'"):
        result.save(file)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"figure.png": "earlier"}
