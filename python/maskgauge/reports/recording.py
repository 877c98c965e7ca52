"""The outlines of frames, kept as they are scored so that a page need not read them again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from maskgauge.errors import InputError
from maskgauge.files.encoding.rules import VOID
from maskgauge.reports.backdrops import jpeg
from maskgauge.reports.difference import difference_levels
from maskgauge.reports.reels import Shot, shots_of

if TYPE_CHECKING:
    from maskgauge.evaluation.settings import Settings
    from maskgauge.evaluation.stretch import Watcher
    from maskgauge.files.paired import PairedClip
    from maskgauge.files.reader import FramePair

MOST_BYTES = 1 << 26  # The rest of a larger run is read again, as far as the page has room for it.
MOST_VOLUMES = 4  # that are kept whole, since the picture of a moment needs more than outlines
_SHOT_BYTES = 500  # for Python's objects


def labels_in(pair: FramePair) -> set[int]:
    return {*pair.reference.values, *pair.prediction.values} - {VOID}


def shots_of_pair(frame: str, pair: FramePair, labels: Sequence[int]) -> list[Shot]:
    masks = pair.reference, pair.prediction
    shots = shots_of(frame, *masks, labels, void=VOID, valid=pair.valid, spacing=pair.spacing)
    if pair.levels is None or len(pair.reference.shape) != 2:
        return shots
    return [shots[0]._replace(difference=jpeg(difference_levels(pair), quality=85))]


def _bytes_of(shot: Shot) -> int:
    return _SHOT_BYTES + sum(map(len, shot.layers)) + len(shot.difference or "")


class Recorded(NamedTuple):
    frame: str
    labels: set[int]
    shots: list[Shot]
    pair: FramePair | None


class Recording:
    """Give `watch` to `evaluate`, and the recording itself to the page."""

    def __init__(self) -> None:
        # By prediction and sequence, then by the frame's number: threads deliver in any order.
        self._frames: dict[tuple[str, str], dict[int, Recorded]] = defaultdict(dict)
        self._bytes = self._volumes = 0

    def watch(self, prediction: str, settings: Settings) -> Watcher | None:
        """None where the prediction's objects get their labels only after they are matched."""
        is_matched = settings.rules().own_numbers or settings.description.by_instance
        return None if is_matched else partial(self._add, prediction, settings.spacing)

    def _add(
        self,
        prediction: str,
        spacing: Sequence[float] | None,
        clip: PairedClip,
        pairs: Sequence[FramePair],
    ) -> None:
        with suppress(InputError):  # The page says what cannot be drawn.
            for pair in pairs:
                if self._bytes > MOST_BYTES:
                    return
                pair = pair._replace(spacing=spacing) if spacing else pair
                frame, labels = clip.frames[pair.place], labels_in(pair)
                shots = shots_of_pair(frame, pair, sorted(labels))
                self._bytes += sum(map(_bytes_of, shots))
                self._volumes += clip.volumes
                whole = pair if clip.volumes and self._volumes <= MOST_VOLUMES else None
                frames = self._frames[prediction, clip.sequence_at(pair.place)]
                frames[clip.numbers[pair.place]] = Recorded(frame, labels, shots, whole)

    def frames(self, prediction: str, sequence: str) -> list[Recorded]:
        """In order. There may be fewer than were scored."""
        frames = self._frames.get((prediction, sequence), {})
        return [frames[number] for number in sorted(frames)]
