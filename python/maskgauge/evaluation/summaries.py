"""From measurements, in order, to the rows and summaries of a Report."""

from __future__ import annotations

import typing
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from maskgauge._core import Gauge, Measurements, Scorer
from maskgauge.errors import InputError, Remedy
from maskgauge.evaluation.figures import summary_fields
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.protocols import Protocol
from maskgauge.protocols.curves import curve_pools
from maskgauge.scoring.aggregation import ScoreKind, kinds_of


class ScoredFrames(typing.Protocol):
    """The frames of one folder: a sequence, or a set of separate cases."""

    @property
    def name(self) -> str: ...
    @property
    def frames(self) -> Sequence[str]: ...
    @property
    def numbers(self) -> Sequence[int]: ...
    @property
    def cases(self) -> Sequence[str] | None: ...
    @property
    def category(self) -> str | None: ...


def record(
    clip: ScoredFrames,
    measurements: Iterable[Measurements],
    labels: Literal["all"] | Iterable[int],
    settings: Settings,
) -> Share:
    """Applies the temporal terms to batches of measurements, and takes each object's means."""
    protocol = settings.description
    gauge = Gauge(settings.metrics, labels)
    scorer = Scorer(gauge, protocol.count_empty)
    # Cases need no numbers of their own, and their rows are found again by their places.
    numbers = np.arange(len(clip.frames)) if clip.cases else np.asarray(clip.numbers, np.int64)
    done, curves = 0, []
    for batch in measurements:
        curves += [*batch.curves] if clip.cases and gauge.soft else []
        scorer.record_all(batch, numbers[done : (done := done + len(batch))], bool(clip.cases))
    if done != len(numbers):
        raise ValueError(f"{done} of the {len(numbers)} frames of {clip.name} were measured")

    columns, counted, diagonal, spurious = scorer.take_rows()
    place = np.searchsorted(numbers, columns["frame"])
    rows = {"sequence": place if clip.cases else np.zeros_like(place), **columns}
    rows |= {"frame": np.array(clip.frames, object)[place]}
    rows |= {"counted": counted, "diagonal": diagonal, "spurious": spurious}
    lengths = dict.fromkeys(clip.cases, 1) if clip.cases else {clip.name: len(numbers)}
    share = share_under(protocol, lengths, kinds_of(gauge), rows)
    share.absent = dict(zip(gauge.names, scorer.absent(), strict=True))
    if gauge.soft:  # Each case is a sequence of its own.
        share.pools |= curve_pools(curves or [scorer.summary().curves])
    if clip.category is not None:
        share.sequences["category"] = np.full(len(share.spurious), clip.category, object)
    return share


def share_under(
    protocol: Protocol,
    lengths: Mapping[str, int],
    kinds: Mapping[str, ScoreKind],
    rows: Mapping[str, Any],
) -> Share:
    """As `Share.of`, with the protocol's own scores of each frame and each object."""
    share = Share.of(lengths, kinds, rows, keep_absent=protocol.per_object is not None)
    if protocol.per_frame:
        share.frames |= protocol.per_frame(share.frames)
    if protocol.per_object:
        own = protocol.per_object(share.frames, share.row_objects, len(share.spurious))
        share.sequences |= own
        share.kinds |= {
            x: ScoreKind(x not in protocol.lower_is_better) for x in own if x not in kinds
        }
    return share


def summarize(shares: Sequence[Share], settings: Settings) -> dict[str, Any]:
    """The fields of a Report that hold its numbers."""
    share = Share.join(shares) if shares else Share.of({}, {})
    if shares and settings.description.per_object and not len(share.spurious):
        raise InputError(
            f"the reference is empty, and the protocol {settings.protocol} scores its objects",
            Remedy("check the reference, or leave out {}", protocol=None),
        )
    return summary_fields(share, vars(settings))
