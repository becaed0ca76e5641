"""The `thalweg` command."""

import argparse
import gc
import os
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from pydantic_core import from_json

from thalweg.api.progress import run_with_progress
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.exports.result_text import as_text, csv_parts, for_console
from thalweg.methods.base.run_options import as_numbers
from thalweg.problems.tables import table_text
from thalweg.runs.result import to_json
from thalweg.scene.link import write_link
from thalweg.scene.method_text import read_method
from thalweg.scene.scene import USUAL_METHODS, Scene, amend_scene, read_scene

MOST_WORKERS = 64
LINK = re.compile(r"https?://|#")
# Not every ending will do, since x/np.pi is a formula.
FILE_ENDING = re.compile(r"(?i)\.(?:json|[ct]sv|txt|dat|xlsx?|ods|py|ipynb|m|tex|html?|md|toml|ya?ml|pdf)$")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"thalweg: {message}\n")


def _parser() -> Parser:
    parser = Parser(prog="thalweg", description="Watch optimisation methods at work. With no command, serve the page.")
    commands = parser.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="serve the page and open the browser")
    serve.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the whole network (default: %(default)s)")
    serve.add_argument("--port", type=int, default=os.environ.get("PORT") or None, help="default: $PORT, else 8000")
    serve.add_argument("--no-open", action="store_true", help="do not open the browser")
    serve.add_argument("--lessons", metavar="FOLDER", help="also serve the lesson files in this folder")
    serve.add_argument("--workers", type=_count, metavar="N", help="processes for heavy work; 0 keeps it in this one")
    serve.set_defaults(act=_serve)

    scene = Parser(add_help=False)
    scene.add_argument("source", type=str.strip, help="a formula, a scene file (.json) or a link")
    scene.add_argument("--start", metavar="X,Y")
    scene.add_argument("-m", "--method", action="append", metavar="NAME:OPTION=VALUE,...", help="may be repeated")
    scene.add_argument("-p", "--parameter", action="append", metavar="NAME=VALUE", help="may be repeated")
    scene.add_argument("-c", "--constraint", action="append", metavar="COMPARISON", help="may be repeated")
    scene.add_argument("--regulariser", metavar="NORM:WEIGHT", help="add a weighted norm to f, as in l1:0.5")
    scene.add_argument("--max-steps", metavar="N")
    scene.add_argument("--tolerance", metavar="NUMBER", help="also stop once the gradient's norm is at most this")

    scene.add_argument("--given", action="append", metavar="FILE", help="also draw the iterates in this file")

    run = commands.add_parser("run", parents=[scene], help="print the iterates and the verdicts")
    form = run.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the whole result as JSON")
    form.add_argument("--csv", action="store_true", help="print one row a step")
    run.set_defaults(act=_run)

    link = commands.add_parser("link", parents=[scene], help="print the URL that opens a scene")
    link.add_argument("--base", default="http://127.0.0.1:8000/", help="where the page is served")
    link.set_defaults(act=_link)

    export = commands.add_parser("export", parents=[scene], help="write a scene as a replay, a picture or a table")
    about = "its suffix names the form: .html, .svg, .png, .pdf, .gif or .csv"
    export.add_argument("-o", "--output", type=str.strip, required=True, metavar="FILE", help=about)
    export.add_argument("--panels", metavar="map,surface", help="the panels to show")
    export.add_argument("--step", type=str.strip, metavar="N", help="the step to show")
    export.add_argument("--theme", choices=["light", "dark"])
    export.add_argument("--size", type=_size, metavar="WxH", help="a picture's size on screen (default: 960x540)")
    export.add_argument("--live", action="store_true", help="put the engine in the file, so that it computes")
    export.add_argument("--lessons", metavar="FOLDER", help="where the scene's lesson is, if it is your own")
    export.set_defaults(act=_export)

    site = commands.add_parser("site", help="write the whole app as static files, which need no server of their own")
    site.add_argument("folder", type=str.strip, metavar="DIR")
    site.add_argument("--lessons", metavar="FOLDER", help="also offer the lesson files in this folder")
    about = "a scene file (.json) or a link, which is recorded so that it shows at once; may be repeated"
    site.add_argument("--scene", action="append", default=[], type=str.strip, metavar="FILE", help=about)
    site.set_defaults(act=_site)

    check = commands.add_parser("check", help="mark the links that a class handed in against a challenge")
    check.add_argument("source", type=str.strip, metavar="CHALLENGE", help="its link, or its scene file (.json)")
    check.add_argument("submissions", type=str.strip, help="a CSV or .xlsx file with a link in each row")
    check.add_argument(
        "--column", metavar="NAME", help="the header or number of the links' column, if several have links"
    )
    check.add_argument("--csv", action="store_true", help="print CSV, with all of the list's other columns")
    check.add_argument("--seconds", type=_seconds, default=5.0, help="the time for one link (default: %(default)s)")
    check.add_argument("--lessons", metavar="FOLDER", help="where the challenge's lesson is, if it is your own")
    check.set_defaults(act=_check)
    return parser


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{0,5}\.?\d+", text) or not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(Text("“{text}” is not a number of seconds", text=text.strip()))
    return float(text)


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > MOST_WORKERS:
        message = Text("“{text}” is not a whole number from 0 to {limit}", text=text.strip(), limit=MOST_WORKERS)
        raise argparse.ArgumentTypeError(message)
    return int(text)


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})[xX×,](\d{1,9})", text.strip())):
        raise argparse.ArgumentTypeError(Text("“{text}” is not a width and a height, such as 960x540", text=text))
    return int(found[1]), int(found[2])


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        gc.freeze()  # What is imported stays to the end, so no collection need go through it, not even the last.
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        words.insert(0, "serve")
    # argparse takes "-1.2,1" and "-x^2" for options unless something stands before the minus.
    words = [f" {word}" if re.match(r"-(?![chmop]$)[^-]", word) else word for word in words]
    options = _parser().parse_args(words)
    try:
        options.act(options)
    except InputError as error:
        print(f"thalweg: {_describe(error, options)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        sys.stdout = None  # The reader has had enough, as `head` does. Python must not flush on exit.
    except KeyboardInterrupt:
        return 130
    return 0


def _describe(error: InputError, options: argparse.Namespace) -> str:
    if error.position is None:
        return error.message if not error.field or error.field in error.message else f"{error.field}: {error.message}"
    message = f"{error.field}, character {error.position + 1}: {error.message}"
    typed = {f"problem.constraints.{i}": text.strip() for i, text in enumerate(vars(options).get("constraint") or ())}
    if (text := typed.get(error.field or "", options.source if _is_formula(options.source) else "")) and len(
        text
    ) < 200:
        message += f"\n  {text}\n  {' ' * error.position}^"
    return message


def _is_formula(source: str) -> bool:
    return not (FILE_ENDING.search(source) or LINK.match(source) or os.path.isfile(source))  # noqa: PTH113


def _scene_file(source: str) -> Any:
    try:
        return from_json(Path(source).read_text(encoding="utf-8-sig"), allow_inf_nan=False)
    except (OSError, ValueError) as error:
        if not source.lower().endswith(".json"):
            message = Text(
                "{file} is no scene. This command takes a formula, a scene file (.json) or a link. "
                "To fit a table, run “thalweg” and drop the file on the page.",
                file=source,
            )
            raise InputError(message) from None
        reason = getattr(error, "strerror", None) or error
        raise InputError(Text("Cannot read the scene {file}: {reason}.", file=source, reason=reason)) from None


def _file(name: str) -> bytes:
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise InputError(Text("Cannot read {file}: {reason}.", file=name, reason=error.strerror or error)) from None


def _source(source: str) -> Any:
    if _is_formula(source):
        return {"problem": {"formula": source}, "methods": USUAL_METHODS}
    if LINK.match(source):
        from thalweg.course.syllabus import linked_scene  # Slow to import.

        return linked_scene(source)
    return _scene_file(source)


def _scene(options: argparse.Namespace) -> Scene:
    pairs = [pair.partition("=") for text in options.parameter or () for pair in text.split(",")]
    scene = amend_scene(
        _source(options.source),
        start=options.start and as_numbers(options.start),
        methods=options.method and [read_method(text) for text in options.method],
        parameters={name.strip(): value for name, _, value in pairs},
        max_steps=options.max_steps,
        tolerance=options.tolerance,
        regulariser=options.regulariser,
        constraints=options.constraint and [text.strip() for text in options.constraint],
    )
    given = [{"method": "given", "points": table_text(_file(name), name)} for name in options.given or ()]
    return (
        amend_scene(scene, start=None, methods=[*scene.methods, *given], parameters=None, max_steps=None)
        if given
        else scene
    )


def _check(options: argparse.Namespace) -> None:
    from thalweg.api.check import marks_as_csv, marks_as_table, marks_of, plain
    from thalweg.course.class_list import read_class_list
    from thalweg.course.files import use_lessons

    if options.lessons is not None:
        use_lessons(options.lessons)
    # A challenge is never a bare formula, so that is a link without its address.
    source = f"#{options.source}" if _is_formula(options.source) else options.source
    challenge = read_scene(_source(source))
    class_list = read_class_list(_file(options.submissions), options.submissions, options.column)
    marks = marks_of(challenge, class_list.submissions, options.seconds)
    print(for_console(plain(class_list.note)), file=sys.stderr)
    if options.csv:
        sys.stdout.buffer.write(marks_as_csv(class_list, marks).encode())
    else:
        sys.stdout.write(for_console(marks_as_table(class_list, marks)))
    sys.stdout.flush()


def _run(options: argparse.Namespace) -> None:
    result, ran = run_with_progress(scene := _scene(options))
    if options.json:
        sys.stdout.buffer.write(to_json(result) + b"\n")
    elif options.csv:
        sys.stdout.buffer.write("".join(csv_parts(result)).encode())
        sys.stderr.writelines(f"{for_console(note)}\n" for note in result.notes)
    else:
        sys.stdout.write(for_console(as_text(result)))
    sys.stdout.flush()
    if ran is not scene:
        raise KeyboardInterrupt


def _link(options: argparse.Namespace) -> None:
    print(for_console(f"{options.base.partition('#')[0]}#{write_link(_scene(options))}"))


def _export(options: argparse.Namespace) -> None:
    from thalweg.api.saving import save  # Only this command pays for loading the drawing libraries.
    from thalweg.course.files import lesson_files, use_lessons

    if options.lessons is not None:
        use_lessons(options.lessons)
    scene, file = _scene(options), Path(options.output)
    if os.path.isfile(options.source) and os.path.isfile(file) and file.samefile(options.source):  # noqa: PTH113
        raise InputError(Text("{file} is the scene itself. Give the replay another name.", file=file))
    if (name := scene.view.lesson) and name not in lesson_files() and file.suffix.lower() == ".html":
        note = Text("The file will lack the text of the lesson “{name}”. Give its folder with --lessons.", name=name)
        print(for_console(f"thalweg: {note}"), file=sys.stderr)
    panels = options.panels and re.findall(r"[^\s,]+", options.panels)
    view = {"panels": panels, "step": options.step, "theme": options.theme}
    save(scene, file, {name: value for name, value in view.items() if value is not None}, options.size, options.live)


def _site(options: argparse.Namespace) -> None:
    from thalweg.course.files import files_in, use_lessons
    from thalweg.course.syllabus import linked_scene
    from thalweg.exports.site.files import site_files
    from thalweg.exports.site.folder import check_folder, write_folder

    folder, lessons, links = Path(options.folder), [], []
    check_folder(folder)
    if options.lessons is not None:
        use_lessons(options.lessons)
        lessons = [file.path for file in files_in(Path(options.lessons))]
    for source in options.scene:
        try:
            if LINK.match(source):
                linked_scene(source)
                links.append(source.partition("#")[2])
            else:
                links.append(write_link(read_scene(_scene_file(source))))
        except InputError as error:
            raise InputError(Text("{file}: {fault}", file=source[:80], fault=error.message), error.field) from None
    files = site_files(links, lessons)
    write_folder(folder, files)
    print(for_console(f"Wrote {sum(map(len, files.values())) / 1e6:.1f} MB to {folder}. Upload it, or try it with:"))
    print(for_console(f'  python -m http.server --directory "{folder}"'))
    if links:
        print("These open at once, after the site's address:", *(for_console(f"  #{link}") for link in links), sep="\n")


def _serve(options: argparse.Namespace) -> None:
    # A container's first process ignores SIGTERM unless it has a handler, and uvicorn's comes only after start-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from thalweg.course.files import FOLDER_VARIABLE, use_lessons
    from thalweg.server.launch import serve  # Only this command pays for loading the web libraries.

    if options.lessons is not None:
        use_lessons(options.lessons)
    elif folder := os.environ.get(FOLDER_VARIABLE):
        try:
            use_lessons(folder)
        except InputError as error:
            # A container restarts unattended, and one broken lesson must not keep everybody out.
            print(f"thalweg: {error.message}", file=sys.stderr, flush=True)
    serve(options.host, options.port, open_browser=not options.no_open, workers=options.workers)
