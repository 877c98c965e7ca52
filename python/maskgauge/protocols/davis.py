"""The DAVIS benchmark: J and F, with their recall and decay."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from maskgauge.files.layout.listing import REFERENCES
from maskgauge.protocols.base import Protocol
from maskgauge.protocols.tables import Cells, beyond
from maskgauge.scoring.aggregation import Columns, means_by

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report


def _davis_frames(rows: Columns) -> Columns:
    return {"j_and_f": (rows["iou"] + rows["boundary_f"]) / 2}


def _davis_objects(rows: Columns, owner: NDArray[np.intp], objects: int) -> Columns:
    scores = {"j": rows["iou"], "f": rows["boundary_f"]}
    lengths = np.bincount(owner, minlength=objects)
    time = np.argsort(np.argsort(owner, kind="stable")) - (np.cumsum(lengths) - lengths)[owner]
    # A decay is the first quarter's mean less the last's. Neighbouring quarters share a frame.
    first, third = ((quarters * (lengths[owner] - 1) + 2) // 4 for quarters in (1, 3))
    early = means_by(np.where(time <= first, owner, -1), objects, scores)
    late = means_by(np.where(time >= third, owner, -1), objects, scores)
    means = means_by(owner, objects, scores)
    recalls = means_by(owner, objects, {name: x > 0.5 for name, x in scores.items()})
    figures = {"j_and_f": (means["j"] + means["f"]) / 2}
    for name in scores:
        figures |= {f"{name}_recall": recalls[name], f"{name}_decay": early[name] - late[name]}
    return figures


_DAVIS_HEADINGS = {
    "j_and_f": "J&F-Mean",
    "iou": "J-Mean",
    "j_recall": "J-Recall",
    "j_decay": "J-Decay",
    "boundary_f": "F-Mean",
    "f_recall": "F-Recall",
    "f_decay": "F-Decay",
}


def _davis_table(report: Report) -> Cells:
    objects, overall = report.sequences, report.overall
    pairs = zip(objects["sequence"], objects["label"], strict=True)
    table: Cells = {"Sequence": [*(f"{name}_{label}" for name, label in pairs), "Global"]}
    for name, heading in _DAVIS_HEADINGS.items():
        table[heading] = [f"{100 * value:5.1f}" for value in (*objects[name], overall[name])]
        table[heading] = [text.rjust(len(heading)) for text in table[heading]]
    return table | beyond(_DAVIS_HEADINGS, report)


DAVIS = Protocol(
    families=("overlap", "boundary"),
    nature="video",
    frames="inner",
    image_sets=("ImageSets/2017/val.txt", "ImageSets/480p/val.txt"),
    objects="reference",
    void="background",
    count_empty=True,
    per_frame=_davis_frames,
    per_object=_davis_objects,
    figure_names=("j_and_f", "j_recall", "j_decay", "f_recall", "f_decay"),
    lower_is_better=("j_decay", "f_decay"),
    table=_davis_table,
)

DAVIS_UNSUPERVISED = DAVIS._replace(
    method="maskgauge.evaluation.proposals:Proposals",
    frames="all",
    objects="matched",
    void="erased",
    layout=REFERENCES._replace(outer=("Annotations_unsupervised", "Annotations", "480p")),
)
