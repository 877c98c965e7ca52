"""The one way from a paired clip to labelled masks: decode, check, encode."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from maskgauge._core import PackedMask, Reference
from maskgauge.errors import InputError, PairingError, ReadError, Remedy
from maskgauge.files.decoding import Row, batch_size, decode_rows, opened, shape_of, size_text
from maskgauge.files.encoding.labeller import Labeller
from maskgauge.files.encoding.rules import PREDICTION, REFERENCE, VOID, Rules
from maskgauge.files.formats.geometry import difference
from maskgauge.files.formats.stored import WHITE, Soft, Stored
from maskgauge.files.paired import Feed, PairedClip
from maskgauge.files.region import read_region
from maskgauge.files.resizing import can_resize, fitted
from maskgauge.files.sample import Sample, hard_pair


class FramePair(NamedTuple):
    """A frame's two masks with their final labels. Void in the reference has the label VOID."""

    reference: PackedMask
    prediction: PackedMask
    valid: PackedMask | None
    follows: bool  # whether it comes directly after the frame before it in one sequence
    spacing: Sequence[float] | None  # as the files give it
    place: int  # in the clip that is read
    shared: Reference | None = None  # the reference, if several predictions share its work
    # For the soft families: both sides before their cut, each with its white, and any trimap.
    levels: tuple[Soft, Soft] | None = None
    trimap: Soft | None = None
    uncut: tuple[Any, float] | None = None  # the prediction's levels and their white, if kept


class Unread(NamedTuple):
    """A frame that could not be read or paired, and so is not scored."""

    number: int
    error: InputError


class Reader:
    """Reads a clip, or a stretch of one, under the encodings that its sample settled.

    Each file is decoded once, however many predictions or thresholds need it. A frame that
    contradicts an encoding raises EncodingError. A frame with a bad file is left out, and listed in
    `unread`.
    """

    def __init__(
        self, clip: PairedClip, sample: Sample, rules: Sequence[Rules], *, check: bool = True
    ) -> None:
        self.clip, self.sample, self.rules = clip, sample, rules
        self.labellers = [
            Labeller(*each, check=check) for each in zip(sample.findings, rules, strict=True)
        ]
        self.unread: list[Unread] = []
        self._last: int | None = None  # the number of the last frame that was read
        self._valid: PackedMask | None = None
        # Predictions under which the reference reads as it does under the one before.
        truths = [
            (x.encodings[REFERENCE], y.thresholds[REFERENCE])
            for x, y in zip(self.labellers, rules, strict=True)
        ]
        self._alike = [which > 0 and truths[which - 1] == x for which, x in enumerate(truths)]

    def batches(self, threads: int = 1) -> Iterator[list[list[FramePair]]]:
        """Some frames at a time, in order: a list for each prediction."""
        clip, shape = self.clip, self.sample.first[1] if self.sample.first else ()
        if clip.region is not None and shape:
            self._valid = read_region(clip.region, shape)
        # The cut at mid-grey is the only use of levels that takes them in either range.
        limited = all(x.thresholds == (None, None) and not x.resize for x in self.rules)
        start, size = 0, 1 if clip.volumes else batch_size(shape)
        with (
            opened(clip.feeds, threads, limited=limited) as feeds,
            opened([clip.trimaps] if clip.trimaps else [], threads) as trimaps,
        ):
            while start < len(clip.frames):
                places = range(start, min(start + size, len(clip.frames)))
                batch: list[list[FramePair]] = [[] for _ in self.rules]
                rows = zip_longest(places, self._rows(feeds, places), decode_rows(trimaps, places))
                for place, row, trimap in rows:
                    if errors := self._faults(place, row) or _trimap_faults(trimap):
                        self.unread += (Unread(clip.numbers[place], error) for error in errors)
                    else:
                        self._add_pairs(place, row, batch, trimap and trimap[0])
                yield batch
                start = places.stop
                if clip.cases is not None and not clip.volumes and batch[0]:  # Sizes vary.
                    size = batch_size(max((x.reference.shape for x in batch[0]), key=math.prod))

    def _rows(self, feeds: Sequence[Feed], places: range) -> list[Row]:
        numbers, sampled = self.clip.numbers, self.sample.rows
        known = {x: row for x in places if sampled and (row := sampled.pop(numbers[x], None))}
        fresh = decode_rows(feeds, [x for x in places if x not in known])
        for place, row in known.items():
            fresh.insert(place - places.start, row)
        return [fitted(row, self.rules) for row in fresh]

    def _faults(self, place: int, row: Row) -> list[InputError]:
        if self.sample.refused and (error := self.sample.refused.get(self.clip.numbers[place])):
            return [error]
        reference = row[0]
        if not isinstance(reference, (Stored, Soft)):
            return [*{id(x): x for x in row if isinstance(x, ReadError)}.values()]
        shape, first = shape_of(reference), self.sample.first
        if self.clip.cases is None and first is not None and shape != first[1]:
            raise PairingError(
                f"{first[0]} is {size_text(first[1])} but {self._name(place, 0)} is "
                f"{size_text(shape)}. A sequence has one size",
                Remedy("for unrelated images, use {}", stills=True),
            )
        faults: list[InputError] = []
        for column in range(1, len(row)):
            if (prediction := row[column]) is None or prediction is row[column - 1]:
                continue
            if isinstance(prediction, ReadError):
                faults.append(prediction)
            elif shape_of(prediction) != shape:
                faults.append(self._other_size(place, column, reference, prediction))
            elif (theirs := prediction.geometry) and (own := reference.geometry):
                texts = filter(None, [difference(own, theirs)])
                faults += (self._misfit(place, column, text) for text in texts)
        return faults

    def _name(self, place: int, column: int) -> str:
        source, items = self.clip.feeds[column]
        return source.describe(items[place])

    def _other_size(
        self, place: int, column: int, reference: Stored | Soft, prediction: Stored | Soft
    ) -> PairingError:
        sizes = f"size {size_text(shape_of(prediction))} against {size_text(shape_of(reference))}"
        if can_resize(reference, prediction):
            cause = f"{self._name(place, column)} does not fit {self._name(place, 0)}: {sizes}"
            return PairingError(cause, Remedy("to score it on that grid, use {}", resize=True))
        other = "extent in space" if reference.geometry and prediction.geometry else "aspect ratio"
        return self._misfit(place, column, f"{sizes}, and another {other}")

    def _misfit(self, place: int, column: int, difference: str) -> PairingError:
        return PairingError(
            f"{self._name(place, column)} does not fit {self._name(place, 0)}: {difference}. "
            "Resample the prediction onto the reference's grid"
        )

    def _add_pairs(self, place: int, row: Row, batch: list[list[FramePair]], trimap: Any) -> None:
        number = self.clip.numbers[place]
        follows = self._last == number - 1 and self.clip.cases is None
        self._last = number
        shared = None
        for which, labeller in enumerate(self.labellers):
            rules = self.rules[which]
            first, second = row[0], row[1 + which]
            if type(first) is not Stored or type(second) is not Stored or second.contents.names:
                first, second = hard_pair(row, which, rules, labeller.censuses, self.clip, place)
            column = 0
            try:
                truth = labeller.labelled(first, REFERENCE) if first else None
                column = 1 + which
                mask = labeller.labelled(second, PREDICTION) if second else None
            except InputError as error:
                raise error.within(self._name(place, column)) from None
            if truth is None or mask is None:
                either = truth or mask
                assert either is not None
                truth, mask = truth or either.relabeled({}), mask or either.relabeled({})
            if rules.void == "erased" and VOID in truth.values:
                truth, mask = _erased(truth, mask)
            if len(self.labellers) > 1 and not self._alike[which]:
                shared = Reference(truth)
            geometry = (first and first.geometry) or (second and second.geometry)
            spacing = geometry.spacing if geometry else None
            levels = _levels(row[0], row[1 + which], rules) if rules.soft else None
            pair = FramePair(
                truth, mask, self._valid, follows, spacing, place, shared, levels, trimap
            )
            if rules.keeps_levels:
                pair = pair._replace(uncut=labeller.uncut(row[1 + which]))
            batch[which].append(pair)


def _trimap_faults(row: Row | None) -> list[InputError]:
    return [each for each in row or () if isinstance(each, ReadError)]


def _levels(reference: Any, prediction: Any, rules: Rules) -> tuple[Soft, Soft]:
    """Both are Soft, or the prediction is None and so all black."""
    if prediction is None:
        prediction = Soft(np.zeros(reference.levels.shape, np.uint8), white=WHITE)
    return (
        reference._replace(white=rules.reference_white or reference.white or 1),
        prediction._replace(white=rules.white or prediction.white or 1),
    )


def _erased(reference: PackedMask, prediction: PackedMask) -> tuple[PackedMask, PackedMask]:
    objects = {label: label for label in reference.values if label != VOID}
    return reference.relabeled(objects), prediction.erased(reference, VOID)
