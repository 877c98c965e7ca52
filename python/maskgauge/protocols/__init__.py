"""The benchmarks' rules, as descriptions that the one evaluator follows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple, TypeAlias

from maskgauge.evaluation.columns import Columns, floats, mean_of
from maskgauge.files.encoding.values import VOID
from maskgauge.files.layout.listing import REFERENCES, Layout

Table: TypeAlias = dict[str, list[Any]]


def _means(objects: Columns, names: Iterable[str]) -> dict[str, float]:
    return {name: mean_of(objects[name]) for name in names}


def _object_names(objects: Columns) -> list[str]:
    pairs = zip(objects["sequence"], objects["label"], strict=True)
    return [f"{sequence}_{label}" for sequence, label in pairs]


# What the plain table leaves to the CSV and the JSON, to fit a terminal.
_DETAILS = ("tp", "fp", "fn", "tn", "weighted_error", "accuracy", "zeta", "weighted_zeta")


def _plain_table(objects: Columns, overall: Mapping[str, float]) -> Table:
    table = {
        "sequence": [*objects["sequence"], "mean"],
        "label": [*objects["label"].tolist(), ""],
        "frames": [*objects["frames"].tolist(), ""],
    }
    shown = (name for name in overall if not name.startswith(_DETAILS))
    return table | {name: [*objects[name].tolist(), overall[name]] for name in shown}


def _beyond(known: Iterable[str], objects: Columns, overall: Mapping[str, float]) -> Table:
    """The scores that were asked for beside a protocol's own."""
    own = {*known, "sequence", "label", "frames", "iou", "dice", "precision", "recall"}
    plain = _plain_table(objects, overall)
    return {
        name: column for name, column in plain.items() if name not in own | {"weighted_accuracy"}
    }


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


def _davis_table(objects: Columns, overall: Mapping[str, float]) -> Table:
    table: Table = {"Sequence": [*_object_names(objects), "Global"]}
    for name, heading in _DAVIS_HEADINGS.items():
        table[heading] = [f"{100 * value:5.1f}" for value in (*objects[name], overall[name])]
        table[heading] = [text.rjust(len(heading)) for text in table[heading]]
    return table | _beyond(_DAVIS_HEADINGS, objects, overall)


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


def _cdnet_table(objects: Columns, overall: Mapping[str, float]) -> Table:
    means = _categories(objects, overall)
    table: Table = {
        "Category": [*objects["category"], *means, "Overall"],
        "Video": [name.rpartition("/")[2] for name in objects["sequence"]],
    }
    table["Video"] += ["(mean)"] * len(means) + [""]
    extra = _beyond(_CDNET_HEADINGS, objects, overall)
    for name, heading in (_CDNET_HEADINGS | {name: name for name in extra}).items():
        by_category = (each[name] for each in means.values())
        table[heading] = [*objects[name].tolist(), *by_category, overall[name]]
    return table


class Protocol(NamedTuple):
    families: tuple[str, ...] = ()
    """Scored whatever else is asked for."""
    frames: Literal["all", "inner", "roi"] = "all"
    """"inner" leaves out the first and last; "roi" follows temporalROI.txt and ROI.bmp."""
    layout: Layout = REFERENCES
    image_sets: tuple[str, ...] = ()
    """Below a data set's root, the files that may list the sequences to score."""
    objects: Literal["either", "reference", "matched"] = "either"
    """Whose labels are the objects. "matched" assigns the prediction's to the reference's."""
    void: Literal["ignored", "background", "erased"] = "ignored"
    """"erased" makes both masks background where the reference is void."""
    classes: tuple[tuple[int, int], ...] | None = None
    count_empty: bool = False
    """Whether frames in which an object is in neither mask count toward its mean."""
    per_frame: Callable[[Columns], Columns] | None = None
    per_object: Callable[[Columns], dict[str, float]] | None = None
    lower_is_better: tuple[str, ...] = ()
    overall: Callable[[Columns, Iterable[str]], dict[str, float]] = _means
    table: Callable[[Columns, Mapping[str, float]], Table] = _plain_table


_DAVIS = Protocol(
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

PROTOCOLS: dict[str | None, Protocol] = {
    None: Protocol(),
    "davis": _DAVIS,
    "davis-unsupervised": _DAVIS._replace(
        frames="all",
        objects="matched",
        void="erased",
        layout=REFERENCES._replace(outer=("Annotations_unsupervised", "Annotations", "480p")),
    ),
    "cdnet": Protocol(
        families=("overlap",),
        frames="roi",
        classes=((0, 0), (50, 0), (85, VOID), (170, VOID), (255, 1)),
        per_object=_cdnet_video,
        lower_is_better=("fpr", "fnr", "pwc"),
        overall=_cdnet_overall,
        table=_cdnet_table,
    ),
}
