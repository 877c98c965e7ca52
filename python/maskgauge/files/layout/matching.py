"""Finding, for the sequences and frames of one listing, their counterparts in another."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from maskgauge.files.layout.listing import Listing
from maskgauge.files.layout.pairing import pair_names, some
from maskgauge.files.sources import Clip


def _root_clip(listing: Listing) -> Clip | None:
    return next((x for x in listing.clips if getattr(x.source, "path", "") == listing.path), None)


def _check_distinct(names: Any, what: str) -> None:
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(
            f"the pairing is ambiguous: {what} {some(twice)} more than once; keep one of each"
        )


def match_clips(wanted: Listing, offered: Listing) -> list[Clip | None]:
    """By id where both have one, else by name; a name may lack the folders above it."""
    for listing in (wanted, offered):
        _check_distinct([clip.name for clip in listing.clips], f"{listing.path} has the sequence")
    one_each = len(wanted.clips) == len(offered.clips) == 1
    if one_each and not wanted.form == offered.form == "tree":
        return [*offered.clips]
    if all(clip.id is not None for clip in (*wanted.clips, *offered.clips)):
        by_id = {clip.id: clip for clip in offered.clips}
        return [by_id.get(clip.id) for clip in wanted.clips]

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

    return [counterpart(clip) for clip in wanted.clips]


def match_frames(wanted: Clip, offered: Clip, direct: bool = False) -> list[Any]:
    """For each wanted frame, the offered item or None. `direct` pairs two single files."""
    if direct:
        return list(offered.items)
    if wanted.frame_ids is not None and offered.frame_ids is not None:
        by_id = dict(zip(offered.frame_ids, offered.items, strict=True))
        return [by_id.get(each) for each in wanted.frame_ids]
    try:
        for clip in (wanted, offered):
            _check_distinct(clip.frames, "it has the frame")
        found = pair_names(wanted.frames, offered.frames)
    except ValueError as error:
        raise ValueError(f"{wanted.name}: {error}") from None
    return [None if index is None else offered.items[index] for index in found]
