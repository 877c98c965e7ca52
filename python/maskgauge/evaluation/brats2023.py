"""The method of BraTS 2023: a row of lesion-wise scores for each label or region of each case."""

from __future__ import annotations

import numpy as np

from maskgauge import _core
from maskgauge.errors import InputError, OptionError, Remedy
from maskgauge.evaluation.instances import masks_by_label
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.pooling import lengths_of, naming_frame
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.files.encoding.rules import VOID
from maskgauge.protocols.brats2023 import KINDS, RULES
from maskgauge.scoring.aggregation import Pool


class Brats2023(Method):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.metrics or 0 in settings.listed_labels:
            raise OptionError(
                "BraTS 2023 has its own scores, and does not score the background",
                Remedy("for other scores, use {}", protocol="lesions"),
            )

    def measure(self, batch: Batch) -> list[list[dict[str, float]]]:
        rule, cases = RULES[self.settings.protocol or ""], []
        for index, frame in enumerate(batch.frames):
            spacing = self.settings.spacing or frame.spacing
            with naming_frame(batch, index):
                if VOID in frame.reference.values:
                    raise InputError(
                        "BraTS 2023 has no rule for void voxels",
                        Remedy("use {}", protocol="lesions"),
                    )
                rows = [
                    {"label": label} | _core.brats2023(truth, mask, *rule, spacing, batch.threads)
                    for label, truth, mask in masks_by_label(frame, self.settings)
                ]
            cases.append(rows)
        return cases

    def conclude(self, measured: Measured) -> Share:
        cases = [case for piece in measured.pieces for case in piece]
        owners = np.repeat(np.arange(len(cases)), list(map(len, cases)))
        rows = {"sequence": owners, "frame": np.array(measured.clip.frames, object)[owners]}
        rows |= {x: np.array([row[x] for case in cases for row in case]) for x in cases[0][0]}
        pool = Pool({x: rows[x] for x in ("sequence", "label", *KINDS)}, None)
        return Share.of(lengths_of(measured), KINDS, rows, {"lesions": pool})
