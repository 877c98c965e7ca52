"""Masks in their order in time, each with its frame: what `filter` and `monitor` go through."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from maskgauge.errors import InputError, PairingError, Remedy
from maskgauge.files.decoding import size_text
from maskgauge.files.encoding.levels import check_tops
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.alignment import Alignment
from maskgauge.files.layout.companions import with_images
from maskgauge.files.layout.listing import list_clips
from maskgauge.files.sources import Clip

Result = TypeVar("Result")


class Recording(NamedTuple):
    masks: Clip
    images: Clip | None

    def through(
        self, update: Callable[[int, Any, Any], Result], masks: Iterator[Any]
    ) -> Iterator[Result]:
        """Calls `update` with each frame's index, mask and image. Errors name the files."""
        images: Iterator[Any] = repeat(None, len(self.masks.items))
        if self.images is not None:
            images = self.images.source.pictures(self.images.items)
        for index, (mask, image) in enumerate(zip(masks, images, strict=True)):
            name = self.masks.source.describe(self.masks.items[index])
            if self.images is not None and image.shape[:2] != mask.shape:
                raise PairingError(
                    f"{name} is {size_text(mask.shape)}, but its frame, "
                    f"{self.images.source.describe(self.images.items[index])}, is "
                    f"{size_text(image.shape[:2])}",
                    Remedy("give frames of the masks' size"),
                )
            try:
                result = update(index, mask, image)
            except ValueError as error:
                raise InputError(f"{name}: {error}") from error
            yield result

    def probabilities(self, white: float | None) -> Iterator[NDArray[Any]]:
        """The masks as floats from 0 to 1. `white` is by default that of their type."""
        if white is None:
            self._check_scale()
        for levels in self._levels():
            scale = _white_of(levels) if white is None else white
            yield levels if scale is None else levels / np.float32(scale)

    def _check_scale(self) -> None:
        """Levels that never come near their type's white would all read as background."""
        tops: dict[float, float] = {}
        for levels in self._levels():
            white = _white_of(levels)
            if white is None or (top := int(levels.max(initial=0))) >= white / 2:
                return
            tops[white] = max(top, tops.get(white, 0))
        check_tops(tops, 0.5)

    def _levels(self) -> Iterator[NDArray[Any]]:
        clip = self.masks
        for item, levels in zip(clip.items, clip.source.pictures(clip.items), strict=True):
            if levels.ndim == 3 and (levels == levels[..., :1]).all():
                levels = levels[..., 0]
            if levels.ndim == 3:
                raise InputError(
                    f"{clip.source.describe(item)} has the shape {levels.shape}",
                    Remedy("give probabilities in one channel"),
                    Remedy("add {} if it is a video", stack="frames"),
                )
            yield levels


def _white_of(levels: NDArray[Any]) -> int | None:
    is_whole = levels.dtype.kind == "u" and levels.itemsize <= 2
    return int(np.iinfo(levels.dtype).max) if is_whole else None


def list_recordings(
    masks: str, images: str | None, stack: Stack, alignment: Alignment
) -> tuple[list[Recording], bool]:
    """Each sequence, and whether `masks` is a folder of sequences."""
    listing = list_clips(masks, stack)
    if separate := [clip.nature for clip in listing.clips if clip.nature != "video"]:
        raise InputError(f"{masks} holds {separate[0]}", Remedy("give the frames of a video"))
    recordings = [Recording(clip, None) for clip in listing.clips]
    if images is not None:
        pairs = with_images(masks, images, stack=stack, alignment=alignment)
        recordings = [Recording(*each) for each in pairs]
    return recordings, listing.form == "tree"
