"""The method of the protocol `mots`, for annotations and for label images."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from maskgauge import _core
from maskgauge.errors import InputError, ReadError
from maskgauge.evaluation.matched_pairs import (
    MatchedFamilies,
    annotated_sides,
    category_names,
    matches_of,
    pairs_share,
)
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.share import Share
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.layout.pairing import frame_numbers
from maskgauge.files.paired import PairedClip
from maskgauge.files.sources import Source
from maskgauge.protocols.mots import EVENTS, KINDS, SUMS
from maskgauge.scoring.aggregation import Pool, ScoreKind

# MOTS's label images hold 1000 * class + instance.
_IN_A_CLASS = 1000
_IGNORED = 10 * _IN_A_CLASS
_CLASSES = range(_IN_A_CLASS, 3 * _IN_A_CLASS)

_ONLY_CLASS = 0  # of label images that have no classes
_CLASS_NAMES = {_ONLY_CLASS: "objects", 1: "car", 2: "pedestrian"}

_FIGURES = {
    name: ScoreKind(higher, "pixels" if is_count else "none")
    for name, higher, is_count in _core.TRACK_FIGURES
}
_STRETCH = "kind", "category", "place", "end", "reference", "prediction", "previous"


class _Overlaps(NamedTuple):
    """An OverlapTable as plain data."""

    reference: list[tuple[int, int, int]]  # label, area and the pixels on void
    prediction: list[tuple[int, int, int]]
    cells: list[tuple[int, int, int]]  # the two labels, and their common pixels


def _classes(source: Source, labels: Iterable[int], is_reference: bool) -> dict[int, int] | None:
    """Each label's class, if the side has classes."""
    if isinstance(source, Annotated):
        if not source.is_text:
            return None
        pairs = source.table.track_categories()
        if len(dict(pairs)) < len(pairs):
            raise ReadError(
                f"a track of {source.origin.path} has two classes, which label images cannot "
                "show; give both sides as text"
            )
        return {source.labels[track]: category for track, category in pairs}
    known = _CLASSES if is_reference else range(_IN_A_CLASS, 1 << 16)
    if all(label in known or label == _IGNORED for label in labels):
        return {label: label // _IN_A_CLASS for label in labels}
    return None


def _tracked(
    frame: _Overlaps, classes: Sequence[Mapping[int, int]], ignored: int | None
) -> tuple[list[Any], list[Any], list[Any]]:
    """The frame as the core takes it. The label `ignored` becomes void."""
    on_ignored = {label: pixels for truth, label, pixels in frame.cells if truth == ignored}
    truths = [
        (x, classes[0].get(x, _ONLY_CLASS), y, z) for x, y, z in frame.reference if x != ignored
    ]
    found = [
        (
            x,
            classes[1].get(x, _ONLY_CLASS),
            area - on_ignored.get(x, 0),
            on_void + on_ignored.get(x, 0),
        )
        for x, area, on_void in frame.prediction
        if x != ignored
    ]
    rows, columns = ({each[0]: place for place, each in enumerate(x)} for x in (truths, found))
    cells = [(rows[x], columns[y], z) for x, y, z in frame.cells if ignored not in (x, y)]
    return truths, found, cells


def _frame_numbers(clip: PairedClip) -> Sequence[int]:
    source, items = clip.reference
    if isinstance(source, Annotated) and source.is_text:
        return [item.number for item in items]
    return frame_numbers(clip.frames) or range(len(clip.frames))


class Tracks(Method):
    def reads(self, clip: PairedClip) -> bool:
        sides = annotated_sides(clip)
        return sides is not None and all(side.is_video for side in sides)

    def names(self, clip: PairedClip) -> dict[int, str]:
        source = clip.reference.source
        is_json = isinstance(source, Annotated) and not source.is_text
        return category_names(clip) if is_json else dict(_CLASS_NAMES)

    def measure_clip(self, clip: PairedClip, threads: int) -> Share:
        sides = annotated_sides(clip)
        assert sides
        paired = sides[0].paired_with(clip.reference.items, sides[1], clip.predictions[0].items)
        try:
            scored = _core.score_tracks(paired, threads)
        except ValueError as error:
            raise ReadError(f"cannot score {error}") from None
        labels = sides[0].labels
        return self._share(clip, *scored, labels, lambda x: x.measure_annotations(clip, threads))

    def measure(self, batch: Batch) -> list[_Overlaps]:
        frames = []
        for index, frame in enumerate(batch.frames):
            table = _core.OverlapTable(frame.reference, frame.prediction, [VOID], frame.valid)
            if table.reference_overlaps or table.prediction_overlaps:
                side = "reference" if table.reference_overlaps else "prediction"
                raise InputError(
                    f"cannot score {batch.describe(index)}: masks of the {side} overlap; MOTS "
                    "gives each pixel to one track"
                )
            frames.append(_Overlaps(table.reference, table.prediction, table.cells))
        return frames

    def conclude(self, measured: Measured) -> Share:
        clip = measured.clip
        frames = [frame for piece in measured.pieces for frame in piece]
        truths, found = ({each[0] for frame in frames for each in frame[x]} for x in (0, 1))
        first = _classes(clip.reference.source, truths, True) if truths else None
        second = _classes(clip.predictions[0].source, found, False)
        if not truths and found and found <= {*_CLASSES}:
            first = {}
        ignored = _IGNORED if first is not None else None
        classes = ({}, {}) if first is None or second is None else (first, second)
        scored = _core.score_tracks([_tracked(frame, classes, ignored) for frame in frames])

        def again(families: MatchedFamilies) -> Iterable[Any]:
            pieces = measured.again(families, {label: label for label in found}).pieces
            return (each for piece in pieces for each in piece)

        return self._share(clip, *scored, None, again)

    def _share(
        self,
        clip: PairedClip,
        sums: Mapping[int, Sequence[float]],
        stretches: Sequence[Sequence[int]],
        labels: Mapping[int, int] | None,
        measure: Callable[[MatchedFamilies], Iterable[Any]],
    ) -> Share:
        table = np.array(stretches, np.int64).reshape(-1, len(_STRETCH))
        rows = dict(zip(_STRETCH, table.T, strict=True))
        rows["frames"] = rows["end"] - rows["place"] + 1
        ids = rows["reference"]
        if labels is not None:
            rows["reference"] = np.array([labels.get(x, 0) for x in ids.tolist()], np.int64)
        pairs = _pairs(rows, ids)
        measurements = None
        if self.settings.metrics:
            measurements = measure(MatchedFamilies(self.settings, matches_of(clip, pairs)))
        share = pairs_share(clip, self.settings, pairs, measurements)
        share.kinds = _FIGURES | share.kinds
        numbers = np.asarray(_frame_numbers(clip))
        rows |= {"first": numbers[rows["place"]], "last": numbers[rows.pop("end")]}
        wrong = rows["kind"] != KINDS.index("match")
        events = {name: column[wrong] for name, column in rows.items()}
        share.pools[EVENTS] = Pool({"sequence": np.zeros_like(events["kind"]), **events}, None)
        totals = {
            "sequence": np.zeros(len(sums), np.int64),
            "category": np.array(list(sums), np.int64),
            "sums": np.array(list(sums.values()), float).reshape(-1, _core.TRACK_SUMS),
        }
        share.pools[SUMS] = Pool(totals, ("category",))
        return share


def _pairs(stretches: Mapping[str, Any], ids: Any) -> dict[str, Any]:
    """A row for each frame of each match."""
    lengths = stretches["frames"] * (stretches["kind"] <= KINDS.index("id_switch"))
    own = stretches["reference"]
    which = np.repeat(np.arange(len(lengths)), lengths)
    place = (stretches["place"] - np.cumsum(lengths) + lengths)[which] + np.arange(len(which))
    order = np.lexsort((own[which], place))
    which = which[order]
    columns = {"reference": ids, "label": own, "prediction": stretches["prediction"]}
    return {"place": place[order]} | {name: column[which] for name, column in columns.items()}
