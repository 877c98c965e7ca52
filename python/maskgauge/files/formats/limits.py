"""The size limits of every format. Those on pixels are the core's, in file_limits.hpp."""

from collections.abc import Sequence

from maskgauge._core import check_file_shape
from maskgauge.errors import ReadError

# What a member of an archive may expand to, if it is one image or else, and all of them together.
MOST_PICTURE_BYTES = 1 << 28
MOST_MEMBER_BYTES = 1 << 31
MOST_ARCHIVE_BYTES = 1 << 38
MOST_ANNOTATION_BYTES = 1 << 31  # of a JSON file, or one of MOTS text
MOST_COLOURS = 1 << 16
# Of a video, whose decoder holds many frames at once.
MOST_FRAME_PIXELS = 1 << 27
MOST_FRAMES = 1 << 22


def check_size(shape: Sequence[int]) -> None:
    """Refuses an image or volume that claims to be too large. Call it before allocating."""
    try:
        check_file_shape([min(side, 1 << 62) for side in shape])
    except ValueError as error:
        raise ReadError(str(error)) from None


def check_colours(count: int) -> None:
    if count > MOST_COLOURS:
        raise ReadError(f"it has {count} colours, like a photograph; give masks")


def check_complete(size: int, due: int) -> None:
    if size < due:
        raise ReadError(f"it is truncated: it holds {size} of {due} bytes")
