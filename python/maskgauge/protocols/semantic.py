"""Semantic segmentation: one confusion matrix for the whole data set, and Cityscapes' benchmark."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.files.encoding.rules import VOID, Rules
from maskgauge.files.layout.listing import REFERENCES
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.tables import Cells, class_table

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
    table = class_table(report)
    figures, _, categories = _cityscapes({x: y.total() for x, y in report.pools.items()})
    mean = (0, "all", figures["category_miou"], figures["category_iiou"])
    for _, name, iou, iiou in (*categories, mean):
        row = {"class": f"category: {name}", "iou": iou, "iiou": iiou}
        for heading, cells in table.items():
            cells.append(row.get(heading, ""))
    return {name: ["" if x != x else x for x in cells] for name, cells in table.items()}


CITYSCAPES = Protocol(
    default_metrics=(),
    method="maskgauge.evaluation.classes:Cityscapes",
    nature="cases",
    layout=REFERENCES._replace(marks=(("gtFine_labelIds",),)),
    rules=lambda rules: rules._replace(labels="all", palette=rules.palette or "index"),
    figures=lambda totals, _settings: _cityscapes(totals)[0],
    class_figures=_cityscapes_classes,
    class_means={"miou": "iou"},
    figure_names=("miou", "iiou", "category_miou", "category_iiou"),
    score="miou",
    table=_cityscapes_table,
)
