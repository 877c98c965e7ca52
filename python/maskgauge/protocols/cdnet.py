"""The CDnet benchmark: counts pooled over a video, then means over categories."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import compress

from maskgauge.evaluation.columns import Columns, mean_of
from maskgauge.files.encoding.values import VOID
from maskgauge.protocols.base import Cells, Protocol, beyond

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


def _cdnet_video(rows: Columns) -> dict[str, float]:
    tp, fp, fn, tn = (float(sum(rows[name])) for name in _COUNTS)
    perfect = float(tp + fp + fn == 0)
    recall = tp / (tp + fn) if tp else perfect
    fpr = fp / (fp + tn) if fp else 0.0
    return dict(zip(_COUNTS, (tp, fp, fn, tn), strict=True)) | {
        "recall": recall,
        "specificity": tn / (fp + tn) if fp else 1.0,
        "fpr": fpr,
        "fnr": fn / (tp + fn) if fn else 0.0,
        "pwc": 100 * (fp + fn) / (tp + fp + fn + tn) if fp + fn else 0.0,
        "precision": tp / (tp + fp) if tp else perfect,
        "f_measure": 2 * tp / (2 * tp + fp + fn) if tp else perfect,
    }


def _categories(objects: Columns, names: Iterable[str]) -> dict[str, dict[str, float]]:
    def means(category: str) -> dict[str, float]:
        own = [each == category for each in objects["category"]]
        return {name: mean_of(list(compress(objects[name], own))) for name in names}

    return {category: means(category) for category in dict.fromkeys(objects["category"])}


def _cdnet_overall(objects: Columns, names: Iterable[str]) -> dict[str, float]:
    categories = _categories(objects, names).values()
    means = {name: mean_of([each[name] for each in categories]) for name in names}
    return means | {name: float(sum(objects[name])) for name in _COUNTS}


def _cdnet_table(objects: Columns, overall: Mapping[str, float]) -> Cells:
    means = _categories(objects, overall)
    table: Cells = {
        "Category": [*objects["category"], *means, "Overall"],
        "Video": [name.rpartition("/")[2] for name in objects["sequence"]],
    }
    table["Video"] += ["(mean)"] * len(means) + [""]
    extra = beyond(_CDNET_HEADINGS, objects, overall)
    for name, heading in (_CDNET_HEADINGS | {name: name for name in extra}).items():
        by_category = (each[name] for each in means.values())
        table[heading] = [*objects[name].tolist(), *by_category, overall[name]]
    return table


CDNET = Protocol(
    families=("overlap",),
    frames="roi",
    classes=((0, 0), (50, 0), (85, VOID), (170, VOID), (255, 1)),
    per_object=_cdnet_video,
    lower_is_better=("fpr", "fnr", "pwc"),
    overall=_cdnet_overall,
    table=_cdnet_table,
)
