"""Runs in Pyodide, since only that version of Python can write its bytecode. It reads /input and writes /app."""

import marshal
import shutil
import sys
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from modulefinder import ModuleFinder
from pathlib import Path
from types import CodeType

# As in the page's worker: Lark takes its table for stale under any other path.
INPUT, OUTPUT = Path("/input"), Path("/app")
# Imported by name or from compiled code, where no scan can see it.
HIDDEN = """
    _pyodide.* pyodide.* pyodide.ffi.* encodings.* site _strptime
    _sysconfigdata__emscripten_wasm32-emscripten numpy._core._exceptions numpy._core._internal numpy._core._methods
    numpy._core._dtype numpy.random.* _pylong ctypes._layout secrets fractions uuid zoneinfo charset_normalizer.*
"""
# Named by some import that the engine never reaches: tests, tools, other systems, and optional parts.
UNUSED = """
    _pydatetime _pydecimal _pyio _pyrepl bdb cProfile concurrent.futures.process ctypes.util doctest ftplib http.server
    imaplib multiprocessing optparse pdb profile pydoc pydoc_data smtplib sqlite3 tarfile unittest webbrowser xmlrpc
    argparse plistlib numpy.linalg.lapack_lite numpy._core._multiarray_tests
    numpy._pyinstaller numpy.char numpy.core numpy.ctypeslib numpy.f2py numpy.fft
    numpy.matlib numpy.testing pydantic.mypy pydantic.v1 lark.tools charset_normalizer.cli segno.cli
"""


def _write(code: CodeType, source: Path) -> None:
    """With no source beside it, the header's date and size are not read."""
    target = (OUTPUT / source).with_suffix(".pyc")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(MAGIC_NUMBER + bytes(12) + marshal.dumps(code))


def libraries(*imported: str) -> None:
    """These modules and all that they may import, without docstrings, and the data and licences that go with them."""
    sys.setrecursionlimit(20_000)
    finder = ModuleFinder([str(INPUT)], excludes=UNUSED.split())
    for name in (*imported, *HIDDEN.split()):
        finder.import_hook(name.removesuffix(".*"), None, ["*"] if name.endswith("*") else None)
    kept = [*INPUT.glob("latex2mathml/*.txt"), *INPUT.glob("*.dist-info/METADATA")]
    kept += INPUT.glob("*.dist-info/**/LICEN[CS]E*")
    for module in map(vars, finder.modules.values()):
        if module["__code__"]:
            _write(module["__code__"], Path(module["__file__"]).relative_to(INPUT))
        elif module["__file__"]:
            kept.append(Path(module["__file__"]))
    for file in filter(Path.is_file, kept):
        target = OUTPUT / file.relative_to(INPUT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def thalweg() -> None:
    """Compiles the sources in /app, whose docstrings the page shows, and adds what every start would work out."""
    for source in list(OUTPUT.rglob("*.py")):
        name = source.relative_to(OUTPUT)
        _write(compile(source.read_bytes(), name, "exec", optimize=0), name)
        source.unlink()
    sys.path += [str(OUTPUT), str(INPUT)]
    (next(OUTPUT.rglob("parse_table.pyc")).parent / "__pycache__").mkdir()
    sys.dont_write_bytecode = False
    import_module("thalweg.problems.formula").FormulaProblem(formula="x").latex()
    import_module("thalweg.dispatch.in_browser")
    import_module("thalweg").save_dataclasses()
