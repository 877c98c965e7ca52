"""Reading a report's masks again, to show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskgauge._core import PackedMask
from maskgauge.errors import InputError
from maskgauge.evaluation.matched_pairs import Partners
from maskgauge.evaluation.plan import make_plan
from maskgauge.evaluation.settings import Settings
from maskgauge.files.decoding import decode_rows
from maskgauge.files.encoding.census import Census
from maskgauge.files.encoding.encoding import Findings
from maskgauge.files.encoding.readings import encodings_of
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair, Reader
from maskgauge.files.sample import Sample
from maskgauge.scoring.aggregation import Columns


class FrameMasks(NamedTuple):
    """One object in one frame. `score(reference, prediction, valid=..., spacing=...)` scores it."""

    reference: NDArray[np.bool_]
    prediction: NDArray[np.bool_]
    valid: NDArray[np.bool_] | None
    spacing: Sequence[float] | None


class Reloader:
    """Reads under the encodings that the report keeps."""

    def __init__(
        self,
        reference: str,
        prediction: str,
        settings: dict[str, Any],
        readings: dict[str, Any],
        rows: Columns,
    ) -> None:
        self._settings = Settings(**{x: y for x, y in settings.items() if x != "trimap"})
        self._method = self._settings.method()
        self._readings = readings
        self._partners = (
            Partners(rows, self._settings) if self._settings.description.by_instance else None
        )
        self._sequences: dict[str, tuple[PairedClip, range]] = {}
        for clip in make_plan(reference, [prediction], self._settings, keep_going=True).clips:
            if clip.cases is None:
                self._sequences[clip.name] = clip, range(len(clip.frames))
            for place, case in enumerate(clip.cases or ()):
                self._sequences[case] = clip, range(place, place + 1)

    def frame_at(self, sequence: str, place: int) -> str:
        """The name of a sequence's frame, by its place from 0."""
        clip, places = self._sequences.get(sequence, (None, range(0)))
        if clip is None or place >= len(places):
            raise InputError(f"the files hold no scored frame {place} of {sequence}")
        return clip.frames[places[place]]

    def pairs(
        self, sequence: str, frames: Sequence[str] | None = None
    ) -> Iterator[tuple[str, FramePair]]:
        """All or some frames of a sequence, each with its name, in order and as they were scored.

        A frame that cannot be read is left out, unless it was asked for by name.
        """
        whole, places = self._sequences.get(sequence, (None, range(0)))
        undecoded = whole is not None and self._settings.method().reads(whole)
        if whole is None or not (undecoded or whole.name in self._readings):
            raise InputError(f"the files hold no scored sequence {sequence}")
        wanted = None if frames is None else set(frames)
        clip = whole.part(
            places if wanted is None else [x for x in places if whole.frames[x] in wanted]
        )
        if lacking := (wanted or set()) - {*clip.frames}:
            raise InputError(f"the files hold no scored frame {min(lacking)} of {sequence}")
        if undecoded:
            assert self._partners
            yield from self._partners.instances(clip)
            return
        reading = self._readings[clip.name]
        reader = Reader(clip, self._sample(clip, reading), [self._settings.rules()], check=False)
        matches = reading.get("matches") if isinstance(reading, dict) else None
        for [batch] in reader.batches():
            for pair in batch:
                pair = pair._replace(spacing=self._settings.spacing or pair.spacing)
                if self._partners:
                    pair = self._partners.renamed(clip, pair)
                elif matches is not None:
                    pair = pair._replace(prediction=pair.prediction.relabeled(dict(matches)))
                yield clip.frames[pair.place], self._method.as_scored(clip, pair)
        if wanted and reader.unread:
            raise reader.unread[0].error

    def _sample(self, clip: PairedClip, reading: Any) -> Sample:
        first, second = encodings_of(reading, self._settings.threshold)
        sample = Sample([(Findings(first, Census()), Findings(second, Census()))], None)
        if clip.frames:
            [row] = decode_rows(clip.feeds, [0])
            sample.rows[clip.numbers[0]] = row
            sample.note_first(clip, 0, row)
        return sample

    def masks(self, sequence: str, frame: str, label: int) -> FrameMasks:
        [(_, pair)] = self.pairs(sequence, [frame])
        valid = ~_pixels(pair.reference, VOID) if VOID in pair.reference.values else None
        if pair.valid is not None:
            valid = _pixels(pair.valid, 1) & (True if valid is None else valid)
        return FrameMasks(
            _pixels(pair.reference, label), _pixels(pair.prediction, label), valid, pair.spacing
        )


def _pixels(mask: PackedMask, label: int) -> NDArray[np.bool_]:
    return mask.relabeled({label: 1}).unpack(np.uint8).view(bool)
