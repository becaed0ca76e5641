"""An animated GIF, one frame a request. The page joins the pieces, so the server keeps nothing."""

import io
import struct
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.GifImagePlugin import getdata
from pydantic import Field

from thalweg.core.errors import InputError, TooLargeError
from thalweg.core.text import Text
from thalweg.protocol.request import Job, Request
from thalweg.protocol.slices import Sliced

LONGEST_SIDE = 1600
# The last of a frame's 256 colours lets the frame before show through.
CLEAR = 255
EXACT_COLOURS = 96
SAMPLED_COLOURS = 4000
LEAVE_IN_PLACE = 1
LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
TRAILER = b";"


@dataclass(frozen=True)
class GifPiece:
    """In base 64."""

    data: str
    type: Literal["gif_piece"] = "gif_piece"


class GifRequest(Request):
    """`png` is the frame in base 64, transparent wherever it is the same as the one before."""

    background: ClassVar[bool] = True

    type: Literal["gif"] = "gif"
    png: str
    milliseconds: int = Field(ge=20, le=60_000)
    first: bool = False
    last: bool = False

    def answer(self) -> Job:
        frame = _read(self.png)
        yield ()
        # A frame with nothing new still has to take its time.
        box = frame.getchannel("A").getbbox() or (0, 0, 1, 1)
        indexed = yield from _indexed(np.asarray(frame.crop(box)))
        yield ()
        timing = {"duration": self.milliseconds, "disposal": LEAVE_IN_PLACE}
        pieces = getdata(indexed, box[:2], transparency=CLEAR, include_color_table=True, **timing)
        header = b"GIF89a" + struct.pack("<2H3B", *frame.size, 0x70, 0, 0) + LOOP_FOREVER
        yield [GifPiece(b64encode(b"".join([header * self.first, *pieces, TRAILER * self.last])).decode())]


class CaughtUpRequest(Request):
    """Ends once the page's other requests are answered, which is when a frame is complete."""

    background: ClassVar[bool] = True

    type: Literal["caught_up"] = "caught_up"

    def answer(self) -> Job:
        yield ()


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
    """The palette is chosen from the distinct colours, so that a thin path counts for as much as the ground."""
    opaque = pixels[..., 3] > 0
    distinct, places = np.unique(np.ascontiguousarray(pixels[opaque]).view(np.uint32).ravel(), return_inverse=True)
    indices, palette = np.full(opaque.shape, CLEAR, np.uint8), np.zeros((256, 3), np.uint8)
    if len(distinct):
        colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3]
        # The commonest colours stay exact: they are the paper and the ground, where a change would show as a stain.
        exact = np.argsort(-np.bincount(places))[:EXACT_COLOURS]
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
