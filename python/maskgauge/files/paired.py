"""A reference's frames, each with its counterpart in every prediction."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import accumulate
from operator import sub
from typing import Any, NamedTuple

from maskgauge.files.sources import Files, Source


class Feed(NamedTuple):
    """Items of one source. None stands for an empty prediction."""

    source: Source
    items: Sequence[Any]


def taken(values: Sequence[Any], chosen: Sequence[int]) -> Sequence[Any]:
    """The values at ascending places."""
    if isinstance(chosen, range):
        return values[chosen.start : chosen.stop : chosen.step]
    return values if len(chosen) == len(values) else [values[place] for place in chosen]


def time_steps(numbers: Sequence[int] | None, count: int) -> Sequence[int]:
    """Frame numbers in which the shortest step is 1, so that 0, 5, 10, 20 lacks one frame."""
    steps = [] if numbers is None else list(map(sub, numbers[1:], numbers))
    shortest = min(steps, default=0)
    if shortest <= 0 or shortest == max(steps):
        return range(count)
    return array("q", accumulate((round(step / shortest) for step in steps), initial=0))


class PairedClip(NamedTuple):
    """One folder, or a part of it: a sequence, or a set of separate cases."""

    name: str
    frames: Sequence[str]
    numbers: Sequence[int]  # ascending; a gap restarts the temporal terms
    cases: Sequence[str] | None  # the names of the frames as sequences of their own
    reference: Feed
    predictions: list[Feed]
    given: Any = None  # a reference item that is not scored, but whose objects count
    region: Files | None = None  # the folder of ROI.bmp
    category: str | None = None
    volumes: bool = False
    trimaps: Feed | None = None

    @property
    def feeds(self) -> list[Feed]:
        return [self.reference, *self.predictions]

    def part(self, places: Sequence[int]) -> PairedClip:
        """The frames at these ascending places."""
        reference, *predictions = (Feed(x.source, taken(x.items, places)) for x in self.feeds)
        return self._replace(
            frames=taken(self.frames, places),
            numbers=taken(self.numbers, places),
            cases=None if self.cases is None else taken(self.cases, places),
            reference=reference,
            predictions=predictions,
            trimaps=self.trimaps and Feed(self.trimaps.source, taken(self.trimaps.items, places)),
        )

    def run_up(self, place: int) -> int:
        """The most frames that a video must decode before it can give this one."""
        return max((x.run_up(y[place]) for x, y in self.feeds if y[place] is not None), default=0)

    def with_prediction(self, which: int) -> PairedClip:
        return self._replace(predictions=[self.predictions[which]])

    def sequence_at(self, place: int) -> str:
        return self.name if self.cases is None else self.cases[place]
