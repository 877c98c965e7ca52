"""The two ways from a clip to its shares: through its masks, or straight from its annotations."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from maskgauge.evaluation.method import Measured, Method
from maskgauge.evaluation.share import Share
from maskgauge.evaluation.stretch import Outcome, Stretch, Watcher
from maskgauge.evaluation.workers import Workers
from maskgauge.files.encoding.encoding import Findings
from maskgauge.files.encoding.labeller import check_unchanged
from maskgauge.files.encoding.rules import Rules
from maskgauge.files.paired import PairedClip
from maskgauge.files.sample import Sample, blamed_on, take_sample

STILLS_IN_A_PART = 512


class PartResult(NamedTuple):
    """A part's result for one prediction. A part is a sequence, a volume, or some stills."""

    share: Any
    findings: tuple[Findings, Findings] | None = None  # None if no mask was decoded
    matches: dict[int, int] | None = None  # as in Measured


class Route(ABC):
    """Cuts a clip into parts for the workers, and concludes what they give back."""

    def __init__(
        self,
        methods: Sequence[Method],
        workers: Workers,
        keep_going: bool,
        watchers: Sequence[Watcher | None],
    ) -> None:
        self._methods, self._workers = methods, workers
        self._keep_going, self._watchers = keep_going, watchers
        self.rules = [each.rules() for each in methods]

    def _cut(self, clip: PairedClip, size: int, **fields: Any) -> list[Stretch]:
        count = len(clip.frames)
        parts = (clip.part(range(x, min(x + size, count))) for x in range(0, count, size))
        fields |= {"watchers": self._watchers, "keep_going": self._keep_going}
        return [Stretch(part, self._methods, self.rules, **fields) for part in parts]

    @abstractmethod
    def parts(self, clip: PairedClip) -> list[Stretch]:
        """Raises InputError if none of the clip can be scored."""

    def unscored(self, part: Stretch) -> Stretch:
        """The least work that still finds every bad file of the part."""
        return part

    @abstractmethod
    def conclude(self, clip: PairedClip, outcome: Outcome, which: int) -> PartResult:
        """`clip` has the part's frames that were measured, and `which` is the prediction."""


class FromAnnotations(Route):
    """For methods that read a clip themselves. Such a part is not cut among the workers."""

    def parts(self, clip: PairedClip) -> list[Stretch]:
        count = len(clip.frames)
        size = count if clip.cases is None else min(STILLS_IN_A_PART, max(count // 16, 32))
        return self._cut(clip, size, undecoded=True)

    def conclude(self, clip: PairedClip, outcome: Outcome, which: int) -> PartResult:
        shares = outcome.pieces[which]
        return PartResult(shares[0] if len(shares) == 1 else Share.join(shares))


class FromMasks(Route):
    def parts(self, clip: PairedClip) -> list[Stretch]:
        count = len(clip.frames)
        size = count if clip.cases is None else 1 if clip.volumes else STILLS_IN_A_PART
        # A folder of cases has one encoding, so it is sampled as a whole.
        sample = take_sample(clip, self.rules, self._keep_going) if count > size else None
        return self._cut(clip, size, sample=sample)

    def unscored(self, part: Stretch) -> Stretch:
        return part._replace(methods=[])

    def conclude(self, clip: PairedClip, outcome: Outcome, which: int) -> PartResult:
        findings = outcome.findings[which]
        if clip.cases is None:  # A folder of cases is checked once, when all its parts are done.
            check_findings(clip.name, findings, self.rules[which])
        own = clip.with_prediction(which)
        measured = self._measured(own, which, outcome.pieces[which], findings)
        return PartResult(self._methods[which].conclude(measured), findings, measured.matches)

    def _measured(
        self, clip: PairedClip, which: int, pieces: list[Any], findings: tuple[Findings, Findings]
    ) -> Measured:
        truth, claim = (each.encoding.objects(each.census) for each in findings)
        if regions := self.rules[which].regions:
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
        stretch = Stretch(clip, [method], [self.rules[which]], sample, renaming=renaming)
        [outcome] = self._workers.measure([stretch])
        if error := outcome.error or next((each.error for each in outcome.unread), None):
            raise error
        measured = self._measured(clip, which, outcome.pieces[0], findings)
        return measured._replace(prediction_labels=set(renaming.values()) - {0})


def check_findings(name: str, findings: tuple[Findings, Findings], rules: Rules) -> None:
    """Stretches that fit the sample one by one may still contradict it together."""
    first, second = findings
    with blamed_on(name):
        check_unchanged((first.encoding, second.encoding), (first.census, second.census), rules)
