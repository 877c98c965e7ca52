"""Pairing labels by the names that both files give them."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.rules import Rules
from maskgauge.files.formats.stored import Stored
from maskgauge.files.layout.pairing import composed, some

_Names: TypeAlias = tuple[tuple[int, str], ...]
_BETWEEN_WORDS = re.compile(r"\b[ -]+\b|_+|\s+")


def numbered_as(reference: Stored, prediction: Stored, rules: Rules) -> Stored:
    """The prediction, with the reference's number for each name that they share."""
    theirs, own = reference.contents.names, prediction.contents.names
    if not theirs or not own or theirs == own or rules.binary or rules.own_numbers:
        return prediction
    numbers = numbers_by_name(theirs, own)
    if numbers is None:
        if rules.labels is not None:
            return prediction
        raise EncodingError(
            f"it names its labels {some([x for _, x in own], 4)} and the reference "
            f"{some([x for _, x in theirs], 4)}, which do not pair one to one",
            Remedy("use {} to pair them by number", labels="all"),
            Remedy("{} to merge them", binary=True),
        )
    spare = max(number for number, _ in theirs) + len(own)
    contents = prediction.contents
    renaming = {x: x if x in contents.void else numbers.get(x, spare + x) for x in contents.values}
    mask = prediction.mask.relabeled(renaming)
    return prediction._replace(
        mask=mask, contents=contents._replace(values=mask.values, names=theirs)
    )


def _folded(name: str) -> str:
    """One spelling for "Traffic light" and "traffic_light"."""
    return _BETWEEN_WORDS.sub(" ", name.strip()).casefold()


@lru_cache(maxsize=16)
def numbers_by_name(theirs: _Names, own: _Names) -> dict[int, int] | None:
    """The reference's number for each own one, or None if the names do not pair one to one.

    A name that the reference lacks gets a number after its last.
    """
    known = {composed(name): number for number, name in theirs}
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in known:
        spellings[_folded(name)].append(name)
    names = {}
    for number, written in own:
        name = composed(written)
        alike = [name] if name in known else spellings.get(_folded(name), [name])
        if len(alike) > 1:
            return None
        names[number] = alike[0]
    distinct = len(known) == len(theirs) and len(set(names.values())) == len(names)
    if not distinct or known.keys().isdisjoint(names.values()):
        return None
    others = sorted(set(names.values()) - known.keys())
    known |= {name: number for number, name in enumerate(others, max(known.values()) + 1)}
    return {number: known[name] for number, name in names.items()}
