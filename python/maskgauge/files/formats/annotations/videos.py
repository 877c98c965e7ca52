"""The layouts of videos: YouTube-VIS, COCO-style video, MMTracking, SA-V and MOTS text."""

from __future__ import annotations

import codecs
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from maskgauge import _core
from maskgauge.errors import ReadError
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
from maskgauge.files.formats.annotations.schema import Annotation, Document, Image, Result, Video
from maskgauge.files.formats.annotations.source import Annotated, frames_of
from maskgauge.files.sources import Clip

SAV_STEP = 4  # Its videos have 24 frames a second, and its masks 6.


def _ranks(ids: Iterable[Any]) -> dict[Any, int]:
    """Track ids run through a whole data set, so objects are numbered from 1 in each video."""
    return {each: rank for rank, each in enumerate(in_id_order(set(ids)), 1)}


def _as_they_are(ids: Iterable[int]) -> dict[int, int]:
    return {each: each for each in ids}


def _places_by(entries: Sequence[Any], key: str) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for place, value in enumerate(column(entries, key)):
        groups[value].append(place)
    return groups


def _clip(
    name: object,
    source: Annotated,
    names: list[str],
    size: Sequence[int | None],
    video_id: Any = None,
) -> Clip:
    height, width = (size[0] or 0, size[1] or 0) if all(size) else source.table.first_size()
    frames = frames_of(range(len(names)), repeat(height), repeat(width), names)
    clip = Clip(str(video_id if name is None else name), source, names, frames, id=video_id)
    return clip._replace(frame_ids=range(len(names)), is_named=name is not None)


def _listed_videos(videos: Sequence[Video]) -> Iterable[tuple[int, Video]]:
    """Each video by ascending id, with the number that orders it."""
    distinct(column(videos, "id"), "the video id")
    by_id = {video.id: video for video in videos}
    ids = in_id_order(by_id)
    return zip(id_numbers(ids), map(by_id.__getitem__, ids), strict=True)


def _checked_categories(document: Document) -> dict[int, str]:
    listed = category_names(document.categories)
    if listed:
        check_listed(document.annotations or (), "category_id", listed, "annotation")
    return listed


def _classes(entries: Sequence[Any]) -> Any:
    return "none" if entries and entries[0].category_id is None else "ids"


def _track_table(
    file: File, tracks: Sequence[Any], places: list[int], length: int, has_scores: bool
) -> _core.Annotations:
    own = [tracks[place] for place in places]
    for place, track in zip(places, own, strict=True):
        if (count := len(track.segmentations or ())) != length:
            raise ReadError(
                f"entry {place + 1} has {count} segmentations, but its video {track.video_id!r} "
                f"has {length} frames; give null where the object is absent"
            )

    def areas(track: Annotation) -> Iterable[float | None]:
        fits = track.areas is not None and len(track.areas) == length
        return track.areas or () if fits else repeat(math.nan, length)

    is_truth = bool(own) and isinstance(own[0], Annotation)
    return file.table(
        chain.from_iterable(column(own, "segmentations")),
        entries=(place + 1 for place in places),
        categories=column(own, "category_id"),
        confidences=column(own, "score") if has_scores else None,
        crowds=column(own, "iscrowd") if is_truth else None,
        areas=chain.from_iterable(map(areas, own)) if is_truth else None,
        count=len(own),
        length=length,
    )


def _track_clips(
    file: File, tracks: Sequence[Any], videos: Sequence[Video], categories: Mapping[int, str]
) -> list[Clip]:
    found = _places_by(tracks, "video_id")
    clips: list[Clip] = []
    has_scores = has_confidences(tracks)
    for key, video in _listed_videos(videos):
        places, files = found[video.id], video.file_names or []
        length = len(files) or (len(tracks[places[0]].segmentations or ()) if places else 0)
        name = files[0].replace("\\", "/").rpartition("/")[0] if files else ""
        source = Annotated(
            origin=file.origin._replace(clip=len(clips)),
            table=_track_table(file, tracks, places, length, has_scores),
            labels=_as_they_are(range(1, len(places) + 1)),
            track_ids={},
            categories=categories,
            classes=_classes(tracks),
            frames_by="name" if files else "place",
            key=key,
        )
        names = frame_names(files) if files else list(map(str, range(length)))
        size = video.height, video.width
        clips.append(_clip(name or video.name, source, names, size, video.id))
    return clips


def read_tracks(file: File, document: Document) -> list[Clip]:
    tracks, videos = document.annotations or [], document.videos or []
    check_listed(tracks, "video_id", set(column(videos, "id")), "annotation")
    return _track_clips(file, tracks, videos, _checked_categories(document))


def read_track_results(file: File, results: Sequence[Result]) -> list[Clip]:
    videos = list(map(Video, ids_in(results, "video_id")))
    return [clip._replace(sparse=True) for clip in _track_clips(file, results, videos, {})]


def _in_time(images: list[Image], video: Video) -> list[Image]:
    for image in images:
        if image.frame_id is None:
            raise ReadError(f"the image {image.id!r} has no 'frame_id'")
    distinct(column(images, "frame_id"), f"for the video {video.id!r} the frame_id")
    return sorted(images, key=lambda image: image.frame_id or 0)


def _track_of(annotation: Annotation, place: int, video: Video) -> Any:
    if annotation.video_id not in (None, video.id):
        raise ReadError(
            f"annotation {place + 1} has the video_id {annotation.video_id!r}, but its image is "
            f"in the video {video.id!r}"
        )
    track = annotation.track_id if annotation.instance_id is None else annotation.instance_id
    if track is None and not annotation.iscrowd:
        raise ReadError(f"annotation {place + 1} has no 'instance_id' and no 'track_id'")
    return None if annotation.iscrowd else track


def read_coco_video(file: File, document: Document) -> list[Clip]:
    annotations, images = document.annotations or [], document.images or []
    videos, categories = document.videos or [], _checked_categories(document)
    image_ids = set(distinct(column(images, "id"), "the image id"))
    check_listed(annotations, "image_id", image_ids, "annotation")
    check_listed(images, "video_id", set(column(videos, "id")), "image")
    in_video, in_image = _places_by(images, "video_id"), _places_by(annotations, "image_id")
    clips: list[Clip] = []
    for key, video in _listed_videos(videos):
        frames = _in_time([images[place] for place in in_video[video.id]], video)
        places = [place for image in frames for place in in_image[image.id]]
        own = [annotations[place] for place in places]
        tracks = [_track_of(annotations[place], place, video) for place in places]
        ranks = _ranks(track for track in tracks if track is not None)
        table = file.table(
            column(own, "segmentation"),
            frames=(time for time, image in enumerate(frames) for _ in in_image[image.id]),
            entries=(place + 1 for place in places),
            ids=(ranks.get(track, 0) for track in tracks),
            categories=column(own, "category_id"),
            confidences=column(own, "score"),
            crowds=column(own, "iscrowd"),
            areas=column(own, "area"),
            count=len(own),
        )
        numbers, has_files = [*column(frames, "frame_id")], all(column(frames, "file_name"))
        source = Annotated(
            origin=file.origin._replace(clip=len(clips)),
            table=table,
            labels=_as_they_are(ranks.values()),
            track_ids={rank: track for track, rank in ranks.items()},
            categories=categories,
            classes=_classes(annotations),
            key=key,
        )
        names = frame_names([*column(frames, "file_name")]) if has_files else [*map(str, numbers)]
        sized = frames[0] if frames and frames[0].height else video
        clip = _clip(video.name, source, names, (sized.height, sized.width), video.id)
        clips.append(clip._replace(frame_ids=numbers))
    return clips


def read_tracker_output(file: File, document: Document) -> list[Clip]:
    """MMTracking's lists by frame and class. A box is the track's id, its corners and its score."""
    frames = list(zip(document.track_bboxes or (), document.track_masks or (), strict=True))
    rows = [
        (time, category, box, mask)
        for time, classes in enumerate(frames)
        for category, lists in enumerate(zip(*classes, strict=True))
        for box, mask in zip(*lists, strict=True)
    ]
    ranks = _ranks(box[0] for _, _, box, _ in rows)
    table = file.table(
        (row[3] for row in rows),
        frames=(row[0] for row in rows),
        categories=(row[1] for row in rows),
        ids=(ranks[box[0]] for _, _, box, _ in rows),
        confidences=(box[5] if len(box) > 5 else None for _, _, box, _ in rows),
        count=len(rows),
    )
    source = Annotated(
        origin=file.origin,
        table=table,
        labels=_as_they_are(ranks.values()),
        track_ids={},
        classes="places",
        frames_by="place",
    )
    return [_clip(file.stem, source, list(map(str, range(len(frames)))), (0, 0))]


def read_sav(file: File, document: Document) -> list[Clip]:
    frames = document.masklet or []
    ids = document.masklet_id or list(range(len(frames[0]) if frames else 0))
    for time, masks in enumerate(frames):
        if len(masks) != len(ids):
            raise ReadError(f"its frame {time} has {len(masks)} masks for {len(ids)} masklets")
    distinct(ids, "the masklet_id")
    labels = [each + 1 for each in ids]
    source = Annotated(
        origin=file.origin,
        table=file.table(
            chain.from_iterable(zip(*frames, strict=True)),
            ids=labels,
            count=len(ids),
            length=len(frames),
        ),
        labels=_as_they_are(labels),
        track_ids=dict(zip(labels, ids, strict=True)),
        classes="none",
        step=SAV_STEP,
    )
    step = SAV_STEP if document.video_frame_count > len(frames) else 1
    names = [f"{step * time:05}" for time in range(len(frames))]
    name = file.stem if document.video_id is None else document.video_id
    return [_clip(name, source, names, (document.video_height, document.video_width))]


def text_clip(name: str, source: Annotated, numbers: Iterable[int], size: Sequence[int]) -> Clip:
    """MOTS text has lines only for the frames that show something."""
    numbers = sorted(numbers)
    names = list(map("%06d".__mod__, numbers))
    frames = frames_of(numbers, repeat(size[0]), repeat(size[1]), names)
    return Clip(name, source, names, frames, frame_ids=numbers)


def read_mots(file: File) -> list[Clip]:
    text = bytes(file.text).removeprefix(codecs.BOM_UTF8)
    table, *size = _core.Annotations.from_mots(file.origin.path, text)
    ids = _as_they_are(track for track, _ in table.track_categories())
    labels = {each: each or max(ids) + 1 for each in ids}
    source = Annotated(origin=file.origin, table=table, labels=labels, track_ids=ids)
    return [text_clip(file.stem, source, table.frames(), size)]
