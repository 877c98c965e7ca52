"""The rows of a protocol that matches instances: its pairs, and the families' scores of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge.evaluation.families import Families
from maskgauge.evaluation.method import Batch
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.evaluation.summaries import record
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair
from maskgauge.protocols.events import unmatched_label

# For a frame's number in its clip, the reference's id for each predicted id that has a match.
Matches: TypeAlias = Mapping[int, Mapping[int, int]]

_FRAMES_AT_ONCE = 32
_NO_PARTNER = -1  # in the row of the frame after a pair has ended


def annotated_sides(clip: PairedClip) -> tuple[Annotated, Annotated] | None:
    """The sources of a clip with one prediction, if both are annotations."""
    truth, (found, items) = clip.reference.source, clip.predictions[0]
    if not isinstance(truth, Annotated):
        return None
    if isinstance(found, Annotated):
        return truth, found
    return (truth, truth) if items.count(None) == len(items) else None


def category_names(clip: PairedClip) -> dict[int, str]:
    source = clip.reference.source
    listed = source.categories if isinstance(source, Annotated) else {}
    return {category: name for category, name in listed.items() if name}


def label_of(source: Annotated, number: int) -> int:
    """The label in a report of an instance with this id."""
    return source.labels.get(number, 0) if source.is_video else number


def instance_frame(
    clip: PairedClip, place: int, reference: _core.Labeling, prediction: _core.Labeling
) -> FramePair:
    """A frame of annotations, with a label for each instance."""
    sides = annotated_sides(clip)
    assert sides
    item, other = clip.reference.items[place], clip.predictions[0].items[place]
    [truth] = sides[0].table.pack([item], reference, sides[0].threshold)
    if other is None:
        found = truth.relabeled({})
    else:
        [found] = sides[1].table.pack(
            [(other.number, *truth.shape)], prediction, sides[1].threshold
        )
    follows = place > 0 and clip.cases is None
    follows = follows and clip.numbers[place] - clip.numbers[place - 1] == 1
    return FramePair(truth, found, None, follows, None, place)


class MatchedFamilies(Families):
    """Scores each pair under the reference's label, and nothing else."""

    def __init__(self, settings: Settings, matches: Matches) -> None:
        super().__init__(settings)
        self._matches = matches

    def measure(self, batch: Batch) -> list[_core.Measurements]:
        # Crowds excuse whole predictions, and no part of one that has a match.
        void = () if isinstance(batch.clip.reference.source, Annotated) else (VOID,)

        def matched(frame: FramePair) -> FramePair:
            pairs = dict(self._matches.get(batch.clip.numbers[frame.place], {}))
            kept = {label: label for label in (*pairs.values(), *void)}
            return frame._replace(
                reference=frame.reference.relabeled(kept),
                prediction=frame.prediction.relabeled(pairs),
                shared=None,
            )

        return super().measure(batch._replace(frames=list(map(matched, batch.frames))))

    def measure_annotations(self, clip: PairedClip, threads: int) -> Iterator[_core.Measurements]:
        truth, memory = clip.reference.source, dict[str, Any]()
        assert isinstance(truth, Annotated)

        def frame(place: int) -> FramePair:
            pairs = self._matches.get(clip.numbers[place], {})
            labels = {number: label_of(truth, number) for number in pairs.values()}
            sides = labels, {x: labels[y] for x, y in pairs.items()}
            return instance_frame(clip, place, *(_core.Labeling(False, x) for x in sides))

        for start in range(0, len(clip.frames), _FRAMES_AT_ONCE):
            places = range(start, min(start + _FRAMES_AT_ONCE, len(clip.frames)))
            yield from super().measure(Batch(clip, [*map(frame, places)], False, memory, threads))


def matches_of(clip: PairedClip, pairs: Mapping[str, Any]) -> Matches:
    matches: dict[int, dict[int, int]] = {}
    columns = (pairs[name].tolist() for name in ("place", "reference", "prediction"))
    for place, reference, prediction in zip(*columns, strict=True):
        matches.setdefault(clip.numbers[place], {})[prediction] = reference
    return matches


def pairs_share(
    clip: PairedClip,
    settings: Settings,
    pairs: Mapping[str, Any],
    measurements: Any = None,
) -> Share:
    """`pairs` has the columns `place` (of the frame, ascending), `label` and `prediction`."""
    lengths = dict.fromkeys(clip.cases, 1) if clip.cases else {clip.name: len(clip.frames)}
    place = pairs["place"]
    frames = np.array(clip.frames, object)[place]
    if measurements is None:
        rows = {"sequence": place if clip.cases else np.zeros_like(place), "frame": frames}
        return Share.of(lengths, {}, rows | {x: pairs[x] for x in ("label", "prediction")})
    share = record(clip, measurements, "all", settings)
    keys: Sequence[Any] = list(zip(frames, pairs["label"].tolist(), strict=True))
    partners = dict(zip(keys, pairs["prediction"].tolist(), strict=True))
    rows_keys = zip(share.frames["frame"], share.frames["label"].tolist(), strict=True)
    column = np.array([partners.get(key, _NO_PARTNER) for key in rows_keys], np.int64)
    first = {name: share.frames[name] for name in ("sequence", "frame", "label")}
    share.frames = first | {"prediction": column} | share.frames
    return share


class Partners:
    """Labels frames that are read again as a report's rows pair them, to show them."""

    def __init__(self, rows: Mapping[str, Any], settings: Settings) -> None:
        self._for_all_frames = settings.protocol == "youtube-vis"
        self._labels: dict[tuple[str, str], dict[int, int]] = {}
        columns = (rows[name].tolist() for name in ("sequence", "frame", "label", "prediction"))
        for sequence, frame, label, prediction in zip(*columns, strict=True):
            if prediction != _NO_PARTNER:
                key = sequence, "" if self._for_all_frames else frame
                self._labels.setdefault(key, {})[unmatched_label(prediction)] = label
        self._labelings: dict[tuple[Annotated, bool], _core.Labeling] = {}

    def _matched(self, clip: PairedClip, pair: FramePair, apart: Mapping[int, int]) -> FramePair:
        frame = "" if self._for_all_frames else clip.frames[pair.place]
        labels = self._labels.get((clip.sequence_at(pair.place), frame), {})
        renaming = {value: labels.get(own, own) for value, own in apart.items()}
        return pair._replace(prediction=pair.prediction.relabeled(renaming))

    def renamed(self, clip: PairedClip, pair: FramePair) -> FramePair:
        """For label images. Each prediction gets its partner's label or its `unmatched_label`."""
        return self._matched(clip, pair, {x: unmatched_label(x) for x in pair.prediction.values})

    def _labeling(self, source: Annotated, is_reference: bool) -> _core.Labeling:
        if (source, is_reference) not in self._labelings:
            ids = source.labels if source.is_video else range(1, len(source.table) + 1)
            labels = {x: label_of(source, x) if is_reference else unmatched_label(x) for x in ids}
            self._labelings[source, is_reference] = _core.Labeling(
                False, labels, VOID * is_reference
            )
        return self._labelings[source, is_reference]

    def instances(self, clip: PairedClip) -> Iterator[tuple[str, FramePair]]:
        """As `renamed`, for each frame of annotations."""
        sides = annotated_sides(clip)
        assert sides
        labelings = self._labeling(sides[0], True), self._labeling(sides[1], False)
        for place, name in enumerate(clip.frames):
            pair = instance_frame(clip, place, *labelings)
            yield name, self._matched(clip, pair, {x: x for x in pair.prediction.values})
