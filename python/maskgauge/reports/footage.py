"""A report's sequences, read again for the viewer as they were scored."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from maskgauge.analysis.series import Timeline, badness, changes
from maskgauge.errors import InputError
from maskgauge.reports.pictures import CHANGED
from maskgauge.reports.recording import Recording, labels_in, shots_of_pair
from maskgauge.reports.reels import Footage, Shot

if TYPE_CHECKING:
    from maskgauge.evaluation.reload import Reloader
    from maskgauge.evaluation.report import Report
    from maskgauge.files.reader import FramePair
    from maskgauge.protocols.events import Event
    from maskgauge.reports.backdrops import Images

COUNTS = ("tp", "fp", "fn")


def has_instance_rows(report: Report) -> bool:
    """Whether a row is one instance with its partner, and not all pixels of a label."""
    return "prediction" in report.frames or report.protocol.by_instance


class Replay:
    """One report's frames. `watch` is shown each of them, so that no other use reads it again."""

    def __init__(self, report: Report, recording: Recording) -> None:
        self.report, self._recording = report, recording
        self.watch: Callable[[str, str, FramePair], None] = lambda *_: None
        self.fault = "" if report.reference else "these masks were scored in memory"
        self._lock = threading.Lock()  # The files are listed once, by the first thread to ask.

    @cached_property
    def labels(self) -> dict[str, list[int]]:
        """The scored objects of each sequence. Where rows are only for matches, none are listed."""
        if has_instance_rows(self.report):
            return {}
        objects = self.report.sequences
        labels: dict[str, list[int]] = defaultdict(list)
        for name, label in zip(
            objects["sequence"].tolist(), objects["label"].tolist(), strict=True
        ):
            labels[name] += [label] * (label != 0)  # As a class, the background is not drawn.
        return dict(labels)

    @cached_property
    def _counts(self) -> dict[tuple[str, str], tuple[int, ...]] | None:
        """Each frame's pixel counts, by which changed files show."""
        rows = self.report.frames
        if not all(name in rows for name in COUNTS) or not len(rows["tp"]):
            return None
        first = np.flatnonzero(changes(rows["sequence"], rows["frame"]))
        sums = (
            np.add.reduceat(rows[name] * (rows["label"] != 0), first).tolist() for name in COUNTS
        )
        frames = zip(rows["sequence"][first].tolist(), rows["frame"][first].tolist(), strict=True)
        return dict(zip(frames, zip(*sums, strict=True), strict=True))

    def _reloader(self, sequence: str) -> Reloader:
        if self.fault or sequence not in self.report.lengths:
            raise InputError(self.fault or "this sequence was not scored")
        with self._lock:
            return self.report._reloader

    def pairs(
        self, sequence: str, frames: Sequence[str] | None = None
    ) -> Iterator[tuple[str, FramePair]]:
        return self._reloader(sequence).pairs(sequence, frames)

    def frame_of(self, event: Event) -> str:
        """The name of an event's first frame, or only its number if the files are gone."""
        try:
            return self._reloader(event.sequence).frame_at(event.sequence, event.place)
        except (ValueError, OSError):
            return str(event.first)

    def shots(self, sequence: str) -> Iterator[Shot]:
        recorded = self._recording.frames(self.report.prediction, sequence)
        scored = {*self.labels.get(sequence, ())}
        is_whole = len(recorded) == self.report.lengths.get(sequence)
        if not is_whole or (scored and not all(each.labels <= scored for each in recorded)):
            yield from self._read_again(sequence, scored)
            return
        for each in recorded:
            if each.pair is not None:
                self.watch(sequence, each.frame, each.pair)
            yield from each.shots

    def _read_again(self, sequence: str, scored: set[int]) -> Iterator[Shot]:
        for frame, pair in self.pairs(sequence):
            labels = labels_in(pair) & scored if scored else labels_in(pair)
            shots = shots_of_pair(frame, pair, sorted(labels))
            counts = self._counts if scored else None
            if counts and total_counts(shots) != counts.get((sequence, frame), (0, 0, 0)):
                raise InputError(CHANGED)
            self.watch(sequence, frame, pair)
            yield from shots


def total_counts(shots: Sequence[Shot]) -> tuple[int, ...]:
    return tuple(map(sum, zip(*(shot.counts for shot in shots), strict=True)))


def _start(report: Report, score: str, lines: Sequence[Timeline | None], drop: bool) -> str | None:
    """The frame of the largest drop from the first line to the last, or else the worst frame."""
    if (line := lines[-1]) is None:
        return None
    bad = np.where(np.isnan(line.values), -np.inf, badness(report, score, line.values))
    if drop and (old := lines[0]) is not None:
        before = dict(zip(old.frames.tolist(), old.values.tolist(), strict=True))
        change = line.values - [before.get(frame, np.nan) for frame in line.frames.tolist()]
        drops = np.where(np.isnan(change), -np.inf, badness(report, score, change))
        bad = drops if drops.max() > 0 else bad
    return str(line.frames[bad.argmax()])


def footage_of(
    replays: Sequence[Replay],
    order: Mapping[str, str],
    score: str,
    lines: Sequence[Mapping[str, Timeline]],
    images: Images | None,
    *,
    drop: bool,
) -> list[Footage]:
    """`order` has the sequences, worst first, with what to say of each in the list."""
    footage = []
    last = replays[-1]
    worst_events = {event.sequence: event for event in reversed(last.report.events())}
    for name, summary in order.items():
        own = [each.get(name) for each in lines]
        values = [
            dict(zip(x.frames.tolist(), x.values.tolist(), strict=True)) if x else {} for x in own
        ]
        start = _start(last.report, score, own[:2], drop)
        if name in worst_events and last.report.lengths[name] > 1:
            start = last.frame_of(worst_events[name])
        footage.append(
            Footage(
                name,
                f"{name}: {summary}" if summary else name,
                [partial(replay.shots, name) for replay in replays],
                values,
                start,
                sorted({label for replay in replays for label in replay.labels.get(name, ())}),
                partial(images.backdrops, name) if images else None,
            )
        )
    return footage
