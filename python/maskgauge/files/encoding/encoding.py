"""What the stored values of one side of a sequence mean."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from maskgauge.files.encoding.census import Census, white_of
from maskgauge.files.encoding.forms import Form
from maskgauge.files.encoding.levels import level_of
from maskgauge.files.encoding.rules import VOID, Background, listed
from maskgauge.files.formats.stored import CROWD, GREY, WHITE, Contents

# From a file's numbers to labels, for `PackedMask.relabeled`; None where they are the same.
Renaming: TypeAlias = list[tuple[int, int]] | None

_FORMS = {"grey": "values", "index": "palette indices", "colour": "colours", "ids": "ids"}


@dataclass
class Encoding:
    """A rule that gives every value its label, whether or not the value has been seen."""

    form: Form
    renamed: dict[int, int] = field(default_factory=dict)
    # The other values are labels as they stand, unless they are merged or cut into one object.
    merged: bool = False
    threshold: float | None = None
    white: float | None = None  # what the threshold is a share of, if not the white of their type

    def label(self, value: int, white: float = WHITE) -> int:
        """`white` is that of the value's type."""
        if value in self.renamed:
            return self.renamed[value]
        if self.threshold is not None:
            return int(value >= level_of(self.threshold, self.white or white or 1))
        return int(value != 0) if self.merged else value

    def labels(self, values: set[int]) -> set[int]:
        """The objects that these values make. A cut makes one, whether or not a level passes."""
        others = values - self.renamed.keys() - {0}
        if others and (self.merged or self.threshold is not None):
            others = {1}
        return (others | {self.renamed[x] for x in self.renamed.keys() & values}) - {0, VOID}

    def objects(self, census: Census) -> set[int]:
        return self.labels(self.form.values(census)) | (census.numbers.get("cut", set()) - {0})

    def renaming(self, contents: Contents) -> Renaming:
        if contents.kind == "cut":
            return None
        numbers = contents.values
        if self.form.keeps(contents.kind) and not self.merged and self.threshold is None:
            # An image may have thousands of labels, of which few are renamed.
            held = (x for x in self.renamed if x == 0 or _holds(numbers, x))
            if all(self.renamed[x] == x for x in held):
                return None
        white = white_of(contents)
        labels = [(x, self.label(y, white)) for x, y in self.form.file_values(contents).items()]
        same = all(number == label for number, label in labels)
        return None if same else [(number, label) for number, label in labels if label]

    def rename(self, labels: dict[int, int]) -> None:
        """Changes labels, be they those of renamed values or of values that stand as they are."""
        changed = {value: labels.get(label, label) for value, label in self.renamed.items()}
        self.renamed = labels | changed

    def merge(self) -> None:
        self.merged = True
        self.renamed = {x: y if y in (0, VOID) else 1 for x, y in self.renamed.items()}

    def text(self, census: Census) -> str:
        """A phrase for the line under the table."""
        if census.signs & {"cut", "uncut"}:
            whites = [self.white] if self.white else sorted({x or 1 for x in census.tops})
            cut = f", cut at {self.threshold:g}" if "cut" in census.signs else ""
            return f"levels up to {' or '.join(f'{x:g}' for x in whites)}{cut}"
        values = self.form.values(census)
        form = "palette indices" if self.form.legend else _FORMS[self.form.name]
        if self.threshold is not None:
            share = self.threshold <= 1 and (white := self.white or census.white) > 1
            parts = [f"one object from {self.threshold:g}{f' of {white:g}' if share else ''} up"]
        elif "lossy" in census.signs:
            parts = ["one object, cut at mid-grey"]
        elif self.merged:
            parts = [f"all {form} are one object"]
        else:
            moved = [x for x in self.renamed.keys() & values if self.label(x) not in (0, VOID, x)]
            lone = len(moved) == len(self.labels(values)) == 1
            parts = [f"{self._shown(moved)} is the object" if lone else f"{form} are labels"]
        for label, meaning in ((0, "background"), (VOID, "void")):
            if own := [x for x in self.renamed.keys() & values if self.label(x) == label != x]:
                parts.append(f"{self._shown(own)} {'is' if len(own) == 1 else 'are'} {meaning}")
        return ", ".join(parts)

    def _shown(self, values: list[int]) -> str:
        if values == [CROWD]:
            return "a crowd"
        if len(values) > 1:
            return listed(values)
        return colour_text(values[0]) if self.form.has_colours else str(values[0])

    def as_data(self) -> dict[str, Any]:
        """The part of a report's `readings` that `from_data` restores."""
        data = {
            "form": self.form.name,
            "legend": sorted(map(list, self.form.legend.items())),
            "renamed": sorted(map(list, self.renamed.items())),
            "merged": self.merged,
            "threshold": self.threshold,
            "white": self.white,
        }
        return {name: value for name, value in data.items() if value not in ([], None)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Encoding:
        return cls(
            Form(data["form"], dict(data.get("legend", ()))),
            dict(data.get("renamed", ())),
            data["merged"],
            data.get("threshold"),
            data.get("white"),
        )


Encodings: TypeAlias = tuple[Encoding, Encoding]


class Findings(NamedTuple):
    """How one side of a sequence was read, and what it held."""

    encoding: Encoding
    census: Census
    backdrop: Background = 0


def _holds(ascending: tuple[int, ...], number: int) -> bool:
    return number in ascending[(place := bisect_left(ascending, number)) : place + 1]


def colour_text(colour: int) -> str:
    return "#" + colour.to_bytes(3, "little").hex()


def colour_of(text: str) -> int:
    return int.from_bytes(bytes.fromhex(text[1:]), "little")


def is_white(form: Form, value: int) -> bool:
    """Whether a lone value is just the way in which a binary mask draws its object."""
    if form.has_colours:
        return value == WHITE * GREY
    return form.name != "ids" and value in (WHITE, 0xFFFF)
