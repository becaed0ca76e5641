"""Many files as one, which the page's worker can unpack without copying a byte."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path


def files_under(folder: Path) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def compressed(data: bytes) -> bytes:
    """With no date, so that the same data always gives the same file."""
    return gzip.compress(data, mtime=0)


def archive(files: Mapping[str, bytes]) -> bytes:
    """Compressed: a line of JSON with each file's path and size, and then their bytes in that order."""
    sizes = json.dumps([(name, len(data)) for name, data in files.items()])
    return compressed(b"".join([sizes.encode(), b"\n", *files.values()]))
