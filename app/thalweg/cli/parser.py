"""The commands and their options."""

import argparse
import os
import re
from typing import NoReturn

from thalweg.cli import commands
from thalweg.core.text import Text

MOST_WORKERS = 64


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"thalweg: {message}\n")


def build_parser() -> Parser:
    parser = Parser(prog="thalweg", description="Watch optimisation methods at work. With no command, serve the page.")
    subcommands = parser.add_subparsers(dest="command", required=True)

    serve = subcommands.add_parser("serve", help="serve the page and open the browser")
    serve.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the whole network (default: %(default)s)")
    serve.add_argument("--port", type=int, default=os.environ.get("PORT") or None, help="default: $PORT, else 8000")
    serve.add_argument("--no-open", action="store_true", help="do not open the browser")
    serve.add_argument("--lessons", metavar="FOLDER", help="also serve the lesson files in this folder")
    serve.add_argument("--workers", type=_count, metavar="N", help="processes for heavy work; 0 keeps it in this one")
    serve.set_defaults(act=commands.serve)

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

    run = subcommands.add_parser("run", parents=[scene], help="print the iterates and the verdicts")
    form = run.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the whole result as JSON")
    form.add_argument("--csv", action="store_true", help="print one row a step")
    run.set_defaults(act=commands.run)

    link = subcommands.add_parser("link", parents=[scene], help="print the URL that opens a scene")
    link.add_argument("--base", default="http://127.0.0.1:8000/", help="where the page is served")
    link.set_defaults(act=commands.link)

    export = subcommands.add_parser("export", parents=[scene], help="write a scene as a replay, a picture or a table")
    about = "its suffix names the form: .html, .svg, .png, .pdf, .gif or .csv"
    export.add_argument("-o", "--output", type=str.strip, required=True, metavar="FILE", help=about)
    export.add_argument("--panels", metavar="map,surface", help="the panels to show")
    export.add_argument("--step", type=str.strip, metavar="N", help="the step to show")
    export.add_argument("--theme", choices=["light", "dark"])
    export.add_argument("--size", type=_size, metavar="WxH", help="a picture's size on screen (default: 960x540)")
    export.add_argument("--live", action="store_true", help="put the engine in the file, so that it computes")
    export.add_argument("--lessons", metavar="FOLDER", help="where the scene's lesson is, if it is your own")
    export.set_defaults(act=commands.export)

    site = subcommands.add_parser("site", help="write the whole app as static files, which need no server of their own")
    site.add_argument("folder", type=str.strip, metavar="DIR")
    site.add_argument("--lessons", metavar="FOLDER", help="also offer the lesson files in this folder")
    about = "a scene file (.json) or a link, which is recorded so that it shows at once; may be repeated"
    site.add_argument("--scene", action="append", default=[], type=str.strip, metavar="FILE", help=about)
    site.set_defaults(act=commands.site)

    check = subcommands.add_parser("check", help="mark the links that a class handed in against a challenge")
    check.add_argument("source", type=str.strip, metavar="CHALLENGE", help="its link, or its scene file (.json)")
    check.add_argument("submissions", type=str.strip, help="a CSV or .xlsx file with a link in each row")
    check.add_argument(
        "--column", metavar="NAME", help="the header or number of the links' column, if several have links"
    )
    check.add_argument("--csv", action="store_true", help="print CSV, with all of the list's other columns")
    check.add_argument("--seconds", type=_seconds, default=5.0, help="the time for one link (default: %(default)s)")
    check.add_argument("--lessons", metavar="FOLDER", help="where the challenge's lesson is, if it is your own")
    check.set_defaults(act=commands.check)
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
