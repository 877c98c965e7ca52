"""Masks that have no reference beside them, as `filter` and `contrast` read and write them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maskgauge._core import PackedMask
from maskgauge.errors import EncodingError, InputError, Remedy
from maskgauge.files.encoding.doubts import check_run
from maskgauge.files.encoding.rules import PREDICTION, Background, Rules, listed
from maskgauge.files.formats.stored import WHITE
from maskgauge.files.layout.pairing import frame_numbers
from maskgauge.files.output import StrPath, atomic_write
from maskgauge.files.paired import Feed, PairedClip, time_steps
from maskgauge.files.reader import Reader
from maskgauge.files.sample import take_sample
from maskgauge.files.sources import Clip


class Masks:
    """A clip from `list_clips`, read as a prediction is. Its encoding is settled at once."""

    def __init__(
        self,
        clip: Clip,
        *,
        threshold: float | None = None,
        binary: bool = False,
        white: float | None = None,
        background: Background | None = None,
    ) -> None:
        self.name, count = clip.name, len(clip.frames)
        backgrounds = None if background is None else (0, background)
        self._rules = Rules(
            binary=binary,
            thresholds=(None, threshold),
            white=white,
            backgrounds=backgrounds,
            own_numbers=True,
        )
        nothing, own = Feed(clip.source, [None] * count), Feed(clip.source, clip.items)
        paired = PairedClip(clip.name, clip.frames, range(count), clip.frames, nothing, [own])
        paired = paired._replace(volumes=clip.nature == "volumes")
        sample = take_sample(paired, [self._rules])
        check_run({self.name: sample.findings[0]}, self._rules)
        self._reader = Reader(paired, sample, [self._rules])
        [labeller] = self._reader.labellers
        self._encoding = labeller.encodings[PREDICTION]
        # Threads write frames while later ones are read, so they get a census that holds still.
        self._census = labeller.censuses[PREDICTION].copy()
        self._has_zero = 0 in self._encoding.form.values(self._census)

    def labels(self) -> Iterator[PackedMask]:
        """Each frame with its labels. Raises InputError for one that is damaged or does not fit."""
        for [batch] in self._reader.batches():
            if self._reader.unread:
                raise self._reader.unread[0].error
            yield from (pair.prediction for pair in batch)

    def binary(self) -> Iterator[NDArray[np.bool_]]:
        """Each frame as one object. Several labels are refused."""
        seen: set[int] = set()
        for mask in self.labels():
            seen.update(mask.values)
            if len(seen) > 1:
                raise EncodingError(
                    f"{self.name} has the values {listed(seen)}, but one object is needed",
                    Remedy("use {} to merge them", binary=True),
                    Remedy("{} if they are soft", threshold=0.5),
                )
            yield mask.relabeled(dict.fromkeys(seen, 1)).unpack(np.uint8).view(bool)

    def write(self, path: StrPath, labels: NDArray[Any]) -> None:
        """Writes a PNG, atomically, in the palette, colours or levels that were read."""
        from PIL import Image

        encoding, census = self._encoding, self._census
        values = labels
        # Of several values for one label, the lowest: background is then 0 rather than void.
        stored = {y: x for x, y in sorted(encoding.renamed.items(), reverse=True)}
        if 0 not in encoding.renamed and self._has_zero:
            stored.pop(0, None)
        for label, value in stored.items():
            values = np.where(labels == label, np.int64(value), values)
        if encoding.form.name == "colour":
            colours = values.astype("<u4")[..., None].view(np.uint8)
            image = Image.fromarray(np.ascontiguousarray(colours[..., :3]))
        elif encoding.form.name == "index":
            image = Image.fromarray(values.astype(np.uint8))
            image.putpalette(census.palette)
        elif values.min() >= 0 and (top := max(values.max(), *census.tops.values(), 0)) <= 0xFFFF:
            image = Image.fromarray(values.astype(np.uint8 if top <= WHITE else np.uint16))
        else:
            raise InputError(
                f"cannot write {path}: a PNG holds labels from 0 to 65535; renumber them"
            )
        with atomic_write(path, binary=True) as file:
            image.save(file, "PNG")


def frames_missing(clip: Clip) -> list[int]:
    """How many frames the numbering skips before each one."""
    steps = time_steps(clip.frame_ids or frame_numbers(clip.frames), len(clip.frames))
    return [0, *(later - earlier - 1 for earlier, later in pairwise(steps))]


def write_mask(path: StrPath, mask: ArrayLike) -> None:
    """Writes a binary mask as a grey PNG of 0 and 255, atomically."""
    from PIL import Image

    image = Image.fromarray(np.asarray(mask, dtype=bool)).convert("L")
    with atomic_write(path, binary=True) as file:
        image.save(file, "PNG")
