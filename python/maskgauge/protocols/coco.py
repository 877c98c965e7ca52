"""COCO's mask AP (Lin et al., ECCV 2014), and that of YouTube-VIS (Yang et al., ICCV 2019)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from maskgauge._core import DETECTION_FIGURES
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.events import Event

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report
    from maskgauge.protocols.tables import Cells

POOL = "instances"
_REFERENCE = -1  # in place of a rank


def _both(totals: Totals) -> tuple[dict[str, float], Mapping[str, Any]]:
    from maskgauge.scoring.detections import detection_figures

    return detection_figures(totals[POOL])


def _figures(totals: Totals, settings: Mapping[str, Any]) -> dict[str, float]:
    return _both(totals)[0]


def _class_figures(totals: Totals, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    return _both(totals)[1]


def _table(report: Report) -> Cells:
    """The kit's twelve figures are the last row, below those of the categories."""
    from maskgauge.protocols.tables import instance_table

    shown = [*DETECTION_FIGURES, "boundary_ap", "boundary_ap50", "boundary_ap75"]
    return instance_table(report, ["references", "detections"], shown)


def _events(report: Report) -> list[Event]:
    """At IoU 0.5: the misses, and then the false detections, the most confident first."""
    import numpy as np

    rows, names = report.pools[POOL].columns, list(report.lengths)
    wrong = np.flatnonzero((rows["matched"] | rows["ignored"]) & 1 == 0)
    wrong = wrong[np.lexsort((-rows["confidence"][wrong], rows["rank"][wrong] != _REFERENCE))]
    columns = (
        rows[x][wrong].tolist() for x in ("sequence", "category", "id", "rank", "confidence")
    )
    events = []
    for place, category, number, rank, confidence in zip(*columns, strict=True):
        length = report.lengths[names[place]]
        where = names[place], 0, length - 1, length, category
        if rank == _REFERENCE:
            events.append(Event("miss", *where, reference=number))
        else:
            events.append(Event("false_detection", *where, None, number, None, confidence))
    return events


COCO = Protocol(
    method="maskgauge.evaluation.detections:RankedDetections",
    nature="cases",
    by_instance=True,
    default_metrics=(),
    figures=_figures,
    class_figures=_class_figures,
    figure_names=(*DETECTION_FIGURES, *("boundary_" + name for name in DETECTION_FIGURES)),
    undefined=-1,
    score="ap",
    table=_table,
    events=_events,
)
YOUTUBE_VIS = COCO._replace(nature="video", figure_names=DETECTION_FIGURES)
