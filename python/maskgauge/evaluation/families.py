"""The default method: the score families, on each object of each frame."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from maskgauge._core import FrameError, Gauge, Measurements, SoftMask, Trace
from maskgauge.errors import InputError
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.summaries import record
from maskgauge.files.encoding.doubts import nothing_scored
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.reader import FramePair

_TEMPORAL = ("perceptual", "matte", "matte_difference")


def _masks(frame: FramePair) -> tuple[Any, Any]:
    if frame.levels is None:
        return frame.shared or frame.reference, frame.prediction
    (truth, claim), trimap = frame.levels, frame.trimap and frame.trimap.levels
    return (
        SoftMask(truth.levels, "reference", truth.white, hard=frame.reference, trimap=trimap),
        SoftMask(claim.levels, "prediction", claim.white, hard=frame.prediction),
    )


class Families(Method):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.needs_lead_in = any(each["family"] in _TEMPORAL for each in settings.metrics)
        self._has_one_object = settings.is_soft

    def gauge(self, batch: Batch, spacing: Sequence[float] | None) -> Gauge:
        """For frames whose files give this spacing."""
        settings = self.settings
        spacing = settings.spacing or spacing
        if batch.memory.get("spacing", ()) != spacing:
            labels: Any = settings.listed_labels or "all"
            labels = None if self._has_one_object else labels
            void = [] if settings.is_soft else [VOID]
            gauge = Gauge(settings.metrics, labels, void, spacing, batch.threads)
            batch.memory.update(spacing=spacing, gauge=gauge)
        found: Gauge = batch.memory["gauge"]
        return found

    def measure(self, batch: Batch) -> list[Measurements]:
        trace = batch.memory.setdefault("trace", Trace())
        measured, start = [], 0
        for spacing, alike in groupby(batch.frames, lambda frame: frame.spacing):
            frames = [(*_masks(x), x.valid, x.follows) for x in alike]
            try:
                gauge = self.gauge(batch, spacing)
                measured.append(gauge.measure_all(frames, trace, batch.lead_in and start == 0))
            except FrameError as error:
                where = batch.describe(start + error.index)
                raise InputError(f"cannot score {where}: {error}") from None
            start += len(frames)
        return measured

    def labels(self, measured: Measured) -> Any:
        """The objects that get a row in every frame, or "all" for those that are in it."""
        truth, listed = measured.reference_labels, self.settings.listed_labels
        if self.settings.description.objects != "either":
            return sorted(truth & {*listed} if listed else truth)
        labels = truth | measured.prediction_labels
        return listed or ("all" if len(labels) > 1 else list(labels) or [1])

    def conclude(self, measured: Measured) -> Any:
        batches = (each for piece in measured.pieces for each in piece)
        share = record(measured.clip, batches, self.labels(measured), self.settings)
        counts = (share.frames[name].any() for name in ("tp", "fp", "fn", "tn"))
        if measured.clip.region is not None and not any(counts):
            raise nothing_scored(measured.clip.name)
        return share
