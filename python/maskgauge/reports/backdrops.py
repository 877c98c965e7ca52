"""The images that masks are drawn over: finding them, and fitting them into a page."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.display import counted, printable
from maskgauge.errors import InputError, OptionError, PairingError, Remedy
from maskgauge.files.layout.alignment import Alignment
from maskgauge.files.layout.listing import IMAGES, list_clips
from maskgauge.files.layout.matching import PICTURED, match_clips, match_frames
from maskgauge.files.output import StrPath
from maskgauge.files.resizing import have_same_proportions
from maskgauge.files.sources import Clip, Files
from maskgauge.protocols import PROTOCOLS
from maskgauge.reports.reels import Footage, Reel, size_of

if TYPE_CHECKING:
    from collections.abc import Mapping

    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report

LONGEST_PICTURE_SIDE = 1280


def _matched(masks: Clip, images: Clip, direct: bool, alignment: Alignment) -> list[Any]:
    """Images that are not numbered as the reference is may be numbered as the prediction is."""
    try:
        return match_frames(masks, images, PICTURED, direct)
    except PairingError as error:
        if alignment.given:
            return match_frames(masks, images, PICTURED, direct, alignment)
        # Any other offset would move the prediction too.
        harmless = [x for x in error.remedies if x.keywords in ({}, {"offset": 0})]
        raise PairingError(
            f"the images do not pair with the masks: {error.cause}",
            Remedy("give an image for each mask, numbered alike"),
            *harmless,
        ) from None


class Images:
    """The frames that the masks at `reference` belong to. Some may be absent."""

    def __init__(self, reference: StrPath, images: StrPath, settings: Mapping[str, Any]) -> None:
        stack = settings["stack"]
        protocol = PROTOCOLS[settings.get("protocol")]
        masks = (
            protocol.listing(reference, stack, None)
            if protocol.listing
            else list_clips(reference, stack, protocol.layout)
        )
        offered = list_clips(images, stack, IMAGES)
        alignment = Alignment(settings.get("offset"), settings.get("step"))
        direct = masks.form == offered.form == "file"
        self._clips: dict[str, tuple[Clip, dict[str, Any]]] = {}
        for clip, found in zip(masks.clips, match_clips(masks, offered), strict=True):
            if found is not None:
                items = _matched(clip, found, direct, alignment)
                self._clips[clip.name] = found, dict(zip(clip.frames, items, strict=True))
        if not any(x is not None for _, items in self._clips.values() for x in items.values()):
            raise PairingError(
                f"{images} has no image for any mask in {reference}",
                Remedy("name the images' folders and files as the masks' are named"),
            )
        self._only = masks.clips[0].name if len(masks.clips) == 1 else None
        self._volume: tuple[str, NDArray[Any] | None] = ("", None)  # the last one that was read

    def _clip_of(self, sequence: str) -> tuple[Clip, dict[str, Any]] | None:
        # A still is a sequence of its own, whose name starts with its folder's.
        name = next((x for x in (sequence, sequence.rpartition("/")[0]) if x in self._clips), None)
        return self._clips.get(name or self._only or "")

    def _voxels(self, case: str) -> NDArray[np.uint8] | None:
        clip, items = self._clip_of(case) or (None, {})
        item = items.get(case.rpartition("/")[2])
        if clip is None or item is None or not isinstance(clip.source, Files):
            return None
        return as_bytes(clip.source.voxels(item))

    def pictures(self, sequence: str, frames: Sequence[str]) -> Iterator[NDArray[Any] | None]:
        """The image of each frame in turn, or None."""
        if (known := self._clip_of(sequence)) is None:
            return iter([None] * len(frames))
        items = [known[1].get(frame) for frame in frames]
        read = known[0].source.pictures([item for item in items if item is not None])
        return (None if item is None else next(read) for item in items)

    def backdrops(
        self, sequence: str, names: Sequence[str], is_volume: bool
    ) -> Iterator[NDArray[Any] | None]:
        """As `pictures`, but the names of a volume are the indices of its slices."""
        if not is_volume:
            return self.pictures(sequence, names)
        if self._volume[0] != sequence:
            self._volume = sequence, self._voxels(sequence)
        if (volume := self._volume[1]) is not None and max(map(int, names)) >= len(volume):
            raise InputError(f"the image has only {counted(len(volume), 'slice')}")
        return (None if volume is None else volume[int(name)] for name in names)

    def get(self, sequence: str, frame: str) -> NDArray[Any] | None:
        return next(self.pictures(sequence, [frame]))


def images_for(report: Report, images: StrPath | None) -> Images | None:
    if images is not None and not report.reference:
        raise OptionError("images need masks in files", Remedy("for arrays, use plot.errors"))
    return None if images is None else Images(report.reference, images, report.settings)


def jpeg(pixels: NDArray[Any], quality: int = 70) -> str:
    from PIL import Image

    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((LONGEST_PICTURE_SIDE, LONGEST_PICTURE_SIDE), Image.Resampling.BOX)
    image.save(file, "JPEG", quality=quality)
    return b64encode(file.getvalue()).decode()


def as_bytes(picture: NDArray[Any]) -> NDArray[np.uint8]:
    """A picture of any type in 8 bits. Other types than that are stretched over their own range."""
    if picture.dtype == np.uint8:
        return picture
    sample = np.nan_to_num(picture.ravel()[:: 1 + picture.size // 100_003].astype(float))
    dark, bright = np.percentile(sample, [0.5, 99.5]).tolist()
    levels = np.empty(picture.shape, np.uint8)
    for block in np.array_split(np.arange(len(picture)), 1 + picture.size // (1 << 22)):
        stretched = (picture[block].astype(np.float32) - dark) * (255 / (bright - dark or 1))
        levels[block] = np.clip(np.nan_to_num(stretched), 0, 255)
    return levels


def check_fits(picture: NDArray[Any], shape: Sequence[int]) -> None:
    """A picture may have another size than its masks, as long as it has their proportions."""
    (height, width), (rows, columns) = picture.shape[:2], shape[-2:]
    if not have_same_proportions((height, width), (rows, columns)):
        raise InputError(f"the image is {width} x {height}, but the masks are {columns} x {rows}")


def add_pictures(reel: Reel, footage: Footage, room: int) -> tuple[int, bool]:
    """Adds those around the frame to open at that fit. Gives their size, and whether all did."""
    frames, start = reel.frames, reel.data["start"]
    width, height = reel.data["size"]
    is_volume = reel.data["step"] == "slice"

    def encoded(names: Sequence[str]) -> Generator[str | None, None, None]:
        assert footage.pictures is not None
        for picture in footage.pictures(names, is_volume):
            if picture is not None:
                check_fits(picture, (height, width))
            yield None if picture is None else jpeg(as_bytes(picture))

    pictures: list[str | None] = [None] * len(frames)
    used = empty = size_of(pictures)
    complete = True
    try:
        [sample] = encoded(frames[start : start + 1])
        fitting = (room - used) // len(sample or " ")
        first = max(0, min(start - fitting // 2, len(frames) - fitting))
        with closing(encoded(frames[first:])) as each:
            for place, picture in enumerate(each, first):
                if used + len(picture or "") > room:
                    complete = False
                    break
                pictures[place], used = picture, used + len(picture or "")
        if first or not complete:
            shown = counted(sum(map(bool, pictures)), "slice" if is_volume else "frame")
            reel.data["remarks"].append(f"To keep to its size, the page has the images of {shown}.")
        elif not all(pictures):
            reel.data["remarks"].append(
                f"{counted(pictures.count(None), 'frame')} without an image."
            )
        complete &= not first
    except (ValueError, OSError) as error:
        reel.data["remarks"].append(printable(f"Drawn without images: {error}")[:200])
    if used == empty:
        return 0, complete
    reel.data["pictures"] = pictures
    return used, complete
