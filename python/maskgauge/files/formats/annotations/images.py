"""COCO's annotations and results. Instance ids mean nothing across files: labels are categories."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from maskgauge import _core
from maskgauge.files.formats.annotations.entries import (
    File,
    category_names,
    check_listed,
    column,
    distinct,
    frame_names,
    has_confidences,
    id_numbers,
    ids_in,
    in_id_order,
)
from maskgauge.files.formats.annotations.schema import Annotation, Document, Result
from maskgauge.files.formats.annotations.source import Annotated, frames_of
from maskgauge.files.sources import Clip


def category_labels(categories: Iterable[int], shift: int) -> dict[int, int]:
    """Each id plus `shift`. One that would then be the background comes after the last."""
    ids = set(categories)
    return {each: each + shift or max(ids) + shift + 1 for each in ids}


def _table(
    file: File, entries: Sequence[Any], ids: list[Any] | None, **more: Any
) -> _core.Annotations:
    """An image's number is its id, or with `ids` its place among them."""
    places = {each: place for place, each in enumerate(ids or ())}
    frames = map(places.__getitem__, column(entries, "image_id")) if ids else (entries, "image_id")
    return file.table(
        (entries, "segmentation"),
        frames=frames,
        categories=(entries, "category_id"),
        confidences=(entries, "score") if has_confidences(entries) else None,
        count=len(entries),
        **more,
    )


def _kit_notes(annotations: Sequence[Annotation]) -> list[str]:
    ids = set(column(annotations, "id"))
    if None not in ids and len(ids) < len(annotations):
        return ["annotation ids repeat: pycocotools would score only the last of each"]
    return ["an annotation has the id 0: pycocotools would not count its match"] * (0 in ids)


def read_images(file: File, document: Document) -> list[Clip]:
    annotations = document.annotations or []
    distinct(column(document.images or (), "id"), "the image id")
    by_id = {image.id: image for image in document.images or ()}
    ids = in_id_order(by_id)
    images = [by_id[each] for each in ids]
    check_listed(annotations, "image_id", by_id, "annotation")
    numbers = id_numbers(ids)
    more = {"areas": (annotations, "area"), "crowds": (annotations, "iscrowd")}
    table = _table(file, annotations, None if numbers is ids else ids, **more)
    listed, used = category_names(document.categories), table.categories(crowds=True)
    if listed and not used.keys() <= listed.keys():
        check_listed(annotations, "category_id", listed, "annotation")
    is_named = all(column(images, "file_name"))
    names = frame_names([*column(images, "file_name")]) if is_named else list(map(str, ids))
    source = Annotated(
        origin=file.origin,
        table=table,
        labels=category_labels({*listed, *used}, int(0 in used)),
        categories=listed,
        frames_by="name" if is_named else "id",
        kit_notes=_kit_notes(annotations),
    )
    heights, widths = ([x or 0 for x in column(images, side)] for side in ("height", "width"))
    frames = frames_of(numbers, heights, widths, names)
    return [Clip(file.stem, source, names, frames, "stills", frame_ids=ids)]


def read_image_results(file: File, results: Sequence[Result]) -> list[Clip]:
    # If the first result has a box, the kit takes the area of each from its box.
    boxes = (results, "bbox") if results and b"," in bytes(results[0].bbox) else None
    try:
        table = _table(file, results, None, boxes=boxes)
        ids = list(table.frames())
        numbers: Sequence[int] = ids
    except (TypeError, OverflowError):  # Not all ids are whole numbers.
        ids = ids_in(results, "image_id")
        table, numbers = _table(file, results, ids, boxes=boxes), range(len(ids))
    used = table.categories()
    labels = category_labels(used, int(0 in used))
    source = Annotated(origin=file.origin, table=table, labels=labels, frames_by="id")
    names = list(map(str, ids))
    frames = frames_of(numbers, repeat(0), repeat(0), names)
    return [Clip(file.stem, source, names, frames, "stills", frame_ids=ids, sparse=True)]
