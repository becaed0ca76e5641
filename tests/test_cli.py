import csv
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys

import httpx
import pytest

from serving import Server
from thalweg.cli import main
from thalweg.course.files import FOLDER_VARIABLE, lesson_files

SCENE = {
    "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
    "start": [-1.2, 1],
    "methods": [{"method": "gd", "rate": 0.001}, {"method": "newton"}],
    "stop": {"max_steps": 20},
}
COMMAND = [sys.executable, "-m", "thalweg"]


@pytest.fixture
def thalweg(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds scene.json, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "scene.json").write_text(json.dumps(SCENE))
    (tmp_path / "broken.json").write_text('{"problem": ')
    (tmp_path / "list.json").write_text("[]")

    def call(line, status=0, remarks=""):
        try:
            ended = main(line.split())
        except SystemExit as stop:
            ended = stop.code
        out, err = capsys.readouterr()
        assert ended == status, err
        assert (out if status else err) == remarks
        return err if status else out

    return call


def test_run_prints_a_table_and_a_verdict_for_each_method(thalweg):
    descent, newton = thalweg("run x^2+10y^2 --start 3,1 -m gd:rate=0.05 -m newton").split("\n\n")
    assert "gd:rate=0.05" in descent
    assert descent.splitlines()[3].split()[:4] == ["1", "2.7", "0", "7.29"]
    assert newton.splitlines()[-1].startswith("minimum: ")


@pytest.mark.parametrize("start", ["--start -1.2,1", "--start=-1.2,1", "--start (-1.2,1)", "--start −1.2;1"])
def test_a_negative_start_works_as_typed(thalweg, start):
    assert json.loads(thalweg(f"run x^2+y^2 {start} -m newton --json"))["runs"][0]["points"][0] == [-1.2, 1]


@pytest.mark.parametrize(
    ("formula", "value"),
    [("-x^2+y^2", 5), ("-p*x^2+y", -1), ("-m*x*y", -6), ("-h*x-y", -5), ("-max(x,y)", -3), ("-mxy", -6), ("-2xy", -12)],
)
def test_a_formula_may_start_with_a_minus(thalweg, formula, value):
    for line in (f"run {formula} --start 2,3", f"run --start 2,3 {formula}"):
        assert json.loads(thalweg(f"{line} -m gd --max-steps 0 --json"))["runs"][0]["values"] == [value]


def test_run_says_how_the_formula_was_read(thalweg):
    line = "run x^2+y^2+z^2 --start 1,1 -m newton"
    (note,) = json.loads(thalweg(f"{line} --json"))["notes"]
    assert "parameter: z = 1" in note
    assert thalweg(line).startswith(f"{note}\n\nNewton")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("run f(θ)=(θ+κ)^2 --start 1 -m newton", 0, "kappa = 1"),
        ("run f(θ)=(θ+κ)^2 --start 1 -m newton --csv", 0, "kappa = 1"),
        ("run θ^2−* --start 1", 2, "Two operators"),
    ],
)
def test_the_command_works_where_output_is_windows_1252(line, status, words):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run([*COMMAND, *line.split()], env=environment, capture_output=True)
    assert ended.returncode == status
    assert words.encode() in ended.stdout + ended.stderr


def test_json_is_what_the_server_answers(thalweg, server):
    assert json.loads(thalweg("run scene.json --json")) == httpx.post(f"{server.url}api/run", json=SCENE).json()


def test_csv_has_one_row_a_step_with_every_digit(thalweg):
    note = "This is a function of x, y. Any other name is a parameter: a = 1, b = 100.\n"
    rows = list(csv.DictReader(io.StringIO(thalweg("run scene.json --csv", remarks=note))))
    runs = json.loads(thalweg("run scene.json --json"))["runs"]
    assert [[float(row["x"]), float(row["y"])] for row in rows] == runs[0]["points"] + runs[1]["points"]


def test_options_replace_parts_of_a_scene(thalweg):
    (run,) = json.loads(thalweg("run scene.json -p a=3 --start 0,1 -m cg --max-steps 0 --json"))["runs"]
    assert (run["method"]["method"], run["values"]) == ("cg", [109])


def test_a_scene_saved_with_a_byte_order_mark_opens(thalweg, tmp_path):
    (tmp_path / "notepad.json").write_text(json.dumps(SCENE), encoding="utf-8-sig")
    assert thalweg("run notepad.json") == thalweg("run scene.json")


def test_link_prints_a_url_that_holds_the_scene(thalweg):
    url = thalweg("link scene.json --base http://host:8000/").strip()
    assert url.startswith("http://host:8000/#v=2&formula=")
    assert thalweg(f"run {url} --json") == thalweg("run scene.json --json")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run x^2 --start 1 -m gd:rat=1", "“rate”"),
        ("run x^2 --start 1 -m gd:rate=-1", "greater than 0"),
        ("run x^2 --start 1 -m gd:0.1", "name=value"),
        ("run x^2 --start 1 -m newtn", "“newton”"),
        ("run x^2 --start 1 -p b=1", "no parameter “b”"),
        ("run x^2 --start 1 --max-steps -1", "max_steps"),
        ("run x^2 --start one", "start"),
        ("run x^2 --start nan", "finite"),
        ("run x^2+y^2 --start 1", "x, y"),
        ("run x^2 --json --csv", "--csv"),
        ("run missing.json", "missing.json"),
        ("run broken.json", "broken.json"),
        ("run list.json", "object"),
        ("run http://host:8000/", "no scene"),
        ("run", "source"),
        ("walk", "walk"),
        ("serve --port 99999", "99999"),
    ],
)
def test_bad_input_exits_2_with_one_message(thalweg, line, cause):
    (message,) = thalweg(line, status=2).splitlines()
    assert cause in message


def test_a_fault_in_a_formula_is_pointed_at(thalweg):
    _, formula, pointer = thalweg("run -x^2+)y --start 1,1", status=2).splitlines()
    assert formula[pointer.index("^")] == ")"


@pytest.mark.parametrize(
    ("line", "status", "shown"),
    [("run (θ+1)^2 --start 3 -m newton", 0, "minimum"), ("run x^2+ --start 1", 2, "operator"), ("run -h", 0, "--csv")],
)
def test_a_console_that_knows_only_ascii(line, status, shown):
    done = subprocess.run(
        [*COMMAND, *line.split()], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    text = (done.stdout + done.stderr).decode("ascii")
    assert done.returncode == status
    assert shown in text
    assert "Traceback" not in text


@pytest.mark.parametrize("source", ["scene.json", "-x^2 --start -1", "#formula=x^2&start=1&m=gd"])
def test_export_writes_the_replay_of_any_source(thalweg, tmp_path, monkeypatch, source):
    def replay(scene):
        yield ()
        return f"α {scene.stop.max_steps}"

    monkeypatch.setattr("thalweg.exports.files.replay_in_slices", replay)
    assert thalweg(f"export {source} --max-steps 2 -o slide.html") == ""
    assert (tmp_path / "slide.html").read_text(encoding="utf-8") == "α 2"


def test_a_suffix_in_any_case_names_the_form(thalweg, tmp_path):
    thalweg("export x^2 --start 1 -o steps.CSV")
    assert (tmp_path / "steps.CSV").read_text(encoding="utf-8") == thalweg("run x^2 --start 1 --csv")


def test_an_export_holds_its_own_recording(thalweg, tmp_path):
    thalweg("export x^2 --start 1 -m newton -o slide.html")
    assert 'id="packed-recording"' in (tmp_path / "slide.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export scene.json", "--output"),
        ("export scene.json -o ./scene.json", "is the scene itself"),
        ("export x^2 --start 1 -m newton -o nowhere/slide.html", "Cannot write"),
        ("export #kind=python&function=mine&m=gd -o slide.html", "No Python function “mine”"),
        ("export scene.json -o figure.jpg", "must end in one of .html, .svg, .png, .pdf, .gif, .csv"),
        ("export scene.json -o figure", "must end in one of"),
        ("export scene.json -o figure.svg --live", "Only an .html file"),
        ("export scene.json -o steps.csv --size 400x300", "Only a picture"),
        ("export scene.json -o figure.svg --size 400", "not a width and a height"),
        ("export scene.json -o figure.svg --size 400x30000", "from 240 to 3000"),
        ("export scene.json -o figure.svg --panels map,nope", "'surface'"),
        ("export scene.json -o figure.svg --step -1", "step"),
        ("serve --workers -1", "“-1” is not a whole number"),
        ("serve --lessons nowhere", "no lesson files"),
    ],
)
def test_a_refused_command_writes_nothing(thalweg, tmp_path, line, cause):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert cause in thalweg(line, status=2)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_fault_in_the_environments_lessons_is_logged_and_the_server_starts(tmp_path):
    server, log = Server(env=os.environ | {"THALWEG_LESSONS": str(tmp_path)}), tmp_path / "log"
    with log.open("w") as file:
        server.start(file).stop()
    assert "no lesson files" in log.read_text()


def test_a_lecturers_lessons_are_on_the_shelf_when_it_serves(thalweg, tmp_path, monkeypatch):
    shutil.copy(lesson_files()["cost"].path, tmp_path / "mine.toml")
    served = []
    monkeypatch.setenv(FOLDER_VARIABLE, "")
    monkeypatch.setattr("thalweg.server.launch.serve", lambda *_, **__: served.extend(lesson_files()))
    thalweg("serve --lessons .")
    assert "mine" in served


def test_a_port_in_use_is_named(thalweg, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        monkeypatch.setenv("PORT", port)
        assert re.search(rf"127\.0\.0\.1, port {port}\b", thalweg("serve --no-open", status=2))


@pytest.mark.parametrize(
    ("line", "port", "expected"),
    [
        ("", "", ("127.0.0.1", None, True, None)),
        ("", "8123", ("127.0.0.1", 8123, True, None)),
        ("serve --host localhost --port 9000 --no-open --workers 3", "8123", ("localhost", 9000, False, 3)),
    ],
)
def test_where_it_serves(thalweg, monkeypatch, line, port, expected):
    served = []
    monkeypatch.setenv("PORT", port)
    monkeypatch.setattr("thalweg.server.launch.serve", lambda *where, **how: served.append((*where, *how.values())))
    thalweg(line)
    assert served == [expected]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to handle")
def test_sigterm_ends_the_server_cleanly():
    with Server() as own:
        assert httpx.get(f"{own.url}health", timeout=60).status_code == 200
        own.process.terminate()
        assert own.process.wait(30) == 0


def test_a_file_that_is_no_scene_is_told_what_the_command_takes(thalweg, tmp_path):
    (tmp_path / "data.csv").write_text("x,y\n1,2\n")
    for name in ("data.csv", "missing.xlsx"):
        assert f"{name} is no scene. This command takes a formula" in thalweg(f"run {name}", 2)
    assert "minimum" in thalweg("run x^2/np.pi --start 1 -m newton")
