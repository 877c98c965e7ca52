"""The luma of a JPEG, which is all that a mask has. It is about half the work of its colours."""

from __future__ import annotations

import io
import struct

import numpy as np
from imagecodecs import jpeg8_decode

from maskgauge.files.formats.images import open_with_pillow
from maskgauge.files.formats.limits import check_size
from maskgauge.files.formats.raster import check_is_grey
from maskgauge.files.formats.stored import WHITE, Soft

_START_OF_IMAGE = b"\xff\xd8"
_END_OF_IMAGE = b"\xff\xd9"
_FRAME_MARKERS = (0xFFC0, 0xFFC1, 0xFFC2)  # baseline, extended and progressive


def _frame_header(data: bytes) -> tuple[int, ...] | None:
    """Bits a sample, height, width and channels (ITU-T T.81, B.2.2)."""
    place = len(_START_OF_IMAGE)
    while place + 10 <= len(data) and data[place] == 0xFF:
        marker, length, *frame = struct.unpack_from(">HHBHHB", data, place)
        if marker in _FRAME_MARKERS:
            return tuple(frame)
        place += 2 + length
    return None


def read_jpeg(data: bytes) -> Soft | None:
    """None for a file that is left to Pillow: libjpeg alone fills a truncated one with grey."""
    if not data.startswith(_START_OF_IMAGE) or not data.endswith(_END_OF_IMAGE):
        return None
    if (frame := _frame_header(data)) is None:
        return None
    bits, height, width, channels = frame
    check_size((height, width))
    if bits != 8 or channels not in (1, 3):
        return None
    if channels == 3:
        image = open_with_pillow(io.BytesIO(data))
        image.draft("RGB", (1, 1))  # The mean colour of each block of 8 x 8 pixels.
        check_is_grey(np.asarray(image), "JPEG")
    return Soft(jpeg8_decode(data, outcolorspace="GRAYSCALE"), white=WHITE)
