"""Semantic segmentation: one confusion matrix for the whole data set, and Cityscapes' benchmark."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.files.encoding.rules import VOID, Rules
from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.listing import PREDICTIONS, REFERENCES, Listing, list_clips
from maskgauge.files.output import StrPath
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.tables import Cells, class_table, shown_scores

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report

_SHOWN = ("iou", "dice", "precision", "accuracy")


def _cells(totals: Totals) -> NDArray[np.int64]:
    columns = totals["confusion"]
    return np.column_stack([columns[name] for name in ("reference", "prediction", "pixels")])


def _confusion(totals: Totals, settings: Mapping[str, Any]) -> _core.Confusion:
    """Unless the classes are listed, they are the values that occur."""
    cells = _cells(totals)
    listed = settings["labels"] if isinstance(settings["labels"], list) else None
    classes = listed or [VOID, *np.unique(cells[:, :2]).tolist()]
    confusion = _core.Confusion(classes, [VOID, *settings["ignore"]], 1)
    confusion.add(cells)
    return confusion


def _semantic_classes(totals: Totals, settings: Mapping[str, Any]) -> dict[str, Any]:
    scores = _confusion(totals, settings).class_scores()
    own = {"label": scores["label"], "pixels": scores["tp"] + scores["fn"]}
    return own | {name: scores[name] for name in _SHOWN}


def _semantic_rules(rules: Rules) -> Rules:
    """Classes that are listed are checked, and not picked out."""
    return rules._replace(labels=rules.labels and "all", zero_is_class=True)


def _with_row(table: Cells, row: Mapping[str, Any]) -> Cells:
    return {heading: [*cells, row.get(heading, "")] for heading, cells in table.items()}


def _without_nan(table: Cells) -> Cells:
    return {heading: ["" if x != x else x for x in cells] for heading, cells in table.items()}


def _semantic_table(report: Report) -> Cells:
    """After the mean over the classes comes the mean over the pixels."""
    row = {"iou": report.overall["fwiou"], "accuracy": report.overall["pixel_accuracy"]}
    table = _with_row(class_table(report), {"class": "by pixels"} | row)
    return _without_nan(table) | _family_means(report, len(table["class"]))


def _family_means(report: Report, rows: int) -> Cells:
    """The families are scored on the objects of each image, and so have only their mean here."""
    own = {*report.protocol.figure_names, *_SHOWN, "recall"}
    others = (name for name in shown_scores(report) if name not in own)
    return {name: [*[""] * (rows - 2), report.overall[name], ""] for name in others}


SEMANTIC = Protocol(
    default_metrics=(),
    method="maskgauge.evaluation.classes:Classes",
    nature="cases",
    rules=_semantic_rules,
    figures=lambda totals, settings: _confusion(totals, settings).summary(),
    class_figures=_semantic_classes,
    class_means={"miou": "iou", "mean_dice": "dice", "mean_accuracy": "accuracy"},
    figure_names=("miou", "mean_dice", "mean_accuracy", "pixel_accuracy", "fwiou"),
    score="miou",
    table=_semantic_table,
)


def _cityscapes(totals: Totals) -> tuple[dict[str, float], _core._Groups, _core._Groups]:
    confusion = _core.cityscapes_confusion()
    confusion.add(_cells(totals))
    found = totals["instances"]
    rows = np.c_[found["label"], np.reshape(found["sums"], (-1, 3))]
    return _core.cityscapes_scores(confusion, None if 0 in found["label"] else rows)


def _cityscapes_classes(totals: Totals, _settings: Mapping[str, Any]) -> dict[str, Any]:
    label, _, iou, iiou = zip(*_cityscapes(totals)[1], strict=True)
    return {"label": label, "iou": iou, "iiou": iiou}


def _cityscapes_table(report: Report) -> Cells:
    """The classes, and then the categories."""
    table = _with_row(class_table(report), {})
    table |= _family_means(report, len(table["class"]))
    figures, _, categories = _cityscapes({x: y.total() for x, y in report.pools.items()})
    mean = (0, "all", figures["category_miou"], figures["category_iiou"])
    for _, name, iou, iiou in (*categories, mean):
        table = _with_row(table, {"class": f"category: {name}", "iou": iou, "iiou": iiou})
    return _without_nan(table)


def _list_cityscapes(path: StrPath, stack: Stack, reference: Listing | None) -> Listing:
    """The files beside the labelIds are the data set's own, and need no note."""
    if reference is not None:
        return list_clips(path, stack, PREDICTIONS)
    layout = REFERENCES._replace(marks=(("gtFine_labelIds",),))
    return list_clips(path, stack, layout)._replace(notes=())


CITYSCAPES = Protocol(
    default_metrics=(),
    method="maskgauge.evaluation.classes:Cityscapes",
    nature="cases",
    listing=_list_cityscapes,
    rules=lambda rules: rules._replace(labels="all", palette=rules.palette or "index"),
    figures=lambda totals, _settings: _cityscapes(totals)[0],
    class_figures=_cityscapes_classes,
    class_means={"miou": "iou"},
    figure_names=("miou", "iiou", "category_miou", "category_iiou"),
    score="miou",
    table=_cityscapes_table,
)
