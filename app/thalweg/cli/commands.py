"""What each command does."""

import argparse
import os
import re
import signal
import sys
from pathlib import Path

from thalweg.api.progress import run_with_progress
from thalweg.cli.sources import LINK, file_bytes, is_formula, read_source, scene_file, scene_from
from thalweg.core.errors import InputError
from thalweg.core.text import Text
from thalweg.exports.result_text import as_text, csv_parts, for_console
from thalweg.runs.result import to_json
from thalweg.scene.link import write_link
from thalweg.scene.scene import read_scene


def check(options: argparse.Namespace) -> None:
    from thalweg.api.check import marks_as_csv, marks_as_table, marks_of, plain
    from thalweg.course.class_list import read_class_list
    from thalweg.course.files import use_lessons

    if options.lessons is not None:
        use_lessons(options.lessons)
    # A challenge is never a bare formula, so that is a link without its address.
    source = f"#{options.source}" if is_formula(options.source) else options.source
    challenge = read_scene(read_source(source))
    class_list = read_class_list(file_bytes(options.submissions), options.submissions, options.column)
    marks = marks_of(challenge, class_list.submissions, options.seconds)
    print(for_console(plain(class_list.note)), file=sys.stderr)
    if options.csv:
        sys.stdout.buffer.write(marks_as_csv(class_list, marks).encode())
    else:
        sys.stdout.write(for_console(marks_as_table(class_list, marks)))
    sys.stdout.flush()


def run(options: argparse.Namespace) -> None:
    result, ran = run_with_progress(scene := scene_from(options))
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


def link(options: argparse.Namespace) -> None:
    print(for_console(f"{options.base.partition('#')[0]}#{write_link(scene_from(options))}"))


def export(options: argparse.Namespace) -> None:
    from thalweg.api.saving import save  # Only this command pays for loading the drawing libraries.
    from thalweg.course.files import lesson_files, use_lessons

    if options.lessons is not None:
        use_lessons(options.lessons)
    scene, file = scene_from(options), Path(options.output)
    if os.path.isfile(options.source) and os.path.isfile(file) and file.samefile(options.source):  # noqa: PTH113
        raise InputError(Text("{file} is the scene itself. Give the replay another name.", file=file))
    if (name := scene.view.lesson) and name not in lesson_files() and file.suffix.lower() == ".html":
        note = Text("The file will lack the text of the lesson “{name}”. Give its folder with --lessons.", name=name)
        print(for_console(f"thalweg: {note}"), file=sys.stderr)
    panels = options.panels and re.findall(r"[^\s,]+", options.panels)
    view = {"panels": panels, "step": options.step, "theme": options.theme}
    save(scene, file, {name: value for name, value in view.items() if value is not None}, options.size, options.live)


def site(options: argparse.Namespace) -> None:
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
                links.append(write_link(read_scene(scene_file(source))))
        except InputError as error:
            raise InputError(Text("{file}: {fault}", file=source[:80], fault=error.message), error.field) from None
    files = site_files(links, lessons)
    write_folder(folder, files)
    print(for_console(f"Wrote {sum(map(len, files.values())) / 1e6:.1f} MB to {folder}. Upload it, or try it with:"))
    print(for_console(f'  python -m http.server --directory "{folder}"'))
    if links:
        print("These open at once, after the site's address:", *(for_console(f"  #{link}") for link in links), sep="\n")


def serve(options: argparse.Namespace) -> None:
    # A container's first process ignores SIGTERM unless it has a handler, and uvicorn's comes only after start-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from thalweg.course.files import FOLDER_VARIABLE, use_lessons
    from thalweg.server import launch  # Only this command pays for loading the web libraries.

    if options.lessons is not None:
        use_lessons(options.lessons)
    elif folder := os.environ.get(FOLDER_VARIABLE):
        try:
            use_lessons(folder)
        except InputError as error:
            # A container restarts unattended, and one broken lesson must not keep everybody out.
            print(f"thalweg: {error.message}", file=sys.stderr, flush=True)
    launch.serve(options.host, options.port, open_browser=not options.no_open, workers=options.workers)
