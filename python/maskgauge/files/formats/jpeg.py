"""The luma of a JPEG, which is all that a mask has. It is about half the work of its colours."""

from __future__ import annotations

import io

import numpy as np
from imagecodecs import jpeg8_decode

from maskgauge.files.formats.images import open_with_pillow
from maskgauge.files.formats.raster import check_is_grey
from maskgauge.files.formats.stored import WHITE, Soft

_START_OF_IMAGE = b"\xff\xd8"
_END_OF_IMAGE = b"\xff\xd9"


def read_jpeg(data: bytes) -> Soft | None:
    """None for a file that is left to Pillow: libjpeg alone fills a truncated one with grey."""
    if not data.startswith(_START_OF_IMAGE) or not data.endswith(_END_OF_IMAGE):
        return None
    image = open_with_pillow(io.BytesIO(data))
    if image.mode not in ("L", "RGB"):
        return None
    if image.mode == "RGB":
        image.draft("RGB", (1, 1))  # The mean colour of each block of 8 x 8 pixels.
        check_is_grey(np.asarray(image), "JPEG")
    return Soft(jpeg8_decode(data, outcolorspace="GRAYSCALE"), white=WHITE)
