"""Which of the reference's labels each predicted track gets, where either side is annotations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from maskgauge import _core
from maskgauge.errors import ReadError
from maskgauge.evaluation.settings import Settings
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.formats.stored import WHITE, Soft, Stored
from maskgauge.files.paired import Feed
from maskgauge.files.sources import Source


class Renumbered(Source):
    """Another source, with other values."""

    def __init__(self, source: Source, labels: Mapping[int, int]) -> None:
        self._source, self._labels = source, dict(labels)

    def describe(self, item: Any) -> str:
        return self._source.describe(item)

    def files_of(self, items: Sequence[Any]) -> list[str]:
        return self._source.files_of(items)

    def read(self, item: Any) -> Stored | Soft:
        return next(self.read_many([item]))

    def read_many(self, items: Sequence[Any]) -> Iterator[Stored | Soft]:
        for frame in self._source.read_many(items):
            assert isinstance(frame, Stored)
            mask = frame.mask.relabeled(self._labels)
            yield Stored(mask, frame.contents._replace(kind="ids", values=mask.values, palette=b""))


def _tracks(source: Source) -> Annotated | None:
    return source if isinstance(source, Annotated) and source.is_video else None


def _frames(feed: Feed) -> Iterator[Stored]:
    """Soft masks have no labels, and a bad file is left for the run to name."""
    try:
        with feed.source.opened() as source:
            for frame in source.read_many([item for item in feed.items if item is not None]):
                if not isinstance(frame, Stored):
                    return
                yield frame
    except ReadError:
        return


def _objects(frame: Stored, settings: Settings) -> set[int]:
    contents = frame.contents
    rim = {WHITE} if contents.kind == "palette" and len(contents.values) > 1 else set()
    return {*contents.values} - {*contents.void, *settings.ignore, *rim}


def _completed(
    pairs: Mapping[int, int], own: Sequence[int], theirs: Sequence[int], *, in_order: bool
) -> dict[int, int]:
    """Each track's label. Those without a partner get new ones, or first those that are left."""
    left = sorted({*theirs} - {*pairs.values()}) if in_order else []
    spare = (x for part in (left, count(max(theirs, default=0) + 1)) for x in part)
    return {track: pairs[track] if track in pairs else next(spare) for track in own}


def _between_files(reference: Feed, prediction: Feed) -> tuple[dict[int, int], bool]:
    truth, own = _tracks(reference.source), _tracks(prediction.source)
    assert truth
    assert own
    labels = {name: truth.labels[x] for x, name in (truth.track_ids or {}).items()}
    pairs = {x: labels[name] for x, name in (own.track_ids or {}).items() if name in labels}
    # SA-V numbers the masklets of each video from 0, whoever wrote it.
    is_matched = not pairs and bool(own.labels) and not truth.step == own.step > 1
    if is_matched:
        try:
            found = _core.pair_tracks(truth.paired_with(reference.items, own, prediction.items))
        except ValueError:  # The run names the bad entry.
            found = []
        pairs = {track: truth.labels[x] for x, track in found if x in truth.labels}
    theirs = [*truth.labels.values()]
    return _completed(pairs, sorted(own.labels), theirs, in_order=is_matched), is_matched


def _against_pictures(
    reference: Feed, prediction: Feed, settings: Settings
) -> tuple[dict[int, int], bool] | None:
    own = _tracks(prediction.source)
    assert own
    places = [place for place, item in enumerate(prediction.items) if item is not None]
    sides = (Feed(x.source, [x.items[place] for place in places]) for x in (reference, prediction))
    theirs: set[int] = set()
    tables = []
    for truth, found in zip(*map(_frames, sides), strict=False):
        if truth.mask.shape != found.mask.shape or truth.contents.kind == "rgb":
            return None
        objects = _objects(truth, settings)
        theirs |= objects
        tables.append(_core.OverlapTable(truth.mask, found.mask, {*truth.mask.values} - objects))
    if not theirs or theirs == {WHITE}:
        return None
    ids = own.track_ids or {}
    if ids and theirs.issuperset(ids.values()):
        return dict(ids), False
    if ids and len(ids) == len(theirs) and theirs.issuperset(own.labels.values()):
        return None
    tracks = {label: track for track, label in own.labels.items()}
    pairs = {tracks[y]: x for x, y in _core.pair_tracks(tables) if y in tracks}
    return _completed(pairs, sorted(own.labels), sorted(theirs), in_order=True), True


def _by_ids(truth: Annotated, prediction: Feed) -> Feed:
    """Label images may hold a track's id in place of its rank."""
    labels = {name: truth.labels[x] for x, name in (truth.track_ids or {}).items()}
    if all(name == label or not isinstance(name, int) for name, label in labels.items()):
        return prediction
    values = {value for frame in _frames(prediction) for value in frame.contents.values}
    if values <= {*labels.values()} or not values & labels.keys() - {*labels.values()}:
        return prediction
    pairs = {value: labels[value] for value in values & labels.keys()}
    renaming = _completed(pairs, sorted(values), [*labels.values()], in_order=False)
    return Feed(Renumbered(prediction.source, renaming), prediction.items)


def with_track_labels(reference: Feed, prediction: Feed, settings: Settings) -> tuple[Feed, bool]:
    """The prediction, and whether its tracks had to be paired by their overlap."""
    truth, own = _tracks(reference.source), _tracks(prediction.source)
    if settings.binary or (truth is None and own is None):
        return prediction, False
    if own is None:
        assert truth
        plain = truth.step > 1 or isinstance(prediction.source, Annotated)
        return prediction if plain else _by_ids(truth, prediction), False
    if truth is not None:
        labels, is_matched = _between_files(reference, prediction)
    elif own.step == 1 and (found := _against_pictures(reference, prediction, settings)):
        labels, is_matched = found
    else:
        return prediction, False
    return Feed(replace(own, labels=labels), prediction.items), is_matched
