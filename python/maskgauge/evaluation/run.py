"""One pass over a plan's clips: from their outcomes to each prediction's shares and failures."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from maskgauge.errors import InputError, PairingError, ReadError, Remedy
from maskgauge.evaluation.method import Measured, Method
from maskgauge.evaluation.report import Failure
from maskgauge.evaluation.resume import Key, Store
from maskgauge.evaluation.stretch import Outcome, Stretch, Watcher
from maskgauge.evaluation.workers import Workers
from maskgauge.files.decoding import decode_rows
from maskgauge.files.encoding.doubts import Findings, check_run
from maskgauge.files.encoding.labeller import check_unchanged
from maskgauge.files.encoding.readings import reading_of
from maskgauge.files.paired import PairedClip
from maskgauge.files.sample import Sample, blamed_on, take_sample

STILLS_IN_A_PART = 512
MOST_FAILURES = 200  # to name, where the run does not keep going


class PartResult(NamedTuple):
    """A part's result for one prediction. A part is a sequence, a volume, or some stills."""

    share: Any
    findings: tuple[Findings, Findings] | None  # None if the method read the part itself
    matches: dict[int, int]


class _Part(NamedTuple):
    clip: PairedClip
    sample: Sample | None
    results: list[PartResult | None]  # for each prediction
    keys: list[Key]
    undecoded: bool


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
        self.methods, self._workers, self._store = methods, workers, store
        self._keep_going, self._watchers = keep_going, watchers
        self._rules = [each.rules() for each in methods]
        self.failures: list[Failure] = []
        self.remedies: tuple[Remedy, ...] = ()  # of the first failure that an option would mend
        self.shares: list[list[Any]] = [[] for _ in methods]
        self._findings: list[dict[str, tuple[Findings, Findings]]] = [{} for _ in methods]
        self._matches: list[dict[str, list[list[int]]]] = [{} for _ in methods]

    def score(self, clips: Sequence[PairedClip]) -> None:
        parts: list[_Part] = []
        waiting: deque[_Part] = deque()

        def stretches() -> Iterator[Stretch]:
            for part in (part for clip in clips for part in self._parts(clip)):
                parts.append(part._replace(sample=None))
                if None not in part.results:
                    self._workers.skip(len(part.clip.frames))
                    continue
                waiting.append(part)
                # Once the run is lost, the other files are only read, to name all that are bad.
                lost = self.failures and not self._keep_going and self._store is None
                methods = [] if lost and not part.undecoded else self.methods
                yield Stretch(
                    part.clip,
                    methods,
                    self._rules,
                    part.sample,
                    undecoded=part.undecoded,
                    watchers=self._watchers,
                )

        for outcome in self._workers.measure(stretches()):
            self._take(waiting.popleft(), outcome)
            if len(self.failures) > MOST_FAILURES and not self._keep_going:
                break
        if self.failures and not self._keep_going:
            raise self._all_failures()
        for part in parts:
            self._gather(part)
        for findings, rules in zip(self._findings, self._rules, strict=True):
            check_run(findings, rules)

    def readings(self, which: int, threshold: float | None) -> dict[str, Any]:
        """How each clip was read, as a report keeps it."""
        readings = {
            name: reading_of(each, threshold) for name, each in self._findings[which].items()
        }
        for name, matches in self._matches[which].items():
            readings[name]["matches"] = matches
        return readings

    def _parts(self, clip: PairedClip) -> Iterator[_Part]:
        count = len(clip.frames)
        size = count if clip.cases is None else 1 if clip.volumes else STILLS_IN_A_PART
        sample = None
        undecoded = all(x.reads(clip.with_prediction(y)) for y, x in enumerate(self.methods))
        if undecoded and clip.cases is not None:  # Such a part is not cut among the workers.
            size = min(size, max(count // 16, 32))
        # A folder of cases has one encoding, so it is sampled as a whole.
        if count > size and not undecoded:
            try:
                sample = take_sample(clip, self._rules)
            except InputError as error:
                self._fail(clip.name, error)
                self._workers.skip(count)
                return
        for start in range(0, count, size):
            part = clip.part(range(start, min(start + size, count)))
            results: list[PartResult | None] = [None] * len(self.methods)
            keys = []
            for which, method in enumerate(self.methods if self._store else ()):
                assert self._store is not None
                keys.append(self._store.key(part, which, method, _settled(sample, which)))
                results[which] = self._store.load(keys[-1])
            yield _Part(part, sample, results, keys, undecoded)

    def _fail(self, sequence: str, error: InputError) -> None:
        """An error that an option would mend is the same in all frames, and so ends the run."""
        has_option = any(remedy.keywords for remedy in error.remedies)
        if not self._keep_going and (
            has_option or not isinstance(error, (ReadError, PairingError))
        ):
            raise error
        if has_option and not self.remedies:
            self.remedies = error.remedies
        self.failures.append(Failure(sequence, error.cause if has_option else str(error)))

    def _take(self, part: _Part, outcome: Outcome) -> None:
        clip = part.clip
        places = (
            {number: place for place, number in enumerate(clip.numbers)} if outcome.unread else {}
        )
        if self._workers.is_remote and not part.undecoded and (outcome.unread or outcome.error):
            _check_workers_see(clip, outcome, places)
        for number, error in outcome.unread:
            self._fail(clip.sequence_at(places[number]), error)
        if outcome.error is not None:
            error, count = outcome.error, len(clip.frames)
            if self._keep_going and clip.cases is not None and count > 1:
                error = error.within(f"all {count} cases from {clip.cases[0]} to {clip.cases[-1]}")
            self._fail(clip.sequence_at(0) if count == 1 else clip.name, error)
            return
        if outcome.unread:
            unread = {number for number, _ in outcome.unread}
            clip = clip.part([place for number, place in places.items() if number not in unread])
        if not clip.frames or (self.failures and not self._keep_going and self._store is None):
            return
        for which, method in enumerate(self.methods):
            try:
                result = PartResult(outcome.pieces[which][0], None, {}) if part.undecoded else None
                if result is None:
                    findings, own = outcome.findings[which], clip.with_prediction(which)
                    self._check(clip.name, findings, which)
                    measured = self._measured(own, which, outcome.pieces[which], findings)
                    result = PartResult(method.conclude(measured), findings, measured.matches)
            except InputError as error:
                self._fail(clip.name, error)
                continue
            outcome.pieces[which] = []
            part.results[which] = result
            if self._store is not None and not outcome.unread:
                self._store.save(part.keys[which], part.results[which])

    def _check(self, name: str, findings: tuple[Findings, Findings], which: int) -> None:
        """Stretches that fit the sample one by one may still contradict it together."""
        first, second = findings
        with blamed_on(name):
            encodings, censuses = (first.encoding, second.encoding), (first.census, second.census)
            check_unchanged(encodings, censuses, self._rules[which])

    def _measured(
        self, clip: PairedClip, which: int, pieces: list[Any], findings: tuple[Findings, Findings]
    ) -> Measured:
        truth, claim = (each.encoding.objects(each.census) for each in findings)
        if regions := self._rules[which].regions:
            truth, claim = ({y for x, y in regions if x in side} for side in (truth, claim))
        return Measured(clip, pieces, truth, claim, partial(self._again, clip, which, findings), {})

    def _again(
        self,
        clip: PairedClip,
        which: int,
        findings: tuple[Findings, Findings],
        method: Method,
        renaming: Mapping[int, int],
    ) -> Measured:
        sample = Sample([findings], None)
        self._workers.add(len(clip.frames))
        stretch = Stretch(clip, [method], [self._rules[which]], sample, renaming=renaming)
        [outcome] = self._workers.measure([stretch])
        if error := outcome.error or next((each.error for each in outcome.unread), None):
            raise error
        measured = self._measured(clip, which, outcome.pieces[0], findings)
        return measured._replace(prediction_labels=set(renaming.values()) - {0})

    def _gather(self, part: _Part) -> None:
        for which, result in enumerate(part.results):
            if result is None:
                continue
            self.shares[which].append(result.share)
            if result.findings is None:
                continue
            if self._rules[which].own_numbers and part.clip.cases is None:
                self._matches[which][part.clip.name] = sorted(map(list, result.matches.items()))
            known = self._findings[which].setdefault(part.clip.name, result.findings)
            if known is not result.findings:
                for own, more in zip(known, result.findings, strict=True):
                    own.census.merge(more.census)
                self._check(part.clip.name, known, which)

    def _all_failures(self) -> InputError:
        messages = list(dict.fromkeys(failure.message for failure in self.failures))
        if len(messages) > MOST_FAILURES:
            messages[MOST_FAILURES:] = ["and more"]
        if len(messages) > 1:
            messages = ["these frames cannot be scored:", *messages]
        remedies = [Remedy("to score all the others, use {}", keep_going=True)]
        if self._store is None:
            remedies.append(Remedy("to keep finished work for the next run, {}", resume=...))
        return ReadError("\n  ".join(messages), *(remedies if self._workers.total > 1 else ()))


def _settled(sample: Sample | None, which: int) -> Any:
    """What a part's result takes from its folder's sample."""
    if sample is None:
        return None
    return [
        (
            x.encoding.as_data(),
            sorted(x.encoding.objects(x.census)),
            x.backdrop,
            sorted(x.census.signs),
        )
        for x in sample.findings[which]
    ]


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
