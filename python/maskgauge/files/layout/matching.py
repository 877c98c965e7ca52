"""Finding, for the sequences and frames of one listing, their counterparts in another."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from maskgauge.errors import InputError, PairingError, Remedy
from maskgauge.files.formats.video import Video
from maskgauge.files.layout.alignment import (
    Alignment,
    Sides,
    check_numbering,
    is_video,
    pair_with_video,
)
from maskgauge.files.layout.annotation_frames import pair_annotated
from maskgauge.files.layout.listing import Listing
from maskgauge.files.layout.pairing import case_of, pair_cases, pair_names, some
from maskgauge.files.sources import Clip, Files

BY_NAME = Alignment()
SCORED = Sides("references", "predictions")
PICTURED = Sides("masks", "images")


def _root_clip(listing: Listing) -> Clip | None:
    return next((x for x in listing.clips if getattr(x.source, "path", "") == listing.path), None)


def _check_distinct(names: Any, what: str) -> None:
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        raise PairingError(
            f"the pairing is ambiguous: {what} {some(twice)} more than once",
            Remedy("keep one of each"),
        )


def match_clips(wanted: Listing, offered: Listing) -> list[Clip | None]:
    """By name, or by id where a side has only that. A name may lack the folders above it."""
    for listing in (wanted, offered):
        _check_distinct([clip.name for clip in listing.clips], f"{listing.path} has the sequence")
    one_each = len(wanted.clips) == len(offered.clips) == 1
    if one_each and not wanted.form == offered.form == "tree":
        lone = any(x.form == "tree" and len(x.clips[0].frames) == 1 for x in (wanted, offered))
        return (lone and _across_folders(wanted, offered)) or [*offered.clips]
    clips = [*wanted.clips, *offered.clips]
    if all(x.id is not None for x in clips) and not all(x.is_named for x in clips):
        by_id = {str(clip.id): clip for clip in offered.clips}
        return [by_id.get(str(clip.id)) for clip in wanted.clips]

    by_name = {clip.name: clip for clip in offered.clips}
    by_end = defaultdict(list)
    for clip in offered.clips:
        by_end[clip.name.rpartition("/")[2]].append(clip)
    ends = Counter(clip.name.rpartition("/")[2] for clip in wanted.clips)
    roots = _root_clip(wanted), _root_clip(offered)

    def counterpart(clip: Clip) -> Clip | None:
        if clip.name in by_name:
            return by_name[clip.name]
        end = clip.name.rpartition("/")[2]
        if ends[end] == len(by_end[end]) == 1:
            shorter, longer = sorted((clip.name, by_end[end][0].name), key=len)
            return by_end[end][0] if longer.endswith("/" + shorter) else None
        return roots[1] if clip is roots[0] else None

    found = [counterpart(clip) for clip in wanted.clips]
    if not any(found):
        found = _by_case(wanted.clips, offered.clips)
    return found if any(found) or one_each else _across_folders(wanted, offered) or found


def _by_case(wanted: list[Clip], offered: list[Clip]) -> list[Clip | None]:
    """Pairs `bear` with `bear_mask.mp4`."""
    ours, theirs = ([case_of(clip.name) for clip in clips] for clips in (wanted, offered))
    counts = Counter(ours) + Counter(theirs)
    by_case = dict(zip(theirs, offered, strict=True))
    return [by_case.get(case) if counts[case] == 2 else None for case in ours]


def _case_names(listing: Listing) -> list[list[str]]:
    """The names of all frames, by each of which they may be known in a flat folder."""
    stems = [frame for clip in listing.clips for frame in clip.frames]
    names = [stems] if len(set(stems)) == len(stems) else []
    if listing.form == "tree" and len(stems) == len(listing.clips):
        names.append([clip.name.partition("/")[0] for clip in listing.clips])
    return names


def _across_folders(wanted: Listing, offered: Listing) -> list[Clip | None]:
    """Pairs a flat folder with the same files in a folder for each city, or for each case.

    Each wanted clip gets a clip of the offered files, under its own names for them.
    """
    clips = [*wanted.clips, *offered.clips]
    is_flat = [len(each.clips) == 1 for each in (wanted, offered)]
    if not any(is_flat) or not offered.roots or not all(isinstance(x.source, Files) for x in clips):
        return []
    ways = [pair_cases(x, y) for x in _case_names(wanted) for y in _case_names(offered)]
    pairs = min(ways, key=lambda way: way.count(None), default=[])
    if pairs.count(None) == len(pairs):
        return []
    root = offered.roots[0]
    paths = [
        clip.source.describe(item).removeprefix(os.path.join(root.path, ""))
        for clip in offered.clips
        for item in clip.items
    ]
    partners = iter(pairs)
    gathered: list[Clip | None] = []
    for clip in wanted.clips:
        own = {x: paths[at] for x, at in zip(clip.frames, partners, strict=False) if at is not None}
        gathered.append(
            Clip(clip.name, root, [*own], [*own.values()], clip.nature) if own else None
        )
    return gathered


def _pair_frames(
    wanted: Clip, offered: Clip, sides: Sides, alignment: Alignment
) -> Sequence[int | None]:
    for clip, side in zip((wanted, offered), sides, strict=True):
        _check_distinct(clip.frames, f"the {side} have the frame")
        if isinstance(clip.source, Video):
            clip.source.count()  # It raises if the video is damaged.
    if alignment.given:
        return alignment.pair(wanted, offered, sides)
    if (found := pair_annotated(wanted, offered, sides)) is not None:
        return found
    if is_video(wanted) or is_video(offered):
        return pair_with_video(wanted, offered, sides)
    pairs = pair_names(wanted.frames, offered.frames)
    check_numbering(wanted, offered, pairs, sides)
    return pairs


def match_frames(
    wanted: Clip, offered: Clip, sides: Sides, direct: bool, alignment: Alignment = BY_NAME
) -> list[Any]:
    """For each wanted frame, the offered item or None. `direct` pairs two single files.

    Raises PairingError where the pairing is ambiguous, or needs an offset or a step.
    """
    if direct:
        return list(offered.items)
    try:
        found = _pair_frames(wanted, offered, sides, alignment)
    except InputError as error:
        raise PairingError(f"{wanted.name}: {error.cause}", *error.remedies) from None
    return [None if index is None else offered.items[index] for index in found]
