"""The JSON layouts as types. Masks stay the text that they are, for the core to read."""

from __future__ import annotations

import json
import math
import re
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Raw, Struct

from maskgauge.errors import ReadError

Id: TypeAlias = int | str
Number: TypeAlias = Annotated[int, Meta(ge=0, lt=(1 << 31) - 2)]
CategoryId: TypeAlias = Annotated[int, Meta(gt=-(1 << 53), lt=1 << 53)]
Text: TypeAlias = bytes | memoryview
ABSENT = Raw()


class Image(Struct, gc=False):
    id: Id
    file_name: str | None = None
    height: Number | None = None
    width: Number | None = None
    video_id: Id | None = None
    frame_id: int | None = None


class Video(Struct, gc=False):
    id: Id
    name: Id | None = None
    file_names: list[str] | None = None
    height: Number | None = None
    width: Number | None = None


class Category(Struct, gc=False):
    id: CategoryId
    name: Id | None = None


class Entry(Struct, gc=False):
    """An instance in an image, or with `segmentations` a track in a video."""

    image_id: Id | None = None
    video_id: Id | None = None
    category_id: CategoryId | None = None
    segmentation: Raw = ABSENT
    segmentations: list[Raw] | None = None


class Result(Entry, gc=False):
    score: float = math.nan
    bbox: Raw = ABSENT


class Annotation(Entry, gc=False):
    id: Id | None = None
    score: float | None = None
    iscrowd: bool | float | None = None
    area: float | None = None
    areas: list[float | None] | None = None
    instance_id: Id | None = None
    track_id: Id | None = None
    segments_info: Raw = ABSENT


class Document(Struct):
    # COCO and YouTube-VIS
    images: list[Image] | None = None
    videos: list[Video] | None = None
    categories: list[Category] | None = None
    annotations: list[Annotation] | None = None
    # SA-V
    video_id: Id | None = None
    masklet: list[list[Raw]] | None = None
    masklet_id: list[Number] | None = None
    video_height: Number = 0
    video_width: Number = 0
    video_frame_count: int = 0
    # MMTracking, by frame and class
    track_bboxes: list[list[list[list[float]]]] | None = None
    track_masks: list[list[list[Raw]]] | None = None
    # One RLE
    counts: Raw = ABSENT


_DECODER: Any = msgspec.json.Decoder(Document | list[Result], strict=False)
_STRING_OR_CONSTANT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)')
_MASK_KEY = re.compile(rb'"(segmentation|masklet"|track_masks")')


def parse(text: Text) -> tuple[Document | list[Result] | None, Text]:
    """The document, or None if it is of another kind, and the text that its masks are views of."""
    if (encoding := json.detect_encoding(bytes(text[:4]))) != "utf-8":
        text = str(text, encoding).encode()
    try:
        try:
            return _DECODER.decode(text), text
        except msgspec.DecodeError as error:
            if not _stops_at_constant(error, text):
                raise
        text = _STRING_OR_CONSTANT.sub(lambda x: b'"%s"' % x[1] if x[1] else x[0], text)
        return _DECODER.decode(text), text
    except msgspec.ValidationError as error:
        if not _MASK_KEY.search(text):
            return None, text
        raise ReadError(str(error)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise ReadError(f"it is not valid JSON: {error}") from None


def _stops_at_constant(error: Exception, text: Text) -> bool:
    """Python's json writes NaN and Infinity, which JSON lacks. In quotes they read as numbers."""
    found = re.search(r"\(byte (\d+)\)", str(error))
    place = int(found[1]) if found else -1
    return place >= 0 and bytes(text[place : place + 8]).startswith((b"NaN", b"Infinity"))
