"""From a file of annotations to its clips, whatever its layout."""

from __future__ import annotations

import os
import re
import time
from functools import lru_cache

from maskgauge import _core
from maskgauge.errors import ReadError
from maskgauge.files.formats import limits
from maskgauge.files.formats.annotations import images, videos
from maskgauge.files.formats.annotations.entries import File
from maskgauge.files.formats.annotations.schema import Document, Result, parse
from maskgauge.files.formats.annotations.source import Annotated, BareRuns, Origin
from maskgauge.files.sources import Clip, Files, Members, named

BARE = "bare"  # the nature of a clip that is one RLE, and a frame of its folder
_LARGE = 1 << 22
_MOTS_LINE = re.compile(rb"(\xef\xbb\xbf)?\s*(\d+[ \t]+){5}[0-o]+\s*$", re.MULTILINE)


def looks_like_mots(files: Files, name: str) -> bool:
    """Whether a text file's first line is one of MOTS. Folders hold other text too."""
    with files.open(name) as file:
        return bool(_MOTS_LINE.match(file.read(1 << 12)))


def _layout_of(file: File, document: Document | list[Result] | None) -> list[Clip]:
    match document:
        case [Result(segmentations=list()), *_]:
            return videos.read_track_results(file, document)
        case [Result(image_id=int() | str()), *_] | []:
            return images.read_image_results(file, document)
        case [first, *_] if len(first.segmentation):
            return images.read_image_results(file, document)
        case Document(masklet=list()):
            return videos.read_sav(file, document)
        case Document(track_masks=list()):
            return videos.read_tracker_output(file, document)
        case Document(annotations=[first, *_]) if len(first.segments_info):
            return []  # COCO panoptic: the masks are PNG files.
        case Document(videos=[_, *_], images=[_, *_], annotations=list()):
            return videos.read_coco_video(file, document)
        case Document(videos=[_, *_], annotations=list()):
            return videos.read_tracks(file, document)
        case Document(images=list(), annotations=list()):
            return images.read_images(file, document)
        case Document() if len(document.counts):
            item = file.origin.path, bytes(file.text)
            return [Clip("", BareRuns(), [file.stem], [item], BARE)]
    return []


def _large(origin: Origin, size: int) -> memoryview:
    """NumPy asks for huge pages, which fill in a third of the time."""
    import numpy as np

    text = np.empty(size, np.uint8).data
    with origin.files.open(origin.name) as file:
        return text[: file.readinto(text)]


def _read(origin: Origin) -> list[Clip]:
    files, name = origin.files, origin.name
    try:
        # An archive has checked its own members.
        size = 0 if isinstance(files, Members) else os.path.getsize(origin.path)
        if size > limits.MOST_ANNOTATION_BYTES:
            raise ReadError(
                f"it has {size >> 20} MiB, past the limit of "
                f"{limits.MOST_ANNOTATION_BYTES >> 20} MiB; split it, and merge the reports"
            )
        if name.lower().endswith(".txt"):
            return videos.read_mots(File(origin, files.bytes_of(name)))
        document, text = parse(_large(origin, size) if size > _LARGE else files.bytes_of(name))
        return _layout_of(File(origin, text), document)
    except Exception as error:
        if str(error).startswith(origin.path):  # The core has named the file and the entry.
            raise ReadError(f"cannot read {error}") from None
        raise named(error, origin.path) from error


def read_clips(files: Files, name: str) -> list[Clip]:
    """The clips of a JSON or MOTS text file; none if it is JSON of another kind."""
    return _read(Origin(files, name, time.time_ns()))


class _SameReading:
    """Equal for the origins of one reading of one file, however often they were pickled."""

    def __init__(self, origin: Origin) -> None:
        self.origin, self._key = origin, (origin.path, origin.token)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameReading) and self._key == other._key


@lru_cache(maxsize=4)
def _tables(reading: _SameReading) -> list[_core.Annotations]:
    sources = (clip.source for clip in _read(reading.origin))
    return [source.table for source in sources if isinstance(source, Annotated)]


def table_at(origin: Origin) -> _core.Annotations:
    """For a worker, which keeps the last few files that it has read."""
    return _tables(_SameReading(origin))[origin.clip]
