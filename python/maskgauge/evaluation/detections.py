"""The method of the protocols that rank detections, in images or as tracks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from maskgauge import _core
from maskgauge.errors import OptionError, ReadError
from maskgauge.evaluation.matched_pairs import (
    MatchedFamilies,
    annotated_sides,
    category_names,
    matches_of,
    pairs_share,
)
from maskgauge.evaluation.method import Method
from maskgauge.evaluation.share import Share
from maskgauge.files.paired import PairedClip
from maskgauge.protocols.coco import POOL
from maskgauge.scoring.aggregation import Pool, ScoreKind
from maskgauge.scoring.detections import BOUNDARY

if TYPE_CHECKING:
    from maskgauge.scoring.aggregation import Columns


class RankedDetections(Method):
    def reads(self, clip: PairedClip) -> bool:
        sides = annotated_sides(clip)
        is_video = self.settings.description.nature == "video"
        if sides is None or any(side.is_video != is_video for side in sides):
            layout = "YouTube-VIS" if is_video else "COCO"
            raise OptionError(
                f"the protocol {self.settings.protocol} ranks the instances of {layout} JSON, and "
                "needs such a file on both sides"
            )
        return True

    def _boundary_width(self, clip: PairedClip) -> float | None:
        asked = (x for x in self.settings.metrics if x["family"] == "boundary_iou")
        return next((each["width"] for each in asked), None) if clip.cases else None

    def _instances(self, clip: PairedClip, threads: int) -> Columns:
        sides = annotated_sides(clip)
        assert sides
        truth, items = sides[0], clip.reference.items
        paired = truth.paired_with(items, sides[1], clip.predictions[0].items)
        scorer = _core.DetectionScorer(truth.is_video, self._boundary_width(clip))
        try:
            if truth.is_video:
                scorer.update_video(paired, truth.key)
            else:
                scorer.update_images(paired, range(len(items)), threads)
        except ValueError as error:
            raise ReadError(f"cannot read {error}") from None
        columns = scorer.columns()
        if truth.is_video:
            return {"sequence": np.zeros_like(columns["image"]), **columns}
        keys = np.array([item.number for item in items], np.int64)
        return {"sequence": columns["image"], **columns, "image": keys[columns["image"]]}

    def measure_clip(self, clip: PairedClip, threads: int) -> Share:
        instances = self._instances(clip, threads)
        # The references that count, and that are matched at IoU 0.5.
        found = (instances["rank"] < 0) & (instances["matched"] & ~instances["ignored"] & 1 == 1)
        place, truth, partner = (instances[x][found] for x in ("sequence", "id", "partner"))
        if not clip.cases and self.settings.metrics:  # A pair of tracks holds in all frames.
            place = np.repeat(np.arange(len(clip.frames)), len(truth))
            truth, partner = (np.tile(x, len(clip.frames)) for x in (truth, partner))
        pairs = {"place": place, "reference": truth, "label": truth, "prediction": partner}
        measurements = None
        if self.settings.metrics:
            families = MatchedFamilies(self.settings, matches_of(clip, pairs))
            measurements = families.measure_annotations(clip, threads)
        elif not clip.cases:
            pairs = {name: column[np.argsort(truth)] for name, column in pairs.items()}
        share = pairs_share(clip, self.settings, pairs, measurements)
        prefixes = ("", BOUNDARY) if BOUNDARY + "matched" in instances else ("",)
        names = (prefix + name for prefix in prefixes for name in _core.DETECTION_FIGURES)
        share.kinds = dict.fromkeys(names, ScoreKind(True)) | share.kinds
        share.pools[POOL] = Pool(instances, None)
        return share

    def names(self, clip: PairedClip) -> dict[int, str]:
        return category_names(clip)
