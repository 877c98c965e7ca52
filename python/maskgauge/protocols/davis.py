"""The DAVIS benchmark: J and F, with their recall and decay."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from maskgauge.evaluation.columns import Columns, floats, mean_of
from maskgauge.files.layout.listing import REFERENCES
from maskgauge.protocols.base import Cells, Protocol, beyond


def _object_names(objects: Columns) -> list[str]:
    pairs = zip(objects["sequence"], objects["label"], strict=True)
    return [f"{sequence}_{label}" for sequence, label in pairs]


def _recall(scores: Sequence[float]) -> float:
    return sum(score > 0.5 for score in scores) / len(scores)


def _decay(scores: Sequence[float]) -> float:
    """The first quarter's mean less the last's. Neighbouring quarters share a frame."""
    first, third = ((quarters * (len(scores) - 1) + 2) // 4 for quarters in (1, 3))
    return mean_of(scores[: first + 1]) - mean_of(scores[third:])


def _davis_frames(rows: Columns) -> Columns:
    pairs = zip(rows["iou"], rows["boundary_f"], strict=True)
    return {"j_and_f": floats((j + f) / 2 for j, f in pairs)}


def _davis_object(rows: Columns) -> dict[str, float]:
    j, f = rows["iou"], rows["boundary_f"]
    return {
        "j_and_f": (mean_of(j) + mean_of(f)) / 2,
        "j_recall": _recall(j),
        "j_decay": _decay(j),
        "f_recall": _recall(f),
        "f_decay": _decay(f),
    }


_DAVIS_HEADINGS = {
    "j_and_f": "J&F-Mean",
    "iou": "J-Mean",
    "j_recall": "J-Recall",
    "j_decay": "J-Decay",
    "boundary_f": "F-Mean",
    "f_recall": "F-Recall",
    "f_decay": "F-Decay",
}


def _davis_table(objects: Columns, overall: Mapping[str, float]) -> Cells:
    table: Cells = {"Sequence": [*_object_names(objects), "Global"]}
    for name, heading in _DAVIS_HEADINGS.items():
        table[heading] = [f"{100 * value:5.1f}" for value in (*objects[name], overall[name])]
        table[heading] = [text.rjust(len(heading)) for text in table[heading]]
    return table | beyond(_DAVIS_HEADINGS, objects, overall)


DAVIS = Protocol(
    families=("overlap", "boundary"),
    frames="inner",
    image_sets=("ImageSets/2017/val.txt", "ImageSets/480p/val.txt"),
    objects="reference",
    void="background",
    count_empty=True,
    per_frame=_davis_frames,
    per_object=_davis_object,
    lower_is_better=("j_decay", "f_decay"),
    table=_davis_table,
)

DAVIS_UNSUPERVISED = DAVIS._replace(
    frames="all",
    objects="matched",
    void="erased",
    layout=REFERENCES._replace(outer=("Annotations_unsupervised", "Annotations", "480p")),
)
