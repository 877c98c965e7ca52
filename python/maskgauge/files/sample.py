"""Settling a clip's encodings from a sample of its frames, before any is scored."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from maskgauge.errors import InputError, ReadError
from maskgauge.files.decoding import Row, batch_size, decode_rows, opened, shape_of
from maskgauge.files.encoding.backgrounds import checked_backgrounds
from maskgauge.files.encoding.census import Census
from maskgauge.files.encoding.encoding import Encoding, Findings
from maskgauge.files.encoding.evidence import check_blending, is_layered
from maskgauge.files.encoding.forms import forms_of
from maskgauge.files.encoding.levels import hardened, tops_in_doubt
from maskgauge.files.encoding.names import numbered_as
from maskgauge.files.encoding.rules import PREDICTION, REFERENCE, Rules
from maskgauge.files.encoding.settle import settle
from maskgauge.files.formats.stored import GREY, WHITE, Soft, Stored
from maskgauge.files.paired import Feed, PairedClip
from maskgauge.files.resizing import fitted

_SAMPLE_PIXELS = 1_600_000
_FEWEST, _FEWEST_STILLS, _MOST = 3, 8, 16
_MOST_DAMAGED = 16
_MOST_REFUSED = 4  # If more cases of a sample are unfit, the fault lies with their folder.


@dataclass
class Sample:
    findings: list[tuple[Findings, Findings]]  # for each prediction
    first: tuple[str, tuple[int, ...]] | None  # the name and the shape of a frame
    rows: dict[int, Row] = field(default_factory=dict)  # by frame number, so none is read twice
    refused: dict[int, InputError] = field(default_factory=dict)  # cases, by frame number

    def note_first(self, clip: PairedClip, place: int, row: Row) -> None:
        column = int(row[0] is None)  # Masks alone are a prediction without a reference.
        if self.first is None and isinstance(decoded := row[column], (Stored, Soft)):
            source, items = clip.feeds[column]
            self.first = source.describe(items[place]), shape_of(decoded)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sample, (self.findings, self.first, {}, self.refused)


class _UnfitFrameError(Exception):
    """A sampled frame is refused for what it holds itself, whatever the others hold."""

    def __init__(self, number: int, error: InputError) -> None:
        self.number, self.error = number, error


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.within(place) from None


def hard_pair(
    row: Row, which: int, rules: Rules, censuses: Sequence[Census], clip: PairedClip, place: int
) -> tuple[Stored | None, Stored | None]:
    """A row's reference and one of its predictions, in whole numbers of one numbering."""
    pair: list[Stored | None] = []
    for side, column in ((REFERENCE, 0), (PREDICTION, 1 + which)):
        decoded, (source, items) = row[column], clip.feeds[column]
        if not isinstance(decoded, (Stored, Soft)):
            pair.append(None)
            continue
        with blamed_on(source.describe(items[place])):
            if isinstance(decoded, Soft):
                decoded = hardened(decoded, rules, side, censuses[side])
            if side == PREDICTION and pair[0] is not None:
                decoded = numbered_as(pair[0], decoded, rules)
        pair.append(decoded)
    return pair[0], pair[1]


class _Candidate:
    """What the sample shows of the reference and one prediction."""

    def __init__(self, clip: PairedClip, which: int, rules: Rules) -> None:
        self.clip, self.which, self.rules = clip, which, rules
        self.censuses = Census(), Census()
        # The frames that brought something new, or that were spread over the clip.
        self.frames: dict[int, tuple[Stored | None, Stored | None]] = {}

    def add(self, place: int, row: Row, *, keep: bool) -> None:
        try:
            pair = hard_pair(row, self.which, self.rules, self.censuses, self.clip, place)
        except InputError as error:
            raise _UnfitFrameError(self.clip.numbers[place], error) from None
        new = [x.add(y.contents) for x, y in zip(self.censuses, pair, strict=True) if y]
        if keep or (any(new) and len(self.frames) < 2 * _MOST):
            self.frames[place] = pair

    def is_clear(self) -> bool:
        """Whether further frames are unlikely to contradict these."""
        feeds = self.clip.reference, self.clip.predictions[self.which]
        return all(
            _is_clear(census, self.rules.thresholds[side])
            or all(item is None for item in feed.items)
            for side, (census, feed) in enumerate(zip(self.censuses, feeds, strict=True))
        )

    def findings(self) -> tuple[Findings, Findings]:
        clip, rules = self.clip, self.rules
        if rules.may_be_soft:
            self._check_blending()
        with blamed_on(clip.name):
            encodings = settle(*self.censuses, rules)
            first, second = map(Findings, encodings, self.censuses)
            frames = self._of(REFERENCE), self._of(PREDICTION)
            first, second = checked_backgrounds((first, second), frames, rules)
        if rules.says_nothing and not rules.own_numbers:
            self._look_for_layers(first, second)
        return first, second

    def _of(self, side: int) -> list[Stored]:
        return [frame for pair in self.frames.values() if (frame := pair[side])]

    def _check_blending(self) -> None:
        """On the frame with the most values. Forms and ignored values are all that it needs."""
        with blamed_on(self.clip.name):
            forms = forms_of(*self.censuses, self.rules.palette)
        feeds = self.clip.reference, self.clip.predictions[self.which]
        for side, (source, items) in enumerate(feeds):
            own = {place: x for place, pair in self.frames.items() if (x := pair[side])}
            if own and not self.rules.classes:
                place = max(own, key=lambda each: len(own[each].contents.values))
                unscored = self.rules.ignore | self.censuses[side].void
                encoding = Encoding(forms[side], dict.fromkeys(unscored, 0))
                try:
                    check_blending(own[place], encoding, side)
                except InputError as error:
                    named = error.within(source.describe(items[place]))
                    raise _UnfitFrameError(self.clip.numbers[place], named) from None

    def _look_for_layers(self, *findings: Findings) -> None:
        whole = [(x, y) for x, y in self.frames.values() if x and y]
        for side, pairs in ((PREDICTION, whole), (REFERENCE, [(y, x) for x, y in whole])):
            own, other = findings[side], findings[1 - side]
            lone = other.encoding.objects(other.census)
            if len(lone) == 1 and is_layered(pairs, min(lone), own.encoding):
                own.census.signs.add("layered")


def _is_clear(census: Census, threshold: float | None) -> bool:
    if threshold is not None and any(
        top < max(white, 1.5) for white, top in tops_in_doubt(census.tops, threshold)
    ):
        return False  # These frames may just be faint.
    if "lossy" in census.signs or "cut" in census.numbers or "ids" in census.numbers:
        return True
    numbers = {entry.number for entry in census.entries}.union(*census.numbers.values())
    if census.entries and numbers == {0, WHITE}:  # In a colour palette, this may yet be void.
        return (WHITE, WHITE * GREY) in census.entries
    return len(numbers) > 1 or len(census.entries) > 1


def _spread(clip: PairedClip, shape: Sequence[int]) -> list[int]:
    """The places to sample after the first."""
    fewest = 1 if clip.volumes else _FEWEST if clip.cases is None else _FEWEST_STILLS
    count = max(fewest, min(_MOST, _SAMPLE_PIXELS // max(1, math.prod(shape))))
    last = len(clip.frames) - 1
    places = (step * last // (count - 1) for step in range(1, count))
    return sorted({max(0, place - clip.run_up(place)) for place in places} - {0})


class _Sampler:
    def __init__(self, clip: PairedClip, feeds: Sequence[Feed], rules: Sequence[Rules]) -> None:
        self.clip, self.feeds = clip, feeds
        self.candidates = [_Candidate(clip, which, each) for which, each in enumerate(rules)]
        self.sample = Sample([], None)
        self.damaged = 0

    @property
    def shape(self) -> tuple[int, ...]:
        return self.sample.first[1] if self.sample.first else ()

    def take(self, places: Sequence[int], *, keep: bool) -> None:
        rules = [candidate.rules for candidate in self.candidates]
        rows = (fitted(row, rules) for row in decode_rows(self.feeds, places))
        for place, row in zip(places, rows, strict=True):
            for decoded in row:
                if isinstance(decoded, ReadError):
                    if any(remedy.keywords for remedy in decoded.remedies):
                        # An option is lacking, and the other frames are likely to say so too.
                        raise _UnfitFrameError(self.clip.numbers[place], decoded)
                    self.damaged += 1
            self.sample.note_first(self.clip, place, row)
            for candidate in self.candidates:
                candidate.add(place, row, keep=keep)
            if keep:
                self.sample.rows[self.clip.numbers[place]] = row

    def read_until_clear(self) -> None:
        """Until a side has shown an object, nothing is known of how it draws one."""
        numbers, start, size = self.clip.numbers, 1, 1
        while start < len(numbers) and self.damaged < _MOST_DAMAGED:
            if all(candidate.is_clear() for candidate in self.candidates):
                return
            places = range(start, min(start + size, len(numbers)))
            self.take([x for x in places if numbers[x] not in self.sample.rows], keep=False)
            start, size = places.stop, min(2 * size, batch_size(self.shape))


def take_sample(clip: PairedClip, rules: Sequence[Rules], keep_going: bool = False) -> Sample:
    """`rules` has those of each prediction. A damaged file is passed over; scoring names it.

    With `keep_going`, so are a few separate cases whose values cannot be used.
    """
    refused: dict[int, InputError] = {}
    most = min(_MOST_REFUSED, len(clip.frames) - 1) if keep_going and clip.cases else 0
    others = clip
    while len(refused) <= most:
        try:
            return replace(_sample_of(others, rules), refused=refused)
        except _UnfitFrameError as unfit:
            refused[unfit.number] = unfit.error
        others = clip.part([x for x, number in enumerate(clip.numbers) if number not in refused])
    raise next(iter(refused.values()))


def _sample_of(clip: PairedClip, rules: Sequence[Rules]) -> Sample:
    with opened(clip.feeds) as feeds:
        sampler = _Sampler(clip, feeds, rules)
        sampler.take([0], keep=True)
        if clip.given is not None:
            _add_given(clip, sampler.candidates)
        first = [each for each in sampler.sample.rows[clip.numbers[0]] if each is not None]
        if not all(isinstance(each, Soft) and each.white for each in first):  # Lossy is one object.
            sampler.take(_spread(clip, sampler.shape), keep=True)
        sampler.read_until_clear()
    sampler.sample.findings = [candidate.findings() for candidate in sampler.candidates]
    return sampler.sample


def _add_given(clip: PairedClip, candidates: Sequence[_Candidate]) -> None:
    source = clip.reference.source
    decoded = source.read(clip.given)
    alone = clip._replace(reference=Feed(source, [clip.given]))
    for each in candidates:
        row = (decoded, *[None] * len(candidates))
        frame, _ = hard_pair(row, each.which, each.rules, each.censuses, alone, 0)
        if frame is not None:
            each.censuses[REFERENCE].add(frame.contents)
