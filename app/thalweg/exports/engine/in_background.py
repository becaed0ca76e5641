"""Packs the engine without holding up a server, since the first time takes a download and a compilation."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from thalweg.exports.engine.pack import packed_engine
from thalweg.protocol.slices import SLICE_SECONDS, Sliced

_PACKER = ThreadPoolExecutor(max_workers=1)


def packed_in_slices(lessons: Sequence[Path]) -> Sliced[dict[str, bytes]]:
    packing = _PACKER.submit(packed_engine, lessons)
    try:
        while not wait([packing], SLICE_SECONDS).done:
            yield ()
    finally:
        packing.cancel()
    return packing.result()
