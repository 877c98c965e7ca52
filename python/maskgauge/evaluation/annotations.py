"""Making annotations comparable with the other side: their frames, ids and confidences."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from maskgauge._core import Annotations
from maskgauge.errors import EncodingError, OptionError, PairingError, ReadError, Remedy
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.track_labels import with_track_labels
from maskgauge.files.decoding import shape_of
from maskgauge.files.encoding.names import numbers_by_name
from maskgauge.files.formats.annotations.images import category_labels
from maskgauge.files.formats.annotations.source import Annotated, Frame
from maskgauge.files.formats.annotations.videos import text_clip
from maskgauge.files.layout.annotation_frames import numbers_of
from maskgauge.files.layout.annotation_listing import AUTOMATIC
from maskgauge.files.layout.listing import Listing
from maskgauge.files.layout.matching import match_clips
from maskgauge.files.layout.pairing import some
from maskgauge.files.paired import Feed
from maskgauge.files.sources import Clip


def _sources(listing: Listing) -> Iterator[Annotated]:
    return (clip.source for clip in listing.clips if isinstance(clip.source, Annotated))


def _mask_notes(listing: Listing, settings: Settings) -> list[str]:
    """Refuses boxes and keypoints. Outside a protocol, a few such entries are left out."""
    notes = []
    for source in (x for x in _sources(listing) if not x.is_video):
        if lacking := source.table.without_mask():
            if settings.description.by_instance or len(lacking) == len(source.table):
                raise ReadError(
                    f"{source.table.describe(min(lacking))} has no segmentation. Boxes and "
                    "keypoints are out of scope: only masks are scored"
                )
            entries = f"{len(lacking)} of the entries of {source.origin.name}"
            notes.append(f"{entries} have no mask, and are left out")
    return notes


def _check_confidences(listing: Listing, settings: Settings) -> None:
    """Without a threshold or a ranking, the weakest mask of an image would count as the best."""
    protocol = settings.description
    if settings.threshold is None:
        if protocol.by_instance or protocol.nature == "video":
            return
    elif settings.threshold <= 1:
        return
    ranges = [source.table.confidences() for source in _sources(listing) if len(source.table)]
    least, most = min((x for x, _ in ranges), default=0), max((y for _, y in ranges), default=0)
    if settings.threshold is not None:
        if least != most <= 1:
            raise EncodingError(
                f"the confidences of {listing.path} reach only {most:g}",
                Remedy("give a threshold of at most 1, as in {}", threshold=0.5),
            )
    elif least != most:
        ranking = "youtube-vis" if next(_sources(listing)).is_video else "coco"
        raise EncodingError(
            f"{listing.path} has confidences from {least:g} to {most:g}",
            Remedy("use {} to keep the masks from that confidence up", threshold=0.5),
            Remedy("{} for average precision", protocol=ranking),
        )


def _by_entry(settings: Settings) -> bool:
    return settings.protocol == "instances"


def _as_asked(source: Annotated, threshold: float | None, settings: Settings) -> Annotated:
    if threshold is not None:
        source = replace(source, threshold=threshold)
    is_apart = _by_entry(settings) and not source.is_video
    return replace(source, each_entry=True) if is_apart else source


def _completed(clip: Clip, others: Sequence[Clip | None]) -> Clip:
    """Text lists no empty frames, but a prediction may show something in them."""
    if not (isinstance(clip.source, Annotated) and clip.source.is_text):
        return clip
    own = set(clip.frame_ids or ())
    numbers = own.union(*(numbers_of(other) or () for other in others if other))
    if numbers == own and own:
        return clip
    size = clip.items[0][1:3] if clip.items else None
    for other in filter(None, others):
        size = size or (other.items and shape_of(other.source.read(other.items[0]))[-2:])
    return text_clip(clip.name, clip.source, numbers or [0], size or (1, 1))


def _check_known(reference: Listing, offered: Listing, found: Sequence[Clip | None]) -> None:
    known = {id(clip) for clip in found}
    for clip in offered.clips:
        if clip.id is None or id(clip) in known or not isinstance(clip.source, Annotated):
            continue
        if entries := clip.source.table.frames().values():
            raise PairingError(
                f"{clip.source.table.describe(min(entries))} is for the video {clip.id!r}, "
                f"which {reference.path} does not list"
            )


def reconciled(
    reference: Listing, predictions: Sequence[Listing], settings: Settings
) -> tuple[Listing, list[Listing]]:
    """The listings, checked, with the reference's frames complete and with notes."""
    notes = [*reference.notes, *_mask_notes(reference, settings)]
    predictions = [x._replace(notes=[*x.notes, *_mask_notes(x, settings)]) for x in predictions]
    found = [match_clips(reference, offered) for offered in predictions]
    for offered, counterparts in zip(predictions, found, strict=True):
        _check_confidences(offered, settings)
        if settings.description.by_instance:
            _check_known(reference, offered, counterparts)
    names = {clip.name for clip in reference.clips}
    clips, passed = [], []
    for clip, *others in zip(reference.clips, *found, strict=True):
        if not isinstance(source := clip.source, Annotated):
            clips.append(clip)
            continue
        is_second = clip.name.endswith(AUTOMATIC) and clip.name.removesuffix(AUTOMATIC) in names
        if is_second and not any(others) and settings.sequences is None:
            passed.append(clip.name)
            continue
        clip = clip._replace(source=_as_asked(source, settings.reference_threshold, settings))
        clips.append(_completed(clip, others))
        if settings.description.by_instance:
            notes += source.kit_notes
        elif source.labels.get(0) == 1 and not (source.is_video or _by_entry(settings)):
            notes.append("the categories count from 0, so a label is its category's id plus 1")
    if passed:
        notes.append(f"nothing pairs with the automatic masks {some(passed, 3)}: not scored")
    return reference._replace(clips=clips, notes=notes), predictions


def _sized(reference: Feed, prediction: Annotated, items: Sequence[Frame | None]) -> Sequence[Any]:
    """Results have no size of their own for polygons, or for a video without a mask."""
    if not prediction.is_video and prediction.table.first_polygon() is None:
        return items
    sized: list[Any] = []
    shape: Sequence[int] = ()
    for item, truth in zip(items, reference.items, strict=True):
        if item is not None and not item.height:
            if isinstance(truth, Frame) and truth.height:
                shape = truth.height, truth.width
            elif not shape or not prediction.is_video:
                shape = shape_of(reference.source.read(truth))[-2:]
            item = item._replace(height=shape[0], width=shape[1])
        sized.append(item)
    return sized


def _check_options(settings: Settings) -> None:
    for name in ("binary", "ignore", "background", "resize"):
        if getattr(settings, name):
            raise OptionError(
                f"the protocol {settings.protocol} takes instances as the annotations list them",
                Remedy("leave out {}", **{name: None}),
            )


def _check_listed(found: Clip, table: Annotations, items: Sequence[Frame | None]) -> None:
    """Under a protocol, no result is left out."""
    if found.nature == "stills" and len(items) - items.count(None) < len(found.items):
        paired = {item.number for item in items if item is not None}
        for frame, entry in sorted(table.frames().items(), key=lambda pair: pair[1]):
            if frame not in paired:
                name = next(item.name for item in found.items if item.number == frame)
                raise PairingError(
                    f"{table.describe(entry)} is for the image {name}, which the reference does "
                    "not list"
                )


def _check_sizes(reference: Feed, prediction: Annotated, items: Sequence[Frame | None]) -> None:
    """The masks are read at the reference's size, so a polygon would not show a misfit."""
    table = prediction.table
    for item, truth in zip(items, reference.items, strict=True):
        if not (item and item.height and truth.height):
            continue
        if item[1:3] == truth[1:3]:
            if prediction.is_video:  # All its frames have one size.
                return
        elif entry := table.frames().get(item.number):
            raise PairingError(
                f"{table.describe(entry)}: its mask has the size {list(item[1:3])}, but the "
                f"frame is {list(truth[1:3])} (height, width)"
            )


def _has_names(source: Annotated) -> bool:
    return bool(source.categories) and all(source.categories.values())


def _renumbering(truth: Annotated, prediction: Annotated) -> Mapping[int, int]:
    """The reference's id for each of the prediction's categories, by name if both have them."""
    table, known = prediction.table, truth.categories
    used = table.categories()
    if "none" in (truth.classes, prediction.classes):
        return dict.fromkeys(used, 1) if truth.classes == "none" else {}
    numbers: Mapping[int, int] | None = {}
    if prediction.classes == "places" != truth.classes:
        numbers = dict(enumerate(sorted(known)))
    elif known != prediction.categories and _has_names(truth) and _has_names(prediction):
        numbers = numbers_by_name(tuple(known.items()), tuple(prediction.categories.items()))
    if numbers is None:
        raise PairingError(
            f"{prediction.origin.path} names its categories "
            f"{some([*prediction.categories.values()], 4)} and the reference "
            f"{some([*known.values()], 4)}, which do not pair one to one"
        )
    for category, entry in used.items():
        if known and numbers.get(category, category) not in known:
            name = prediction.categories.get(category) or category
            raise PairingError(
                f"{table.describe(entry)} has the category {name!r}, which the reference does not "
                f"list; it has {some([f'{x} {y}'.strip() for x, y in known.items()], 6)}"
            )
    return numbers


def _with_category_labels(truth: Annotated, prediction: Annotated) -> Annotated:
    """Ids get the reference's labels. Where both files name them, the encoding pairs the names."""
    if truth.label_names and prediction.label_names:
        return prediction
    shift = int(truth.labels.get(0) == 1)
    labels = category_labels({*truth.labels, *prediction.labels}, shift) | dict(truth.labels)
    if not shift and 0 in labels:  # Its label must be none of the prediction's own.
        labels[0] = max(labels.values()) + 1
    return replace(prediction, labels=labels)


def fitted(
    clip: Clip, found: Clip, items: Sequence[Any], settings: Settings
) -> tuple[Feed, list[str]]:
    """The prediction's `items`, one for each frame of the reference's clip, and notes on them."""
    reference, source, notes = Feed(clip.source, clip.items), found.source, []
    truth = clip.source if isinstance(clip.source, Annotated) else None
    if isinstance(source, Annotated):
        source = _as_asked(source, settings.threshold, settings)
        if source.is_text and None in items:  # It has no line for an empty frame.
            height, width = found.items[0][1:3] if found.items else (0, 0)
            empty = Frame(-1, height, width, "without a line")
            items = [item or empty for item in items]
        if settings.description.by_instance and truth:
            _check_options(settings)
            _check_listed(found, source.table, items)
            _check_sizes(reference, source, items)
            return Feed(replace(source, renumbering=_renumbering(truth, source)), items), []
        items = _sized(reference, source, items)
        if truth and not truth.is_video and not source.is_video:
            source = _with_category_labels(truth, source)
    if settings.description.by_instance or settings.rules().own_numbers:
        return Feed(source, items), []
    feed, is_matched = with_track_labels(reference, Feed(source, items), settings)
    notes += ["tracks that share no id with the reference's are paired by overlap"] * is_matched
    return feed, notes
