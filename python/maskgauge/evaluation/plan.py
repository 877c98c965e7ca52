"""Which frames are scored against which files. All is settled here, before a mask is read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from maskgauge.display import counted
from maskgauge.errors import InputError, OptionError, PairingError, ReadError, Remedy
from maskgauge.evaluation.report import Failure
from maskgauge.evaluation.settings import Settings
from maskgauge.files.formats.annotations.source import Annotated
from maskgauge.files.layout.listing import PREDICTIONS, Listing, list_clips
from maskgauge.files.layout.matching import SCORED, match_clips, match_frames
from maskgauge.files.layout.pairing import composed, frame_numbers, some
from maskgauge.files.level_source import as_levels
from maskgauge.files.output import StrPath
from maskgauge.files.paired import Feed, PairedClip, taken, time_steps
from maskgauge.files.region import REGION
from maskgauge.files.sources import Clip, Files

MOST_PROBLEMS = 200
_ALL_MISSING = "the whole sequence is missing"


class Plan(NamedTuple):
    clips: list[PairedClip]
    notes: list[list[str]]  # for each prediction
    failures: list[Failure]  # what does not pair, if the run is to keep going


def _is_of_cases(clip: Clip, settings: Settings) -> bool:
    return settings.stills or clip.nature != "video" or settings.description.nature == "cases"


def _chosen_clips(
    listing: Listing, settings: Settings, notes: list[str]
) -> tuple[Listing, dict[str, set[int]]]:
    """The clips to score, and for those of which only some cases are named, the places of these."""
    names = settings.sequences
    if names is None and (image_set := listing.image_set(settings.description.image_sets)):
        names = image_set[1]
        notes.append(f"the sequences are those of {image_set[0]}")
    if names is None:
        return listing, {}
    wanted = set(map(composed, names))
    unknown, clips, cases = set(wanted), [], {}
    known: list[str] = []
    for clip in listing.clips:
        whole = wanted & {clip.name, clip.name.rpartition("/")[2]}
        frames = clip.frames if _is_of_cases(clip, settings) else ()
        named = [wanted & {frame, f"{clip.name}/{frame}"} for frame in frames]
        unknown.difference_update(whole, *named)
        known += frames if frames and len(listing.clips) == 1 else [clip.name]
        if whole or any(named):
            clips.append(clip)
        if not whole:
            cases[clip.name] = {place for place, own in enumerate(named) if own}
    if unknown or not clips:
        raise PairingError(
            f"{listing.path} lacks the sequences to score ({some(sorted(unknown)) or 'none named'}"
            f"); it has {some(known)}",
            Remedy("name those with {}", sequences=...),
        )
    return listing._replace(clips=clips), cases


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
        raise ReadError(f"{where} must hold two numbers, the first frame and the last") from None
    if numbers is None:
        raise ReadError(f"{where} numbers the frames, but their names do not; rename them")
    chosen = [index for index, number in enumerate(numbers) if first <= number <= last]
    if len(chosen) < last - first + 1:
        notes.append(f"{clip.name} has references for {len(chosen)} of frames {first} to {last}")
    return chosen


def _reference_part(
    clip: Clip, settings: Settings, alone: bool, only: set[int] | None, notes: list[str]
) -> tuple[PairedClip, Sequence[int]]:
    """A clip that has no prediction yet, and the places of its frames among the reference's."""
    protocol = settings.description
    separate = _is_of_cases(clip, settings)
    if separate and protocol.nature == "video":
        raise OptionError(f"the protocol {settings.protocol} scores videos, not {clip.nature}")
    numbers = None if separate else clip.frame_ids or frame_numbers(clip.frames)
    chosen: Sequence[int] = range(len(clip.frames)) if only is None else sorted(only)
    region = category = None
    if protocol.frames == "inner":
        chosen = chosen[1:-1]
    elif protocol.frames == "roi":
        folder = _video_folder(clip)
        chosen = _within_roi(clip, folder, numbers, notes)
        category = os.path.basename(os.path.normpath(folder.parent().path)) if folder else ""
        region = folder if folder and folder.has(REGION) else None
        if region is None:
            notes.append(f"{clip.name} has no {REGION}, so all its pixels are scored")
    steps = time_steps(numbers, len(clip.frames))
    if len(aligned := settings.alignment.scored(clip)) < len(clip.frames):
        # The frames that the step leaves are consecutive in time.
        kept = time_steps(numbers and taken(numbers, aligned), len(aligned))
        by_place = dict(zip(aligned, kept, strict=True))
        steps = [by_place.get(place, 0) for place in range(len(clip.frames))]
        chosen = [place for place in chosen if place in by_place]
    if not chosen:
        raise InputError(
            f"{clip.name} has {counted(len(clip.frames), 'frame')}, and none is left to score"
            + (f" under the protocol {settings.protocol}" if settings.protocol else "")
        )
    frames = taken(clip.frames, chosen)
    cases = frames if alone else [f"{clip.name}/{x}" for x in frames] if separate else None
    paired = PairedClip(
        clip.name,
        frames,
        taken(steps, chosen),
        cases if separate else None,
        Feed(clip.source, taken(clip.items, chosen)),
        [],
        clip.items[0] if protocol.frames == "inner" else None,
        region,
        category,
        clip.nature == "volumes",
    )
    return paired, chosen


def _what_was_read(clips: Sequence[PairedClip], protocol: str | None) -> str:
    frames = sum(len(clip.frames) for clip in clips)
    if all(clip.cases for clip in clips):
        return counted(frames, "volume" if all(clip.volumes for clip in clips) else "still")
    text = f"{counted(len(clips), 'sequence')}, {counted(frames, 'frame')}"
    if len(clips) == 1 and frames > 1 and protocol is None:
        text = f"read as one sequence of {frames} frames, and not as stills"
    spans = (clip.numbers for clip in clips if not isinstance(clip.numbers, range))
    gaps = sum(y - x > 1 for numbers in spans for x, y in pairwise(numbers))
    return text + (f"; temporal terms restart at {counted(gaps, 'gap')}" if gaps else "")


def _has_annotations(clips: Iterable[Clip]) -> bool:
    return any(isinstance(clip.source, Annotated) for clip in clips)


class _Pairing:
    """Gives each clip its frames of one more prediction, and gathers all that is wrong."""

    def __init__(self, wanted: Listing, offered: Listing, settings: Settings) -> None:
        self._wanted, self._offered, self._settings = wanted, offered, settings
        self.problems: list[str] = []
        self.remedies: list[Remedy] = []
        # For each clip with a problem, the problem and the places of the frames that it concerns.
        self.lost: dict[int, tuple[str, Sequence[int]]] = {}
        self.notes = [*offered.notes]
        self.is_hopeless = False

    def add_to(self, parts: Sequence[tuple[PairedClip, Sequence[int]]]) -> None:
        wanted, offered = self._wanted, self._offered
        absent = {}
        paired = 0
        counterparts = match_clips(wanted, offered)
        for index, (clip, found) in enumerate(zip(wanted.clips, counterparts, strict=True)):
            part, chosen = parts[index]
            items: Sequence[Any] = [None] * len(clip.frames)
            try:
                if found is not None:
                    direct = wanted.form == offered.form == "file"
                    items = match_frames(clip, found, SCORED, direct, self._settings.alignment)
            except PairingError as error:
                self.lost[index] = error.cause, range(len(chosen))
                self.remedies += error.remedies
            paired += len(items) - items.count(None)
            feed = Feed((found or clip).source, items)
            if found is not None and index not in self.lost and _has_annotations([clip, found]):
                from maskgauge.evaluation.annotations import fitted

                feed, notes = fitted(clip, found, items, self._settings)
                self.notes += set(notes) - set(self.notes)
            items = taken(feed.items, chosen)
            part.predictions.append(Feed(feed.source, items))
            if index not in self.lost and None in items:
                places = [place for place, item in enumerate(items) if item is None]
                names = some(taken(part.frames, places), MOST_PROBLEMS)
                what = f"missing {names}" if found else _ALL_MISSING
                absent[index] = f"{part.name}: {what}", places
        self._judge(absent, paired, any(counterparts))

    def _judge(self, absent: dict[int, Any], paired: int, any_clip_pairs: bool) -> None:
        clips = self._offered.clips
        total = sum(len(clip.frames) for clip in clips)
        self.is_hopeless = bool(absent and total and not paired and not self.lost)
        sparse = any(clip.sparse for clip in clips)
        whole = [text for text, _ in absent.values() if text.endswith(_ALL_MISSING)]
        if self.is_hopeless or (absent and self._settings.missing == "error" and not sparse):
            self.lost |= absent
        elif sparse and self._settings.description.by_instance:
            self.notes += [f"nothing is predicted for {counted(len(whole), 'sequence')}"] * bool(
                whole
            )
        elif empty := sum(len(places) for _, places in absent.values()):
            self.notes.append(f"{counted(empty, 'missing prediction')} scored as empty")
        self.problems = [problem for _, (problem, _) in sorted(self.lost.items())]
        if len(self.problems) > MOST_PROBLEMS:
            self.problems[MOST_PROBLEMS:] = [f"and {len(self.problems) - MOST_PROBLEMS} more"]
        if self.is_hopeless:
            has = clips[0].frames if any_clip_pairs else [clip.name for clip in clips]
            self.problems.append(f"nothing pairs with what it has: {some(has)}")
        elif absent.keys() & self.lost.keys() and not self.remedies:
            advice = "to score what is missing as empty masks, use {}"
            self.remedies.append(Remedy(advice, missing="empty"))
        if total > paired and not self.lost:
            self.notes.append(f"{total - paired} of {total} predicted frames have no reference")


def _listed(path: StrPath, settings: Settings, reference: Listing | None = None) -> Listing:
    """Given the `reference`, the path is a prediction's."""
    protocol = settings.description
    if protocol.listing is not None:
        return protocol.listing(path, settings.stack, reference)
    layout = protocol.layout if reference is None else PREDICTIONS
    return list_clips(path, settings.stack, layout, to_pair=True)


def _add_trimaps(
    wanted: Listing, parts: list[tuple[PairedClip, Sequence[int]]], settings: Settings
) -> _Pairing:
    """Pairs them as a prediction that is numbered like the reference, and has no gaps."""
    plain = replace(settings, missing="error", offset=None, step=None)
    pairing = _Pairing(wanted, list_clips(settings.trimap, settings.stack, PREDICTIONS), plain)
    pairing.add_to(parts)
    pairing.remedies.clear()
    parts[:] = [(clip._replace(trimaps=clip.predictions.pop()), chosen) for clip, chosen in parts]
    return pairing


def make_plan(
    reference: StrPath,
    predictions: Sequence[StrPath],
    settings: Settings,
    keep_going: bool = False,
    cuts: Sequence[Settings] = (),
) -> Plan:
    """Raises PairingError with every problem at once, or with `keep_going` leaves those out.

    `cuts` has each prediction's settings, where their thresholds differ.
    """
    listing = _listed(reference, settings)
    paths = [os.fspath(path) and os.path.abspath(path) for path in predictions]
    listings = {x: _listed(x, settings, listing) for x in dict.fromkeys(paths)}
    cuts = cuts or [settings] * len(paths)
    if _has_annotations(each.clips[0] for each in (listing, *listings.values())):
        from maskgauge.evaluation.annotations import reconciled

        listing, offered = reconciled(listing, [*listings.values()], cuts[0])
        listings = dict(zip(listings, offered, strict=True))
    notes = [*listing.notes]
    wanted, cases = _chosen_clips(listing, settings, notes)
    notes += settings.alignment.notes(wanted.clips)
    alone = len(listing.clips) == 1
    parts = [_reference_part(x, settings, alone, cases.get(x.name), notes) for x in wanted.clips]
    pairings = [_Pairing(wanted, listings[x], cut) for x, cut in zip(paths, cuts, strict=True)]
    for pairing in pairings:
        pairing.add_to(parts)
    failed = {path: each for path, each in zip(paths, pairings, strict=True) if each.problems}
    if settings.trimap is not None and (trimaps := _add_trimaps(wanted, parts, settings)).problems:
        failed[settings.trimap] = trimaps
    clips, failures = _without_lost([clip for clip, _ in parts], failed)
    if failed and (not keep_going or not clips or any(x.is_hopeless for x in pairings)):
        lines = (
            "\n  ".join([f"{path} does not pair with the reference:", *each.problems])
            for path, each in failed.items()
        )
        remedies = {str(x): x for each in failed.values() for x in each.remedies}
        raise PairingError("\n".join(lines), *remedies.values())
    read = _what_was_read(clips, settings.protocol)
    clips = list(map(as_levels, clips)) if settings.is_soft else clips
    return Plan(clips, [[read, *each.notes, *notes] for each in pairings], failures)


def _without_lost(
    clips: Sequence[PairedClip], failed: dict[str, _Pairing]
) -> tuple[list[PairedClip], list[Failure]]:
    kept, failures = [], []
    for index, clip in enumerate(clips):
        lost: set[int] = set()
        for path, pairing in failed.items():
            if index in pairing.lost:
                problem, places = pairing.lost[index]
                failures.append(Failure(clip.name, f"{path} does not pair: {problem}"))
                lost.update(places)
        if not lost:
            kept.append(clip)
        elif len(lost) < len(clip.frames):
            kept.append(clip.part([x for x in range(len(clip.frames)) if x not in lost]))
    return kept, failures
