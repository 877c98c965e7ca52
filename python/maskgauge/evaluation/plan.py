"""Which frames are scored against which files. All is settled here, before a mask is read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from maskgauge.display import counted
from maskgauge.evaluation.settings import Settings
from maskgauge.files.layout.listing import PREDICTIONS, Listing, list_clips, read_names
from maskgauge.files.layout.matching import match_clips, match_frames
from maskgauge.files.layout.pairing import composed, frame_numbers, some
from maskgauge.files.output import StrPath
from maskgauge.files.sources import Clip, Files, Source

MOST_PROBLEMS = 200


class Frames(NamedTuple):
    """Items of one source. None stands for an empty prediction."""

    source: Source
    items: Sequence[Any]


class Unit(NamedTuple):
    """One folder: a sequence, or a set of separate cases."""

    name: str
    frames: Sequence[str]
    numbers: Sequence[int]  # ascending; a gap restarts the temporal terms
    cases: Sequence[str] | None  # the names of the frames as sequences of their own
    reference: Frames
    predictions: list[Frames]
    given: Any = None  # a reference item that is not scored, but whose objects count
    region: Files | None = None  # the folder of ROI.bmp
    category: str | None = None
    volumes: bool = False


class Plan(NamedTuple):
    units: list[Unit]
    notes: list[list[str]]  # for each prediction


def _chosen_clips(listing: Listing, settings: Settings, notes: list[str]) -> Listing:
    names = settings.sequences
    for image_set in settings.description.image_sets:
        if names is None and os.path.isfile(path := os.path.join(listing.path, image_set)):
            names = read_names(path)
            notes.append(f"the sequences are those of {image_set}")
    if names is None:
        return listing
    wanted = set(map(composed, names))
    clips = [x for x in listing.clips if wanted & {x.name, x.name.rpartition("/")[2]}]
    unknown = wanted - {name for x in clips for name in (x.name, x.name.rpartition("/")[2])}
    if unknown or not clips:
        raise ValueError(
            f"{listing.path} lacks the sequences to score ({some(sorted(unknown)) or 'none named'}"
            f"); it has {some([clip.name for clip in listing.clips])}. See --sequences"
        )
    return listing._replace(clips=clips)


def _video_folder(clip: Clip) -> Files | None:
    if not isinstance(clip.source, Files):
        return None
    inside = os.path.basename(os.path.normpath(clip.source.path)) == "groundtruth"
    return clip.source.parent() if inside else clip.source


def _within_roi(
    clip: Clip, folder: Files | None, numbers: Sequence[int] | None, notes: list[str]
) -> Sequence[int]:
    if folder is None or not folder.has("temporalROI.txt"):
        notes.append(f"{clip.name} has no temporalROI.txt, so all its frames are scored")
        return range(len(clip.frames))
    where = folder.describe("temporalROI.txt")
    try:
        first, last = map(int, folder.bytes_of("temporalROI.txt").decode("utf-8-sig").split())
    except ValueError:
        raise ValueError(f"{where} must hold two numbers, the first frame and the last") from None
    if numbers is None:
        raise ValueError(f"{where} numbers the frames, but their names do not; rename them")
    chosen = [index for index, number in enumerate(numbers) if first <= number <= last]
    if len(chosen) < last - first + 1:
        notes.append(f"{clip.name} has references for {len(chosen)} of frames {first} to {last}")
    return chosen


def _unit(clip: Clip, settings: Settings, alone: bool, notes: list[str]) -> tuple[Unit, Any]:
    """The reference's part of a unit, and the indices of its frames in the clip."""
    rule = settings.description.frames
    separate = settings.stills or clip.nature != "video"
    if separate and settings.protocol:
        raise ValueError(f"--protocol {settings.protocol} scores videos, not {clip.nature}")
    numbers = None if separate else clip.frame_ids or frame_numbers(clip.frames)
    chosen: Sequence[int] = range(len(clip.frames))
    region = category = None
    if rule == "inner":
        chosen = chosen[1:-1]
    elif rule == "roi":
        folder = _video_folder(clip)
        chosen = _within_roi(clip, folder, numbers, notes)
        category = os.path.basename(os.path.normpath(folder.parent().path)) if folder else ""
        region = folder if folder and folder.has("ROI.bmp") else None
        if region is None:
            notes.append(f"{clip.name} has no ROI.bmp, so all its pixels are scored")
    if not chosen:
        raise ValueError(
            f"{clip.name} has {counted(len(clip.frames), 'frame')}, and none is left to score"
            + (f" under --protocol {settings.protocol}" if settings.protocol else "")
        )
    if numbers is None or any(first >= second for first, second in pairwise(numbers)):
        numbers = range(len(clip.frames))
    frames = _taken(clip.frames, chosen)
    cases = frames if alone else [f"{clip.name}/{x}" for x in frames] if separate else None
    unit = Unit(
        clip.name,
        frames,
        _taken(numbers, chosen),
        cases if separate else None,
        Frames(clip.source, _taken(clip.items, chosen)),
        [],
        clip.items[0] if rule == "inner" else None,
        region,
        category,
        clip.nature == "volumes",
    )
    return unit, chosen


def _taken(values: Sequence[Any], chosen: Sequence[int]) -> Sequence[Any]:
    return values if len(chosen) == len(values) else [values[index] for index in chosen]


def _what_was_read(units: Sequence[Unit], protocol: str | None) -> str:
    frames = sum(len(unit.frames) for unit in units)
    if all(unit.cases for unit in units):
        return counted(frames, "volume" if units[0].volumes else "still")
    text = f"{counted(len(units), 'sequence')}, {counted(frames, 'frame')}"
    if len(units) == 1 and frames > 1 and protocol is None:
        text = f"read as one sequence of {frames} frames (for unrelated images, use --stills)"
    gaps = sum(y - x > 1 for unit in units for x, y in pairwise(unit.numbers))
    return text + (f"; temporal terms restart at {counted(gaps, 'gap')}" if gaps else "")


def _counts_from_one(wanted: Clip, offered: Clip) -> bool:
    """Where the first frame need not exist, nothing else would show that all pairs are off."""
    if len(wanted.frames) != len(offered.frames) or wanted.frames == offered.frames:
        return False
    numbers = [list(frame_numbers(clip.frames) or ()) for clip in (wanted, offered)]
    return numbers == [list(range(first, first + len(wanted.frames))) for first in (0, 1)]


def _add_prediction(
    units: Sequence[tuple[Unit, Any]], wanted: Listing, offered: Listing, settings: Settings
) -> tuple[list[str], list[str]]:
    """Gives each unit its frames of one more prediction. Returns the notes and the problems."""
    sparse = any(clip.sparse for clip in offered.clips)
    problems, absent = [], []
    paired = unpaired = 0
    counterparts = match_clips(wanted, offered)
    for (unit, chosen), clip, found in zip(units, wanted.clips, counterparts, strict=True):
        items: Sequence[Any] = [None] * len(clip.frames)
        try:
            if found is not None:
                items = match_frames(clip, found, wanted.form == offered.form == "file")
        except ValueError as error:
            problems.append(str(error))
            continue
        paired += sum(item is not None for item in items)
        if settings.description.frames == "inner" and found and _counts_from_one(clip, found):
            problems.append(
                f"{unit.name}: its frames count from 1, but the reference's from 0; renumber them"
            )
        items = _taken(items, chosen)
        unit.predictions.append(Frames((found or clip).source, items))
        missing = [name for name, item in zip(unit.frames, items, strict=True) if item is None]
        unpaired += len(missing)
        if missing and found is None:
            absent.append(f"{unit.name}: the whole sequence is missing")
        elif missing:
            absent.append(f"{unit.name}: missing {some(missing, MOST_PROBLEMS)}")

    total = sum(len(clip.frames) for clip in offered.clips)
    if absent and total and not paired:
        has = [x.name for x in offered.clips] if not any(counterparts) else offered.clips[0].frames
        problems += [*absent, f"nothing pairs with what it has: {some(has)}"]
    elif absent and settings.missing == "error" and not sparse:
        problems += [*absent, "to score what is missing as empty masks, use --missing empty"]
    notes = [f"{counted(unpaired, 'missing prediction')} scored as empty"] if unpaired else []
    if total > paired:
        notes.append(f"{total - paired} of {total} predicted frames have no reference")
    return notes, problems


def make_plan(reference: StrPath, predictions: Sequence[StrPath], settings: Settings) -> Plan:
    """Raises ValueError with every problem of pairing at once."""
    notes: list[str] = []
    listing = list_clips(reference, settings.stack, settings.description.layout)
    wanted = _chosen_clips(listing, settings, notes)
    units = [_unit(clip, settings, len(wanted.clips) == 1, notes) for clip in wanted.clips]
    plan = Plan([unit for unit, _ in units], [])
    read = _what_was_read(plan.units, settings.protocol)
    paths = [os.fspath(path) and os.path.abspath(path) for path in predictions]
    listings = {
        path: list_clips(path, settings.stack, PREDICTIONS) for path in dict.fromkeys(paths)
    }
    complaints = {}
    for path in paths:
        own_notes, problems = _add_prediction(units, wanted, listings[path], settings)
        plan.notes.append([read, *own_notes, *notes])
        if len(problems) > MOST_PROBLEMS:
            problems[MOST_PROBLEMS - 1 : -1] = [f"and {len(problems) - MOST_PROBLEMS} more"]
        if problems:
            complaints[path] = "\n  ".join([f"{path} does not pair with the reference:", *problems])
    if complaints:
        raise ValueError("\n".join(complaints.values()))
    return plan
