"""Folders of images and of masks as arrays, and arrays as mask files."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maskgauge._core import PackedMask
from maskgauge.files.encoding.colours import Value, values_of
from maskgauge.files.encoding.relabel import relabeled, renaming_of
from maskgauge.files.encoding.soft import hardened
from maskgauge.files.encoding.values import Meaning, Rules, final_readings
from maskgauge.files.formats.stored import Stack, Stored
from maskgauge.files.layout.listing import IMAGES, PREDICTIONS, list_clips
from maskgauge.files.layout.matching import match_clips, match_frames
from maskgauge.files.layout.pairing import frame_numbers, some
from maskgauge.files.output import StrPath, atomic_write
from maskgauge.files.sources import Clip, named


def _stored(clip: Clip, item: Any, rules: Rules) -> Stored:
    read = clip.source.read(item)
    try:
        return hardened(read, rules, is_reference=False)
    except ValueError as error:
        raise named(error, clip.source.describe(item)) from error


def read_labels(
    clip: Clip, *, threshold: float | None = None, binary: bool = False
) -> tuple[Meaning, Iterator[PackedMask]]:
    """The label of each value in a clip's files, and then each frame with those labels."""
    rules = Rules(binary=binary, threshold=threshold)
    contents = {_stored(clip, item, rules).contents for item in clip.items}
    values = {value for each in contents for value in values_of(each)}
    meaning = final_readings({clip.name: ((), values)}, rules)[clip.name].prediction
    frames = (_stored(clip, item, rules) for item in clip.items)
    return meaning, (relabeled(each.mask, renaming_of(each.contents, meaning)) for each in frames)


def read_masks(
    clip: Clip, *, threshold: float | None = None, binary: bool = False
) -> Iterator[NDArray[np.bool_]]:
    """Each frame of a clip from `list_clips` as a binary mask.

    Soft values need `threshold`, and several labels `binary`. What the values mean is decided for
    the whole clip, so the files are read twice.
    """
    meaning, masks = read_labels(clip, threshold=threshold, binary=binary)
    if len(labels := set(meaning.values()) - {0}) > 1:
        raise ValueError(
            f"{clip.name} has the values {some(sorted(labels))}, but one object is needed; use "
            "--binary to merge them, or --threshold 0.5 if they are soft"
        )
    for mask in masks:
        yield mask.unpack() != 0


def read_image(clip: Clip, item: Any) -> NDArray[Any]:
    """One of `clip.items` as a picture: (H, W) if grey, else (H, W, 3). 16 bits are kept."""
    return clip.source.picture(item)


def frames_missing(clip: Clip) -> list[int]:
    """How many frames the numbering skips before each one.

    The shortest step counts as one frame, so 0, 5, 10, 20 lacks one.
    """
    numbers = clip.frame_ids or frame_numbers(clip.frames) or ()
    steps = [second - first for first, second in pairwise(numbers)]
    if (shortest := min(steps, default=0)) <= 0:
        return [0] * len(clip.frames)
    return [0, *(round(step / shortest) - 1 for step in steps)]


def with_images(
    masks: StrPath, images: StrPath, *, are_masks: bool = False, stack: Stack = None
) -> list[tuple[Clip, Clip]]:
    """Each clip of masks, with a clip that has the image of each of its frames, in the same order.

    Raises ValueError, listing them all, if images are missing. With `are_masks`, the images are
    a second set of masks.
    """
    wanted, offered = (
        list_clips(masks, stack),
        list_clips(images, stack, layout=PREDICTIONS if are_masks else IMAGES),
    )
    pairs, problems = [], []
    for clip, found in zip(wanted.clips, match_clips(wanted, offered), strict=True):
        direct = wanted.form == offered.form == "file"
        items = match_frames(clip, found, direct) if found else [None] * len(clip.frames)
        if missing := [x for x, item in zip(clip.frames, items, strict=True) if item is None]:
            problems.append(f"  {clip.name}: {some(missing)}")
        elif found:
            pairs.append((clip, found._replace(frames=clip.frames, items=items)))
    if problems:
        kind = "mask" if are_masks else "image"
        raise ValueError("\n".join([f"{images} has no {kind} for:", *problems]))
    return pairs


def write_mask(path: StrPath, mask: ArrayLike) -> None:
    """Writes a binary mask as a grey PNG of 0 and 255, atomically."""
    from PIL import Image

    image = Image.fromarray(np.asarray(mask, dtype=bool)).convert("L")
    with atomic_write(path, binary=True) as file:
        image.save(file, "PNG")


def write_labels(path: StrPath, labels: NDArray[Any], meaning: Meaning) -> None:
    """Writes a PNG, atomically, in the palette, colours or levels that `read_labels` found."""
    from PIL import Image

    # Of several values for one label, the lowest: background is then 0 rather than void.
    values = {label: value for value, label in sorted(meaning.items(), key=lambda x: -x[0].number)}
    values.setdefault(0, Value(next(iter(meaning)).kind if meaning else "grey", 0, 0))
    order = sorted(values)
    places = np.searchsorted(order, labels)
    numbers = np.array([values[label].number for label in order])
    colours = np.array([values[label].colour or 0 for label in order], "<u4")
    rgb = colours.view(np.uint8).reshape(-1, 4)[:, :3]
    kinds = {value.kind for value in values.values()}
    if kinds == {"palette"} and len(set(numbers)) == len(numbers):
        palette = np.zeros((256, 3), np.uint8)
        palette[numbers] = rgb
        image = Image.fromarray(numbers.astype(np.uint8)[places])
        image.putpalette(palette.tobytes())
    elif kinds & {"palette", "rgb"}:
        image = Image.fromarray(rgb[places])
    elif numbers.min() >= 0 and numbers.max() <= 0xFFFF:
        image = Image.fromarray(numbers.astype(np.min_scalar_type(numbers.max()))[places])
    else:
        raise ValueError(f"cannot write {path}: a PNG holds labels from 0 to 65535; renumber them")
    with atomic_write(path, binary=True) as file:
        image.save(file, "PNG")
