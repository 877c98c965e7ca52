"""COCO's annotations and results. Instance ids mean nothing across files: labels are categories."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from maskgauge import _core
from maskgauge.files.formats.annotations.entries import (
    File,
    box_area,
    category_names,
    check_listed,
    column,
    confidences,
    distinct,
    frame_names,
    ids_in,
    in_id_order,
    tie_keys,
)
from maskgauge.files.formats.annotations.schema import Annotation, Document, Result
from maskgauge.files.formats.annotations.source import Annotated, Frame
from maskgauge.files.sources import Clip


def category_labels(categories: Iterable[int], shift: int) -> dict[int, int]:
    """Each id plus `shift`. One that would then be the background comes after the last."""
    ids = set(categories)
    return {each: each + shift or max(ids) + shift + 1 for each in ids}


def _table(file: File, entries: Sequence[Any], ids: list[Any], **more: Any) -> _core.Annotations:
    places = {each: place for place, each in enumerate(ids)}
    try:
        return file.table(
            column(entries, "segmentation"),
            frames=map(places.__getitem__, column(entries, "image_id")),
            categories=column(entries, "category_id"),
            confidences=confidences(entries),
            count=len(entries),
            **more,
        )
    except KeyError:
        check_listed(entries, "image_id", places, "annotation")
        raise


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
    table = _table(
        file,
        annotations,
        ids,
        areas=column(annotations, "area"),
        crowds=column(annotations, "iscrowd"),
    )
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
    frames = [
        Frame(place, image.height or 0, image.width or 0, names[place], key)
        for place, (image, key) in enumerate(zip(images, tie_keys(ids), strict=True))
    ]
    return [Clip(file.stem, source, names, frames, "stills", frame_ids=ids)]


def read_image_results(file: File, results: Sequence[Result]) -> list[Clip]:
    ids = ids_in(results, "image_id")
    # If the first result has a box, the kit takes the area of each from its box.
    areas = map(box_area, column(results, "bbox")) if results and results[0].bbox else None
    table = _table(file, results, ids, areas=areas)
    used = table.categories()
    labels = category_labels(used, int(0 in used))
    source = Annotated(origin=file.origin, table=table, labels=labels, frames_by="id")
    names = list(map(str, ids))
    frames = [Frame(place, 0, 0, names[place], key) for place, key in enumerate(tie_keys(ids))]
    return [Clip(file.stem, source, names, frames, "stills", frame_ids=ids, sparse=True)]
