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
from maskgauge.files.encoding.encoding import is_white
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

    def objects(self) -> Iterator[PackedMask]:
        """As `labels`, but the white of black and white masks is the label 1, as in a report."""
        found = set(self._encoding.form.values(self._census)) - {0}
        is_plain = len(found) == 1 and is_white(self._encoding.form, min(found))
        for mask in self.labels():
            is_white_alone = is_plain and set(mask.values) == found
            yield mask.relabeled(dict.fromkeys(found, 1)) if is_white_alone else mask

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

    def pixels(self, labels: NDArray[Any]) -> NDArray[Any]:
        """The colours, levels or palette indices that stand for the labels in the files."""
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
            return np.ascontiguousarray(colours[..., :3])
        if encoding.form.name == "index":
            return values.astype(np.uint8)
        if values.min() < 0 or (top := max(values.max(), *census.tops.values(), 0)) > 0xFFFF:
            raise InputError(
                f"cannot write {self.name}: an image holds labels from 0 to 65535",
                Remedy("renumber them"),
            )
        return values.astype(np.uint8 if top <= WHITE else np.uint16)

    def write(self, path: StrPath, labels: NDArray[Any]) -> None:
        """Writes a PNG, atomically, in the palette, colours or levels that were read."""
        from PIL import Image

        image = Image.fromarray(self.pixels(labels))
        if self._encoding.form.name == "index":
            image.putpalette(self._census.palette)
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
