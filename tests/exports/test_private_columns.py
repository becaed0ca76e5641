"""Whatever is made for other people holds only the columns that the model uses."""

import gzip
import html
import json
import re
from base64 import b64decode
from urllib.parse import unquote

import pytest

import thalweg
from private_table import SCENE, leaks
from thalweg.cli import main
from thalweg.exports import landscapes
from thalweg.exports.files import ExportRequest
from thalweg.protocol.request import replies
from thalweg.runs.driver import run_scene
from thalweg.scene.scene import read_scene


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(landscapes, "GRID", 24)


def recording_in(page):
    return gzip.decompress(b64decode(re.search('id="packed-recording">([^<]*)', page)[1])).decode()


def readable(page):
    """A replay's text, with the recording unpacked and its link decoded. The other packs are only our scripts."""
    return re.sub(r'id="packed-\w+">[^<]*', "", page) + unquote(recording_in(page))


def exported(form):
    parts = replies(ExportRequest(scene=read_scene(SCENE), format=form))
    return "".join(part.text for part in parts if part.type == "export_part")


def test_a_replay_holds_the_used_columns_and_the_same_runs():
    page = exported("html")
    assert leaks(readable(page)) == []
    recording = json.loads(recording_in(page))
    assert recording["panels"]["cloud"]["any"][0]["axes"] == ["hours", "score"]
    assert "score" in recording["setup"]["scene"]["problem"]["data"]
    whole = run_scene(read_scene(SCENE)).runs
    assert [run["values"] for run in recording["run"][:-1]] == [run.values.tolist() for run in whole]


def test_notebook_output_holds_the_used_columns_and_the_result_keeps_the_table():
    result = thalweg.run(SCENE)
    shown = readable(html.unescape(result._repr_html_())) + repr(result)
    assert "hours" in repr(result)
    assert leaks(shown) == []
    assert result.scene.problem.data == SCENE["problem"]["data"]


def test_the_iterates_hold_nothing_of_the_table():
    text = exported("csv")
    assert text.startswith("run,method,step,a,b,")
    assert leaks(text) == []


def test_the_command_line_shares_only_the_used_columns(tmp_path, capsys):
    (scene := tmp_path / "scene.json").write_text(json.dumps(SCENE))
    for command, *options in [
        ["run"],
        ["run", "--json"],
        ["run", "--csv"],
        ["link"],
        ["export", "-o", f"{scene}.html"],
    ]:
        assert main([command, str(scene), *options]) == 0
    printed = unquote("".join(capsys.readouterr()))
    assert "data=hours,score" in printed
    assert leaks(printed + readable((tmp_path / "scene.json.html").read_text(encoding="utf-8"))) == []
