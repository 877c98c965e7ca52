"""The values that the files of one side have been seen to hold."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from maskgauge.files.formats.stored import WHITE, Contents

_TINT = 8  # How far apart the channels of a grey may be: GIF writers round (3, 3, 3) to (4, 2, 4).


class Entry(NamedTuple):
    """A palette's index, and its colour as red + 256 green + 65536 blue."""

    number: int
    colour: int | None  # None if an earlier entry has that colour, so that only the index tells


def numbers_of(contents: Contents) -> tuple[int, ...]:
    return (0, *contents.values) if contents.has_zero else contents.values


def white_of(contents: Contents) -> int:
    """The full scale of a file's levels; 0 if their type has none."""
    return WHITE if contents.kind in ("palette", "rgb") else contents.white


def entries_of(palette: bytes, numbers: tuple[int, ...] | range) -> list[Entry]:
    entries, shown = [], {b""}
    for number in numbers:
        colour = palette[3 * number : 3 * number + 3]
        entries.append(Entry(number, None if colour in shown else int.from_bytes(colour, "little")))
        shown.add(colour)
    return entries


def grey_level(colour: int | None) -> int | None:
    """None unless the colour is grey, or nearly."""
    channels = (colour or 0).to_bytes(3)
    return max(channels) if colour is not None and max(channels) - min(channels) <= _TINT else None


@dataclass
class Census:
    numbers: dict[str, set[int]] = field(default_factory=dict)  # by kind, but for palettes
    entries: set[Entry] = field(default_factory=set)
    palette: bytes = b""  # the longest, with its unused entries
    void: set[int] = field(default_factory=set)  # as the files declare
    white: int = 0  # that of the widest type
    # The highest level under each white: 1 stands for whole types without one, and 0 for floats.
    tops: dict[float, float] = field(default_factory=dict)
    # What the pixels of some frames suggest. Only the whole sequence or run can confirm it.
    signs: set[str] = field(default_factory=set)

    def add(self, contents: Contents) -> bool:
        """Returns whether the file holds a value that is new."""
        before = len(self)
        if contents.kind == "palette":
            entries = entries_of(contents.palette, numbers_of(contents))
            self.entries.update(entries)
            self._offer(contents.palette)
            self.add_top(WHITE, max((grey_level(x.colour) or 0 for x in entries), default=0))
        else:
            self.numbers.setdefault(contents.kind, set()).update(numbers_of(contents))
        if contents.kind == "grey":
            levels = (x for x in reversed(contents.values) if x not in contents.void)
            self.add_top(contents.white or 1, next(levels, 0))
        if len(contents.values) > 1:
            self.signs.add("several")
        self.void.update(contents.void)
        self.white = max(self.white, white_of(contents))
        return len(self) > before

    def add_top(self, white: float, top: float) -> None:
        self.tops[white] = max(top, self.tops.get(white, 0))

    def merge(self, other: Census) -> None:
        for kind, numbers in other.numbers.items():
            self.numbers.setdefault(kind, set()).update(numbers)
        self.entries |= other.entries
        self._offer(other.palette)
        self.void |= other.void
        self.white = max(self.white, other.white)
        self.signs |= other.signs
        for white, top in other.tops.items():
            self.add_top(white, top)

    def copy(self) -> Census:
        twin = Census()
        twin.merge(self)
        return twin

    def _offer(self, palette: bytes) -> None:
        self.palette = max(self.palette, palette, key=lambda each: (len(each), each))

    def __len__(self) -> int:
        return sum(map(len, self.numbers.values())) + len(self.entries) + len(self.void)
