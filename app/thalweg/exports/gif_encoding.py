"""One frame of a GIF, encoded by Pillow."""

import io
from base64 import b64decode

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.GifImagePlugin import getdata, getheader

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.protocol.slices import Sliced

LONGEST_SIDE = 1600
# The last of a frame's 256 colours lets the frame before show through.
CLEAR = 255
EXACT_COLOURS = 80
# The top three bits of each channel.
COARSE = 0xE0E0E0E0
SAMPLED_COLOURS = 4000
LEAVE_IN_PLACE = 1
TRAILER = b";"


def encode_frame(png: str, corner: tuple[int, int], milliseconds: int, first: bool, last: bool) -> Sliced[bytes]:
    """`Image.save` would need all frames at once, so this uses Pillow's functions for writing them one by one."""
    frame = _read(png)
    yield ()
    indexed = yield from _indexed(np.asarray(frame))
    yield ()
    header = getheader(Image.new("P", frame.size), info={"loop": 0})[0] if first else []
    timing = {"duration": milliseconds, "disposal": LEAVE_IN_PLACE}
    pixels = getdata(indexed, corner, transparency=CLEAR, include_color_table=True, **timing)
    return b"".join([*header, *pixels, TRAILER * last])


def _read(png: str) -> Image.Image:
    too_large = TooLargeError(Text("A frame can be at most {limit} pixels each way.", limit=LONGEST_SIDE), "png")
    try:
        image = Image.open(io.BytesIO(b64decode(png, validate=True)), formats=["PNG"])
        if max(image.size) <= LONGEST_SIDE:
            return image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(Text("That frame is not a PNG image."), "png") from None
    raise too_large


def _indexed(pixels: NDArray[np.uint8]) -> Sliced[Image.Image]:
    """The palette is chosen from the distinct colours, so that a thin path counts for as much as the landscape."""
    opaque = pixels[..., 3] > 0
    distinct, places = np.unique(np.ascontiguousarray(pixels[opaque]).view(np.uint32).ravel(), return_inverse=True)
    indices, palette = np.full(opaque.shape, CLEAR, np.uint8), np.zeros((256, 3), np.uint8)
    if len(distinct):
        colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
        # The commonest colours stay exact: they are the paper and the landscape, where a change would show as a stain.
        by_count = np.argsort(-np.bincount(places), kind="stable")
        # So does the commonest of each hue and shade, which is the true colour of a path or a word.
        leaders = np.sort(np.unique(distinct[by_count] & COARSE, return_index=True)[1])
        exact = np.union1d(by_count[:EXACT_COLOURS], by_count[leaders[:EXACT_COLOURS]])
        rest = Image.fromarray(colours[None, :: 1 + len(colours) // SAMPLED_COLOURS]).quantize(CLEAR - len(exact))
        table = np.vstack([colours[exact], np.reshape(rest.getpalette() or [], (-1, 3))])[:CLEAR]
        palette[: len(table)] = table
        entries, nearest = table.astype(np.float32), []
        for start in range(0, len(colours), SAMPLED_COLOURS):
            some = colours[start : start + SAMPLED_COLOURS].astype(np.float32)
            nearest.append(((entries**2).sum(axis=1) - 2 * some @ entries.T).argmin(axis=1))
            yield ()
        indices[opaque] = np.concatenate(nearest)[places]
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    return image
