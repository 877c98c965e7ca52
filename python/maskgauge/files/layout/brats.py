"""BraTS knows a case by its two numbers, whatever else its file's name holds."""

from __future__ import annotations

import re
from collections import Counter

from maskgauge.files.formats.stored import Stack
from maskgauge.files.layout.listing import PREDICTIONS, Listing, list_clips
from maskgauge.files.output import StrPath

_CASE = re.compile(r"(?<![0-9])[0-9]{5}-[0-9]{3}(?![0-9])")


def _cases(listing: Listing) -> dict[str, str]:
    """Each name's numbers, if it has them once and no other name does."""
    found = {name: _CASE.findall(name) for clip in listing.clips for name in clip.frames}
    counts = Counter(case for cases in found.values() for case in cases)
    return {name: x[0] for name, x in found.items() if len(x) == 1 and counts[x[0]] == 1}


def list_cases(path: StrPath, stack: Stack, reference: Listing | None) -> Listing:
    """As `list_clips`, but a prediction takes the name of the reference with the same numbers."""
    if reference is None:
        return list_clips(path, stack)
    listing = list_clips(path, stack, PREDICTIONS)
    wanted = {case: name for name, case in _cases(reference).items()}
    names = {name: wanted[case] for name, case in _cases(listing).items() if case in wanted}
    clips = [x._replace(frames=[names.get(name, name) for name in x.frames]) for x in listing.clips]
    return listing._replace(clips=clips) if names else listing
