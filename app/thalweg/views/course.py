"""`python -m thalweg.views.course FOLDER` checks a folder of lessons against the engine."""

import sys
from pathlib import Path

from thalweg.course.audit import audit
from thalweg.course.files import BUILT_IN, files_in
from thalweg.exports.result_text import for_console

if __name__ == "__main__":
    files = files_in(Path(sys.argv[1]) if sys.argv[1:] else BUILT_IN)
    faults = [fault for file in files for fault in audit(file)]
    print(*map(for_console, faults), f"Lessons: {len(files)}. Faults: {len(faults)}.", sep="\n")
    sys.exit(bool(faults or not files))
