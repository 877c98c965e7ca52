"""One pass over a plan's clips: from their outcomes to each prediction's shares and failures."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from maskgauge.errors import InputError, PairingError, ReadError, Remedy
from maskgauge.evaluation.method import Method
from maskgauge.evaluation.report import Failure
from maskgauge.evaluation.resume import Key, Store
from maskgauge.evaluation.routes import (
    FromAnnotations,
    FromMasks,
    PartResult,
    Route,
    check_findings,
)
from maskgauge.evaluation.stretch import Outcome, Stretch, Watcher, merge_findings
from maskgauge.evaluation.workers import Workers
from maskgauge.files.decoding import decode_rows
from maskgauge.files.encoding.doubts import check_run
from maskgauge.files.encoding.encoding import Findings
from maskgauge.files.encoding.readings import reading_of
from maskgauge.files.paired import PairedClip

MOST_FAILURES = 200  # to name in an error


class _Part(NamedTuple):
    clip: PairedClip
    route: Route
    results: list[PartResult | None]  # for each prediction
    keys: list[Key]  # the same, if the run keeps its results


class Run:
    """Scores every clip against each prediction, by that prediction's method."""

    def __init__(
        self,
        methods: Sequence[Method],
        workers: Workers,
        store: Store | None,
        keep_going: bool,
        watchers: Sequence[Watcher | None] = (),
    ) -> None:
        self._methods, self._workers, self._store = methods, workers, store
        self._keep_going = keep_going
        self._from_masks = FromMasks(methods, workers, keep_going, watchers)
        self._from_annotations = FromAnnotations(methods, workers, keep_going, watchers)
        self._rules = self._from_masks.rules
        self.failures: list[Failure] = []
        self._remedies: tuple[Remedy, ...] = ()  # of the first failure that an option would mend
        self.shares: list[list[Any]] = [[] for _ in methods]
        self._findings: list[dict[str, tuple[Findings, Findings]]] = [{} for _ in methods]
        self._matches: list[dict[str, list[list[int]]]] = [{} for _ in methods]

    def score(self, clips: Sequence[PairedClip]) -> None:
        """Fills `shares`, and with `keep_going` also `failures`."""
        parts: list[_Part] = []
        waiting: deque[_Part] = deque()

        def stretches() -> Iterator[Stretch]:
            for part, stretch in (each for clip in clips for each in self._parts(clip)):
                parts.append(part)
                if None not in part.results:
                    self._workers.skip(len(part.clip.frames))
                    continue
                waiting.append(part)
                yield part.route.unscored(stretch) if self._is_lost else stretch

        for outcome in self._workers.measure(stretches()):
            self._take(waiting.popleft(), outcome)
            if len(self.failures) > MOST_FAILURES and not self._keep_going:
                break
        if self.failures and not self._keep_going:
            raise self._all_failures()
        for name, own in groupby(parts, lambda part: part.clip.name):
            self._gather(name, list(own))
        for findings, rules in zip(self._findings, self._rules, strict=True):
            check_run(findings, rules)

    @property
    def _is_lost(self) -> bool:
        """Whether no result will be used, so that files are only read, to name all bad ones."""
        return bool(self.failures) and not self._keep_going and self._store is None

    def readings(self, which: int, threshold: float | None) -> dict[str, Any]:
        """How each clip was read, as a report keeps it."""
        readings = {
            name: reading_of(each, threshold) for name, each in self._findings[which].items()
        }
        for name, matches in self._matches[which].items():
            readings[name]["matches"] = matches
        return readings

    def _parts(self, clip: PairedClip) -> Iterator[tuple[_Part, Stretch]]:
        reads = all(x.reads(clip.with_prediction(y)) for y, x in enumerate(self._methods))
        route = self._from_annotations if reads else self._from_masks
        try:
            stretches = route.parts(clip)
        except InputError as error:
            self._fail(clip.name, error)
            self._workers.skip(len(clip.frames))
            return
        for stretch in stretches:
            part = _Part(stretch.clip, route, [None] * len(self._methods), [])
            if self._store is not None:
                for which, method in enumerate(self._methods):
                    part.keys.append(self._store.key(part.clip, which, method, stretch.sample))
                    part.results[which] = self._store.load(part.keys[which])
            yield part, stretch

    def _fail(self, sequence: str, error: InputError) -> None:
        """An error that an option would mend is the same in all frames, and so ends the run."""
        has_option = any(remedy.keywords for remedy in error.remedies)
        if not self._keep_going and (
            has_option or not isinstance(error, (ReadError, PairingError))
        ):
            raise error
        if has_option and not self._remedies:
            self._remedies = error.remedies
        self.failures.append(Failure(sequence, error.cause if has_option else str(error)))

    def _take(self, part: _Part, outcome: Outcome) -> None:
        clip = self._without_failures(part.clip, outcome)
        if not clip.frames or self._is_lost:
            return
        for which in range(len(self._methods)):
            try:
                part.results[which] = part.route.conclude(clip, outcome, which)
            except InputError as error:
                self._fail_part(clip, error)
                continue
            outcome.pieces[which] = []
            if self._store is not None and clip is part.clip:
                self._store.save(part.keys[which], part.results[which])

    def _without_failures(self, clip: PairedClip, outcome: Outcome) -> PairedClip:
        """Notes what failed, and gives the frames that were measured."""
        failed = sorted(outcome.unread + outcome.refused, key=lambda each: each.number)
        if not failed and outcome.error is None:
            return clip
        places = {number: place for place, number in enumerate(clip.numbers)}
        if self._workers.is_remote:
            _check_workers_see(clip, outcome, places)
        for number, error in failed:
            self._fail(clip.sequence_at(places[number]), error)
        if outcome.error is not None:
            self._fail_part(clip, outcome.error)
            return clip.part([])
        numbers = {each.number for each in failed}
        return clip.part([place for number, place in places.items() if number not in numbers])

    def _fail_part(self, clip: PairedClip, error: InputError) -> None:
        count = len(clip.frames)
        if self._keep_going and clip.cases is not None and count > 1:
            error = error.within(f"all {count} cases from {clip.cases[0]} to {clip.cases[-1]}")
        self._fail(clip.sequence_at(0) if count == 1 else clip.name, error)

    def _gather(self, name: str, parts: Sequence[_Part]) -> None:
        """Takes the results of all of a clip's parts, unless they contradict each other."""
        results = [[*filter(None, own)] for own in zip(*(x.results for x in parts), strict=True)]
        findings = [_merged(own) for own in results]
        try:
            for own, rules in zip(findings, self._rules, strict=True):
                if own is not None and parts[0].clip.cases is not None:
                    check_findings(name, own, rules)
        except InputError as error:
            self._fail(name, error)
            return
        for which, own in enumerate(findings):
            self.shares[which] += (result.share for result in results[which])
            if own is not None:
                self._findings[which][name] = own
                if self._rules[which].own_numbers and parts[0].clip.cases is None:
                    matches = results[which][0].matches or {}
                    self._matches[which][name] = sorted(map(list, matches.items()))

    def _all_failures(self) -> InputError:
        messages = _messages(self.failures)
        if len(messages) > 1:
            messages = ["these frames cannot be scored:", *messages]
        remedies = [Remedy("to score all the others, use {}", keep_going=True)]
        if self._store is None:
            remedies.append(Remedy("to keep finished work for the next run, {}", resume=...))
        return ReadError("\n  ".join(messages), *(remedies if self._workers.total > 1 else ()))

    def check_scored(self, unpaired: Sequence[Failure]) -> None:
        """Raises if a prediction has no share at all. `unpaired` are the plan's failures."""
        if not all(self.shares):
            messages = _messages([*unpaired, *self.failures])
            raise ReadError("\n  ".join(["nothing could be scored:", *messages]), *self._remedies)


def _messages(failures: Sequence[Failure]) -> list[str]:
    messages = list(dict.fromkeys(failure.message for failure in failures))
    return messages if len(messages) <= MOST_FAILURES else [*messages[:MOST_FAILURES], "and more"]


def _merged(results: Sequence[PartResult]) -> tuple[Findings, Findings] | None:
    """What all the parts held. It is gathered in the first one's findings."""
    findings = [result.findings for result in results if result.findings is not None]
    for more in findings[1:]:
        merge_findings(findings[0], more)
    return findings[0] if findings else None


def _check_workers_see(clip: PairedClip, outcome: Outcome, places: Mapping[int, int]) -> None:
    failed = [(places[x], y) for x, y in outcome.unread if isinstance(y, ReadError)]
    if isinstance(outcome.error, ReadError) and clip.given is not None:
        clip.reference.source.read(clip.given)
        failed.append((0, outcome.error))
    for place, error in failed[:1]:
        if not any(isinstance(x, ReadError) for x in decode_rows(clip.feeds, [place])[0]):
            raise ReadError(
                f"the workers cannot read a file that this process can ({error}). They must see "
                "the files at the same paths, and have the same extras installed"
            )
