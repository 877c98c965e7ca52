"""The CDnet benchmark: counts pooled over a video, then means over categories."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.files.encoding.rules import VOID
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.tables import Cells, beyond
from maskgauge.scoring.aggregation import Columns, add_up, means_by

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report

_COUNTS = ("tp", "fp", "fn", "tn")
_CDNET_HEADINGS = {
    "recall": "Recall",
    "specificity": "Specificity",
    "fpr": "FPR",
    "fnr": "FNR",
    "pwc": "PWC",
    "precision": "Precision",
    "f_measure": "F-Measure",
}


def _ratio(part: Any, whole: Any, of_nothing: Any) -> Any:
    return np.where(whole > 0, part / np.maximum(whole, 1), of_nothing)


def _cdnet_videos(rows: Columns, owner: NDArray[np.intp], _videos: int) -> Columns:
    totals = add_up({"video": owner} | {name: rows[name] for name in _COUNTS}, ["video"])
    tp, fp, fn, tn = counts = [totals[name].astype(float) for name in _COUNTS]
    perfect = tp + fp + fn == 0
    return dict(zip(_COUNTS, counts, strict=True)) | {
        "recall": _ratio(tp, tp + fn, perfect),
        "specificity": _ratio(tn, fp + tn, 1),
        "fpr": _ratio(fp, fp + tn, 0),
        "fnr": _ratio(fn, tp + fn, 0),
        "pwc": _ratio(100 * (fp + fn), tp + fp + fn + tn, 0),
        "precision": _ratio(tp, tp + fp, perfect),
        "f_measure": _ratio(2 * tp, 2 * tp + fp + fn, perfect),
    }


def _categories(videos: Columns) -> tuple[list[str], Columns]:
    """The categories, and each score's mean in each."""
    own = videos.get("category", [""] * len(videos["label"]))
    places = {name: place for place, name in enumerate(dict.fromkeys(own))}
    scores = {name: column for name, column in videos.items() if column.dtype.kind == "f"}
    return list(places), means_by([places[name] for name in own], len(places), scores)


def _cdnet_figures(totals: Totals, _settings: Mapping[str, Any]) -> dict[str, float]:
    videos = totals["objects"]
    categories, means = _categories(videos)
    overall = means_by([0] * len(categories), 1, means)
    if categories:
        overall |= add_up({name: videos[name] for name in _COUNTS}, [])
    return {name: float(value[0]) for name, value in overall.items()}


def _cdnet_table(report: Report) -> Cells:
    videos = report.sequences
    categories, means = _categories(videos)
    table: Cells = {
        "Category": [*videos["category"], *categories, "Overall"],
        "Video": [name.rpartition("/")[2] for name in videos["sequence"]],
    }
    table["Video"] += ["(mean)"] * len(categories) + [""]
    extra = beyond(_CDNET_HEADINGS, report)
    for name, heading in (_CDNET_HEADINGS | {name: name for name in extra}).items():
        table[heading] = [*videos[name].tolist(), *means[name].tolist(), report.overall[name]]
    return table


CDNET = Protocol(
    families=("overlap",),
    nature="video",
    frames="roi",
    classes=((0, 0), (50, 0), (85, VOID), (170, VOID), (255, 1)),
    per_object=_cdnet_videos,
    lower_is_better=("fpr", "fnr", "pwc"),
    figures=_cdnet_figures,
    figure_names=("specificity", "fpr", "fnr", "pwc", "f_measure"),
    table=_cdnet_table,
)
