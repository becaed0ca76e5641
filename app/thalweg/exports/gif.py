"""An animated GIF, one frame a request. The page joins the pieces, so the server keeps nothing."""

from base64 import b64encode
from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import Field

from thalweg.protocol.request import Job, Request


@dataclass(frozen=True)
class GifPiece:
    """In base 64."""

    data: str
    type: Literal["gif_piece"] = "gif_piece"


class GifRequest(Request):
    """`png` is the frame in base 64, transparent wherever it is the same as the one before.

    After the first it may be only a part, whose corner is at `left` and `top`.
    """

    background: ClassVar[bool] = True

    type: Literal["gif"] = "gif"
    png: str
    left: int = Field(0, ge=0, le=10_000)
    top: int = Field(0, ge=0, le=10_000)
    milliseconds: int = Field(ge=20, le=60_000)
    first: bool = False
    last: bool = False

    def answer(self) -> Job:
        from thalweg.exports.gif_encoding import encode_frame  # No other request needs Pillow.

        piece = yield from encode_frame(self.png, (self.left, self.top), self.milliseconds, self.first, self.last)
        yield [GifPiece(b64encode(piece).decode())]


class CaughtUpRequest(Request):
    """Ends once the page's other requests are answered, which is when a frame is complete."""

    background: ClassVar[bool] = True

    type: Literal["caught_up"] = "caught_up"

    def answer(self) -> Job:
        yield ()
