"""A link as a QR code, for a room to scan."""

from dataclasses import dataclass
from typing import Literal

from thalweg.protocol.request import Job, Request

# What 117 squares a side can hold. The format goes further, but a phone reads no more than this off a screen.
MOST_BYTES = 1273
# What 69 squares a side can hold. Finer codes need a large screen or a short distance.
EASY_BYTES = 425


@dataclass(frozen=True)
class QrCode:
    """`image` is a data URI, or None where the link is too long. A `dense` code is hard to scan from afar."""

    image: str | None
    dense: bool
    type: Literal["qr"] = "qr"


class QrRequest(Request):
    type: Literal["qr"] = "qr"
    address: str

    def answer(self) -> Job:
        import segno  # Slow to import, and a page that computes by itself waits for that.

        content = self.address.encode(errors="replace")
        dense = len(content) > EASY_BYTES
        if len(content) > MOST_BYTES:
            yield [QrCode(None, dense)]
            return
        # Any mask is valid, and trying all eight would hold up everybody else's drag.
        code = segno.make_qr(content, error="L", mask=2)
        yield [QrCode(code.svg_data_uri(light="#fff", omitsize=True), dense)]
