"""What a worker does: read a stretch of frames and measure them. It keeps nothing between calls."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from maskgauge.errors import InputError, ReadError
from maskgauge.evaluation.method import Batch, Method
from maskgauge.files.encoding.doubts import Findings
from maskgauge.files.encoding.rules import Rules
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair, Reader, Unread
from maskgauge.files.sample import Sample, take_sample

# It is shown one prediction's frames as they are scored, on the workers' threads.
Watcher: TypeAlias = Callable[[PairedClip, Sequence[FramePair]], None]


class Stretch(NamedTuple):
    """Consecutive frames of one clip, with a method and rules for each prediction."""

    clip: PairedClip
    methods: Sequence[Method]  # none, if the files are only to be checked
    rules: Sequence[Rules]
    sample: Sample | None = None  # None if the stretch is the whole clip, and samples itself
    lead_in: bool = False  # whether its first frame belongs to the stretch before
    renaming: Mapping[int, int] | None = None  # of the prediction's labels
    decoders: int = 1  # the threads that decoding a video may use
    undecoded: bool = False  # whether the methods read the clip themselves
    watchers: Sequence[Watcher | None] = ()  # none, or one for each prediction


@dataclass
class Outcome:
    """What came of a stretch, or of all of a clip's. Bad input is a value, so it is never lost."""

    pieces: list[list[Any]] = field(default_factory=list)  # for each prediction
    findings: list[tuple[Findings, Findings]] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    error: InputError | None = None  # what ended it early

    def extend(self, later: Outcome) -> None:
        self.unread += later.unread
        self.error = self.error or later.error
        if self.error is not None:
            return
        for own, more in zip(self.pieces, later.pieces, strict=False):
            own += more
        for own_pair, later_pair in zip(self.findings, later.findings, strict=True):
            for mine, theirs in zip(own_pair, later_pair, strict=True):
                mine.census.merge(theirs.census)


def _measure(stretch: Stretch, threads: int, stop: threading.Event | None) -> Outcome:
    clip, methods, rules, sample, lead_in, renaming, decoders, _, watchers = stretch
    sample = sample or take_sample(clip, rules)
    reader = Reader(clip, sample, rules)
    pieces: list[list[Any]] = [[] for _ in methods]
    memories: list[dict[str, Any]] = [{} for _ in methods]
    for batch in reader.batches(max(threads, decoders)):
        if stop is not None and stop.is_set():
            raise InterruptedError
        for which, method in enumerate(methods):
            frames, memory = batch[which], memories[which]
            leads = lead_in and bool(frames) and frames[0].place == 0
            if leads and not method.needs_lead_in:
                frames, leads = frames[1:], False
            if renaming is not None:
                frames = [x._replace(prediction=x.prediction.relabeled(renaming)) for x in frames]
            if frames:
                own = clip._replace(predictions=[clip.predictions[which]])
                pieces[which].append(method.measure(Batch(own, frames, leads, memory, threads)))
                if watchers and (watcher := watchers[which]):
                    watcher(own, [method.as_scored(own, frame) for frame in frames[leads:]])
    findings = [
        (first._replace(census=each.censuses[0]), second._replace(census=each.censuses[1]))
        for (first, second), each in zip(sample.findings, reader.labellers, strict=True)
    ]
    unread = [x for x in reader.unread if not lead_in or x.number != clip.numbers[0]]
    return Outcome(pieces, findings, unread)


def _measure_undecoded(stretch: Stretch, threads: int, stop: threading.Event | None) -> Outcome:
    def shares(clip: PairedClip) -> list[list[Any]]:
        if stop is not None and stop.is_set():
            raise InterruptedError
        alone = map(clip.with_prediction, range(len(stretch.methods)))
        return [[x.measure_clip(y, threads)] for x, y in zip(stretch.methods, alone, strict=True)]

    clip = stretch.clip
    try:
        return Outcome(shares(clip))
    except ReadError:
        if clip.cases is None:
            raise
    good, unread = [], []
    for place, number in enumerate(clip.numbers):  # One bad image does not cost the others.
        try:
            shares(clip.part([place]))
            good.append(place)
        except ReadError as error:
            unread.append(Unread(number, error))
    return Outcome(shares(clip.part(good)) if good else [], unread=unread)


def measure_stretches(
    stretches: Sequence[Stretch], threads: int = 1, stop: threading.Event | None = None
) -> list[Outcome]:
    outcomes = []
    for stretch in stretches:
        try:
            measure = _measure_undecoded if stretch.undecoded else _measure
            outcomes.append(measure(stretch, threads, stop))
        except InputError as error:
            outcomes.append(Outcome(error=error))
    return outcomes
