"""The overlap of a soft prediction at many thresholds, from one histogram of each frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from maskgauge._core import Measurements, measure_thresholds
from maskgauge.evaluation.families import Families
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.settings import Settings
from maskgauge.files.encoding.levels import levels_of
from maskgauge.files.encoding.rules import Rules
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.paired import PairedClip


def sweep_methods(
    settings: Settings, thresholds: Sequence[float], clips: Sequence[PairedClip]
) -> tuple[list[Method], list[PairedClip]] | None:
    """One method for each prediction, in place of one for each of its thresholds, and their clips.

    None unless overlap alone is asked for, and the thresholds cut levels and not confidences.
    """
    sources = (feed.source for clip in clips for feed in clip.feeds)
    if (
        settings.protocol is not None
        or any(metric["family"] != "overlap" for metric in settings.metrics)
        or any(isinstance(source, Annotated) for source in sources)
    ):
        return None
    clips = [clip._replace(predictions=clip.predictions[:: len(thresholds)]) for clip in clips]
    return [Thresholds(settings, thresholds) for _ in clips[0].predictions], clips


class Thresholds(Families):
    """Its share is a list, with a share for each threshold."""

    def __init__(self, settings: Settings, thresholds: Sequence[float]) -> None:
        # The files are read as for the lowest, which has the strictest checks of their scale.
        super().__init__(replace(settings, threshold=min(thresholds)))
        self._thresholds = thresholds
        self._has_one_object = True

    def rules(self) -> Rules:
        return super().rules()._replace(keeps_levels=True)

    def measure(self, batch: Batch) -> list[Measurements]:
        rows = []
        for frame in batch.frames:
            gauge = self.gauge(batch, frame.spacing)
            if frame.uncut is None:  # It is hard, or missing.
                rows.append(
                    [gauge.measure(frame.reference, frame.prediction)] * len(self._thresholds)
                )
            else:
                levels, white = frame.uncut
                cuts = levels_of(self._thresholds, white, levels.dtype)
                rows.append(measure_thresholds(gauge, frame.reference, levels, cuts, None))
        return [Measurements(column) for column in zip(*rows, strict=True)]

    def conclude(self, measured: Measured) -> list[Any]:
        conclude = super().conclude
        columns = zip(*measured.pieces, strict=True)
        return [conclude(measured._replace(pieces=[column])) for column in columns]

    def by_report(self, shares: Sequence[Any]) -> list[tuple[Settings, Sequence[Any]]]:
        cuts = zip(self._thresholds, zip(*shares, strict=True), strict=True)
        return [(replace(self.settings, threshold=threshold), own) for threshold, own in cuts]
