"""Giving a file's mask the labels that its values mean."""

from __future__ import annotations

from typing import TypeAlias

from maskgauge._core import PackedMask
from maskgauge.files.encoding.colours import values_of
from maskgauge.files.encoding.values import Meaning
from maskgauge.files.formats.stored import Contents

# From stored numbers to labels; None where they are the same.
Renaming: TypeAlias = dict[int, int] | None


def renaming_of(contents: Contents, meaning: Meaning) -> Renaming:
    try:
        renaming = {value.number: meaning[value] for value in values_of(contents)}
    except KeyError:
        raise ValueError("a file has changed since it was first read; score it again") from None
    return None if all(number == label for number, label in renaming.items()) else renaming


def relabeled(mask: PackedMask, renaming: Renaming) -> PackedMask:
    if renaming is None:
        return mask
    if not renaming.get(0):
        return mask.relabeled(renaming)
    # A packed mask does not hold its zeros, so they first become a value that it lacks.
    spare = max(renaming) + 1
    image = mask.unpack()
    image[image == 0] = spare
    return PackedMask(image).relabeled({**renaming, spare: renaming[0]})
