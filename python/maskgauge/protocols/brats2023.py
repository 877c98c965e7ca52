"""The lesion-wise Dice and HD95 of the BraTS challenges of 2023."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from maskgauge.files.layout.brats import list_cases
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.instances import counted_class_table
from maskgauge.scoring.aggregation import Columns, ScoreKind, add_up

# Each challenge's number of dilations, and the volume in mm³ up to which a lesion is not scored.
RULES = {"brats2023-gli": (3, 50.0), "brats2023-men": (1, 50.0), "brats2023-met": (1, 2.0)}
KINDS = {name: ScoreKind(name in ("tp", "dice")) for name in ("tp", "fp", "fn", "dice", "hd95")}
_MEANS = ("dice", "hd95")


def _class_figures(totals: Totals, _settings: Mapping[str, Any]) -> Columns:
    """Counts are added up over the cases, and scores are averaged."""
    rows = {name: totals["lesions"][name] for name in ("label", *KINDS)}
    sums = add_up(rows | {"cases": np.ones_like(rows["label"])}, ["label"])
    cases = sums.pop("cases")
    return sums | {name: sums[name] / cases for name in _MEANS}


def _figures(totals: Totals, settings: Mapping[str, Any]) -> dict[str, float]:
    classes = _class_figures(totals, settings)
    count = len(classes["label"]) or np.nan
    return {x: float(classes[x].sum()) / (count if x in _MEANS else 1) for x in KINDS}


BRATS_2023 = Protocol(
    default_metrics=(),
    method="maskgauge.evaluation.brats2023:Brats2023",
    nature="cases",
    listing=list_cases,
    figures=_figures,
    class_figures=_class_figures,
    figure_names=tuple(KINDS),
    score="dice",
    table=counted_class_table,
)
