"""CDnet's ROI.bmp: the pixels of a video that are scored."""

from __future__ import annotations

from collections.abc import Sequence

from maskgauge._core import PackedMask
from maskgauge.errors import PairingError, ReadError
from maskgauge.files.decoding import size_text
from maskgauge.files.encoding.census import entries_of, numbers_of
from maskgauge.files.formats.stored import Soft, packed
from maskgauge.files.sources import Files

REGION = "ROI.bmp"


def read_region(folder: Files, shape: Sequence[int]) -> PackedMask | None:
    """The pixels that are not black, as the benchmark's kit takes them; None if that is all."""
    read, where = folder.read(REGION), folder.describe(REGION)
    if isinstance(read, Soft):  # A JPEG under this name.
        read = packed(read.levels > read.white / 2)
    mask, contents = read.mask, read.contents
    if mask.shape != tuple(shape):
        raise PairingError(
            f"{where} is {size_text(mask.shape)}, but the frames are {size_text(shape)}; resize it"
        )
    numbers = numbers_of(contents)
    scored = [number for number in numbers if number]
    if contents.kind == "palette":
        scored = [x for x in numbers if entries_of(contents.palette, (x,))[0].colour]
    if not scored:
        raise ReadError(f"{where} is all black, so no pixel would be scored; draw the region in it")
    return None if len(scored) == len(numbers) else mask.relabeled(dict.fromkeys(scored, 1))
