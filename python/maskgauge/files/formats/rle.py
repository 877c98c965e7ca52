"""Run-length JSON: COCO, YouTube-VIS and SA-V, as annotations or as results."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from maskgauge._core import decode_rle
from maskgauge.files.formats.stored import Contents, Stored
from maskgauge.files.sources import Clip, Source, stem_of


class Frame(NamedTuple):
    name: str
    objects: list[tuple[int, Any]]  # label and RLE
    size: list[int]  # empty where only the RLEs say
    file: str = ""  # where the frame has one to itself


class RunLengths(Source):
    """Items are Frames, which carry their own runs."""

    def __init__(self, path: str) -> None:
        self.path = path

    def files_of(self, items: Sequence[Frame | None]) -> list[str]:
        return sorted({item.file or self.path for item in items if item is not None} | {self.path})

    def describe(self, item: Frame) -> str:
        return item.file or f"{self.path}, frame {item.name}"

    def decode(self, item: Frame) -> Stored:
        mask = decode_rle(item.objects, item.size)
        return Stored(mask, Contents("ids", mask.values))


def _frame(name: object, objects: Iterable[tuple[int, Any]], size: Sequence[Any] = ()) -> Frame:
    present = [(int(label), rle) for label, rle in objects if rle]
    if any(isinstance(rle, list) for _, rle in present):
        raise ValueError(
            f"frame {name} has polygons, whose pixels depend on who draws them; convert them to "
            "RLE, as pycocotools' annToRLE does"
        )
    if any(label == 0 for label, _ in present):
        raise ValueError(f"frame {name} has an object numbered 0, the background; count from 1")
    return Frame(stem_of(os.path.basename(str(name))), present, [int(side) for side in size])


def _grouped(entries: Iterable[dict[str, Any]], key: str) -> dict[Any, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry[key]].append(entry)
    return groups


def _owned(entries: Any, key: str, owners: Any) -> dict[Any, list[dict[str, Any]]]:
    """Entries by their image or video. A file may list only some of those, but not none."""
    groups = _grouped(entries, key)
    if groups and owners and not any(owner["id"] in groups for owner in owners):
        raise ValueError(
            f"no annotation belongs to anything that it lists: the first {key} is "
            f"{next(iter(groups))!r}, and the first id {owners[0]['id']!r}; write them alike"
        )
    return groups


def _ranks(ids: Iterable[Any]) -> dict[Any, int]:
    """Track ids run through a whole data set, so objects are numbered from 1 in each video."""
    return {each: rank for rank, each in enumerate(sorted(set(ids)), 1)}


def _size(entry: dict[str, Any]) -> list[Any]:
    return [entry["height"], entry["width"]] if "height" in entry else []


def _video(source: Source, name: object, frames: list[Frame], video_id: Any = None) -> Clip:
    size: list[int] = next((frame.objects[0][1]["size"] for frame in frames if frame.objects), [])
    frames = [frame if frame.size else frame._replace(size=size) for frame in frames]
    if not all(frame.size for frame in frames):  # Results without a single mask.
        return Clip(str(name), source, [], [], id=video_id, sparse=True)
    names = [frame.name for frame in frames]
    return Clip(str(name), source, names, frames, id=video_id, frame_ids=range(len(frames)))


def _coco(source: Source, name: str, annotations: Any, images: Any = None) -> list[Clip]:
    """Instance ids mean nothing across files, so the labels are the categories."""
    found = _owned(annotations, "image_id", images)
    listed = sorted(images or ({"id": each} for each in found), key=lambda image: image["id"])
    frames = [
        _frame(
            image.get("file_name", image["id"]),
            ((each["category_id"], each["segmentation"]) for each in found[image["id"]]),
            _size(image),
        )
        for image in listed
    ]
    names, ids = [frame.name for frame in frames], [image["id"] for image in listed]
    return [Clip(name, source, names, frames, "stills", frame_ids=ids, sparse=images is None)]


def _coco_video(source: Source, document: dict[str, Any]) -> list[Clip]:
    images = _grouped(document["images"], "video_id")
    found = _owned(document["annotations"], "image_id", document["images"])
    clips = []
    for video in document["videos"]:
        listed = sorted(images[video["id"]], key=lambda image: image["frame_id"])
        ranks = _ranks(each["instance_id"] for image in listed for each in found[image["id"]])
        frames = [
            _frame(
                image["file_name"],
                ((ranks[x["instance_id"]], x["segmentation"]) for x in found[image["id"]]),
                _size(image),
            )
            for image in listed
        ]
        clips.append(_video(source, video["name"], frames, video["id"]))
    return clips


def _youtube_vis(source: Source, tracks: Any, videos: Any = None) -> list[Clip]:
    found = _owned(tracks, "video_id", videos)
    clips = []
    for video in videos or [{"id": each} for each in found]:
        masks = [track["segmentations"] for track in found[video["id"]]]
        files = video.get("file_names") or range(len(masks[0]))
        frames = [
            _frame(file, enumerate(objects, 1), _size(video))
            for file, *objects in zip(files, *masks, strict=True)
        ]
        name = os.path.dirname(str(files[0])) or video["id"]
        clips.append(_video(source, name, frames, video["id"])._replace(sparse=videos is None))
    return clips


def _tracker_output(source: Source, name: str, document: dict[str, Any]) -> list[Clip]:
    """MMTracking's lists by frame and class. A box starts with the id of its track."""
    tracks = [
        [
            (box[0], rle)
            for boxes, rles in zip(*classes, strict=True)
            for box, rle in zip(boxes, rles, strict=True)
        ]
        for classes in zip(document["track_bboxes"], document["track_masks"], strict=True)
    ]
    ranks = _ranks(track for frame in tracks for track, _ in frame)
    frames = [
        _frame(index, ((ranks[track], rle) for track, rle in frame))
        for index, frame in enumerate(tracks)
    ]
    return [_video(source, name, frames)]


def _sav(source: Source, document: dict[str, Any]) -> list[Clip]:
    size = [document["video_height"], document["video_width"]] if "video_height" in document else []
    frames = [
        _frame(f"{index:05}", _masklets(document, objects), size)
        for index, objects in enumerate(document["masklet"])
    ]
    return [_video(source, document["video_id"], frames)]


def _masklets(document: dict[str, Any], objects: list[Any]) -> Iterable[tuple[int, Any]]:
    ids = document.get("masklet_id", range(len(objects)))
    return ((each + 1, rle) for each, rle in zip(ids, objects, strict=True))


def _recognize(source: RunLengths, name: str, document: Any) -> list[Clip]:
    match document:
        case {"masklet": _}:
            return _sav(source, document)
        case {"track_masks": _}:
            return _tracker_output(source, name, document)
        case {"videos": _, "images": _}:
            return _coco_video(source, document)
        case {"videos": videos, "annotations": tracks}:
            return _youtube_vis(source, tracks, videos)
        case {"annotations": [{"segments_info": _}, *_]}:
            return []  # COCO panoptic: the masks are PNG files.
        case {"images": images, "annotations": annotations}:
            return _coco(source, name, annotations, images)
        case [{"segmentations": _}, *_]:
            return _youtube_vis(source, document)
        case [{"segmentation": _}, *_] | []:
            return _coco(source, name, document)
        case {"counts": _}:
            frame = Frame(name, [(1, document)], [], source.path)
            return [Clip("", source, [name], [frame], "single")]
    return []


def read_clips(path: str, document: Any) -> list[Clip]:
    """The clips of a JSON document; none if it is not of a known layout."""
    try:
        return _recognize(RunLengths(path), stem_of(os.path.basename(path)), document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"cannot read {path}: {cause}") from error
