"""The images, or the other masks, that go with a set of masks."""

from __future__ import annotations

from typing import Any

from maskgauge.errors import PairingError, Remedy
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.alignment import Alignment
from maskgauge.files.layout.listing import IMAGES, PREDICTIONS, list_clips
from maskgauge.files.layout.matching import BY_NAME, PICTURED, SCORED, match_clips, match_frames
from maskgauge.files.layout.pairing import some
from maskgauge.files.output import StrPath
from maskgauge.files.sources import Clip


def with_images(
    masks: StrPath,
    images: StrPath,
    *,
    are_masks: bool = False,
    stack: Stack = None,
    alignment: Alignment = BY_NAME,
) -> list[tuple[Clip, Clip]]:
    """Each clip of masks, with a clip that has the image of each of its frames, in the same order.

    Raises PairingError, listing them all, if images are missing. With `are_masks`, the images are
    a second set of masks.
    """
    wanted, offered = (
        list_clips(masks, stack),
        list_clips(images, stack, layout=PREDICTIONS if are_masks else IMAGES),
    )
    sides = SCORED if are_masks else PICTURED
    direct = wanted.form == offered.form == "file"
    pairs, problems = [], []
    for clip, found in zip(wanted.clips, match_clips(wanted, offered), strict=True):
        items: list[Any] = [None] * len(clip.frames)
        try:
            items = match_frames(clip, found, sides, direct, alignment) if found else items
        except PairingError as error:
            if not all(remedy.keywords for remedy in error.remedies):
                raise
            # Not every command has the options that the other remedies name.
            alike = Remedy("give both the same frames, numbered alike")
            raise PairingError(error.cause, *error.remedies, alike) from None
        if missing := [x for x, item in zip(clip.frames, items, strict=True) if item is None]:
            problems.append(f"  {clip.name}: {some(missing)}")
        elif found:
            pairs.append((clip, found._replace(frames=clip.frames, items=items)))
    if problems:
        kind = "mask" if are_masks else "image"
        raise PairingError("\n".join([f"{images} has no {kind} for:", *problems]))
    return pairs
