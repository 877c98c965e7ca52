"""What a worker does: read a stretch of frames and measure them. It keeps nothing between calls."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from maskgauge.errors import InputError, ReadError
from maskgauge.evaluation.method import Batch, Method
from maskgauge.files.encoding.encoding import Findings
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
    keep_going: bool = False


@dataclass
class Outcome:
    """What came of a stretch, or of all of a clip's. Bad input is a value, so it is never lost."""

    pieces: list[list[Any]] = field(default_factory=list)  # for each prediction
    findings: list[tuple[Findings, Findings]] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    refused: list[Unread] = field(default_factory=list)  # cases that were read, but are unfit
    error: InputError | None = None  # what ended it early

    def extend(self, later: Outcome) -> None:
        self.unread += later.unread
        self.refused += later.refused
        self.error = self.error or later.error
        if self.error is not None:
            return
        for own, more in zip(self.pieces, later.pieces, strict=True):
            own += more
        # A stretch whose cases were all refused has no findings.
        for own_pair, later_pair in zip(self.findings, later.findings, strict=False):
            merge_findings(own_pair, later_pair)
        self.findings = self.findings or later.findings


def merge_findings(own: tuple[Findings, Findings], more: tuple[Findings, Findings]) -> None:
    for mine, theirs in zip(own, more, strict=True):
        mine.census.merge(theirs.census)


def _check_running(stop: threading.Event | None) -> None:
    if stop is not None and stop.is_set():
        raise InterruptedError


def _measure_masks(stretch: Stretch, threads: int, stop: threading.Event | None) -> Outcome:
    clip, methods, rules, sample, lead_in, renaming, decoders, _, watchers, _ = stretch
    assert sample is not None
    reader = Reader(clip, sample, rules)
    pieces: list[list[Any]] = [[] for _ in methods]
    memories: list[dict[str, Any]] = [{} for _ in methods]
    for batch in reader.batches(max(threads, decoders)):
        _check_running(stop)
        for which, method in enumerate(methods):
            frames, memory = batch[which], memories[which]
            leads = lead_in and bool(frames) and frames[0].place == 0
            if leads and not method.needs_lead_in:
                frames, leads = frames[1:], False
            if renaming is not None:
                frames = [x._replace(prediction=x.prediction.relabeled(renaming)) for x in frames]
            if frames:
                own = clip.with_prediction(which)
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
    _check_running(stop)
    clip, methods = stretch.clip, enumerate(stretch.methods)
    return Outcome([[x.measure_clip(clip.with_prediction(y), threads)] for y, x in methods])


def _measure(stretch: Stretch, threads: int, stop: threading.Event | None) -> Outcome:
    """Where separate cases fail together, each is measured alone, so one costs only itself."""
    clip, measure = stretch.clip, _measure_undecoded if stretch.undecoded else _measure_masks
    if stretch.sample is None and not stretch.undecoded:
        stretch = stretch._replace(sample=take_sample(clip, stretch.rules, stretch.keep_going))
    outcome = Outcome([[] for _ in stretch.methods])
    try:
        return measure(stretch, threads, stop)
    except InputError as error:
        if clip.cases is None or not (stretch.keep_going or isinstance(error, ReadError)):
            raise
        if len(clip.frames) == 1:
            outcome.refused.append(Unread(clip.numbers[0], error))
            return outcome
    for place in range(len(clip.frames)):
        outcome.extend(_measure(stretch._replace(clip=clip.part([place])), threads, stop))
    return outcome


def measure_stretches(
    stretches: Sequence[Stretch], threads: int = 1, stop: threading.Event | None = None
) -> list[Outcome]:
    outcomes = []
    for stretch in stretches:
        try:
            outcomes.append(_measure(stretch, threads, stop))
        except InputError as error:
            outcomes.append(Outcome(error=error))
    return outcomes
