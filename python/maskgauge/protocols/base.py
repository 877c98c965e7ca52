"""What a protocol describes, and the table of a run without one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from maskgauge.evaluation.columns import Columns, mean_of
from maskgauge.files.layout.listing import REFERENCES, Layout

Cells: TypeAlias = dict[str, list[Any]]


def _means(objects: Columns, names: Iterable[str]) -> dict[str, float]:
    return {name: mean_of(objects[name]) for name in names}


# What the plain table leaves to the CSV and the JSON, to fit a terminal.
_DETAILS = ("tp", "fp", "fn", "tn", "weighted_error", "accuracy", "zeta", "weighted_zeta")


def plain_table(objects: Columns, overall: Mapping[str, float]) -> Cells:
    table = {
        "sequence": [*objects["sequence"], "mean"],
        "label": [*objects["label"].tolist(), ""],
        "frames": [*objects["frames"].tolist(), ""],
    }
    shown = (name for name in overall if not name.startswith(_DETAILS))
    return table | {name: [*objects[name].tolist(), overall[name]] for name in shown}


def beyond(known: Iterable[str], objects: Columns, overall: Mapping[str, float]) -> Cells:
    """The scores that were asked for beside a protocol's own."""
    own = {*known, "sequence", "label", "frames", "iou", "dice", "precision", "recall"}
    plain = plain_table(objects, overall)
    return {
        name: column for name, column in plain.items() if name not in own | {"weighted_accuracy"}
    }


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
    table: Callable[[Columns, Mapping[str, float]], Cells] = plain_table
