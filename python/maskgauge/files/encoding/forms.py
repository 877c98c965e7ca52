"""Whether a side's values are its grey levels, its palette indices or its colours."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.census import Census, entries_of, grey_level, numbers_of
from maskgauge.files.formats.stored import GREY, WHITE, Contents

FormName: TypeAlias = Literal["grey", "index", "colour", "ids"]


@dataclass
class Form:
    """Turns stored numbers into values that both sides of a sequence share.

    With a `legend`, which is the other side's palette, a colour's value is its index there.
    """

    name: FormName
    legend: dict[int, int] = field(default_factory=dict)

    @property
    def has_indices(self) -> bool:
        return self.name == "index" or bool(self.legend)

    @property
    def has_colours(self) -> bool:
        return self.name == "colour" and not self.legend

    def keeps(self, kind: str) -> bool:
        """Whether the numbers of this kind of file are values as they stand."""
        if kind in ("ids", "cut"):
            return True
        if self.name == "colour":
            return kind == "rgb" and not self.legend
        return kind == "grey" or self.name != "grey"

    def value(self, kind: str, number: int, colour: int | None = None) -> int:
        """`colour` is that of a palette's entry."""
        if self.keeps(kind):
            return number
        if kind != "palette":
            colour = number if kind == "rgb" else number * GREY if 0 <= number <= WHITE else None
        if colour is None:
            return number
        if self.name == "colour":
            return self.legend.get(colour, colour)
        level = grey_level(colour)
        return colour if level is None else level

    def file_values(self, contents: Contents) -> dict[int, int]:
        """The value of each number in a file."""
        kind, numbers = contents.kind, numbers_of(contents)
        if kind == "palette":
            return {x.number: self.value(kind, *x) for x in entries_of(contents.palette, numbers)}
        return {number: self.value(kind, number) for number in numbers}

    def values(self, census: Census) -> set[int]:
        found = {self.value("palette", *entry) for entry in census.entries}
        for kind, numbers in census.numbers.items():
            if kind != "cut":  # Those are labels already.
                found |= numbers if self.keeps(kind) else {self.value(kind, x) for x in numbers}
        return found


def _own_form(census: Census, palette: str | None) -> FormName:
    entries, rgb = census.entries, census.numbers.get("rgb")
    if "ids" in census.numbers:
        return "ids"
    if not entries and rgb is None:
        levels = census.numbers.get("grey")
        return "colour" if palette == "colour" and levels and max(levels) <= WHITE else "grey"
    if rgb is None and (palette == "index" or any(entry.colour is None for entry in entries)):
        return "index"
    if palette == "colour" or (rgb is not None and len(rgb) > WHITE + 1):
        return "colour"
    colours = {entry.colour for entry in entries} | (rgb or set())
    greys = set(map(grey_level, colours))
    if None not in greys and len(greys) == len(colours):
        return "grey"
    # Optimizers give each file a palette of its own, in which an index means nothing.
    steady = rgb is None and len({entry.number for entry in entries}) == len(entries)
    black_is_not_first = 0 in colours and any(
        entry.number == 0 and grey_level(entry.colour) is None for entry in entries
    )
    return "index" if steady and not black_is_not_first else "colour"


def _indices(census: Census) -> dict[int, int]:
    """The index of each colour in use. Where several have one colour, the lowest."""
    entries = sorted((x for x in census.entries if x.colour is not None), reverse=True)
    return {entry.colour or 0: entry.number for entry in entries}


def _following(name: FormName, own: Census, other_name: FormName, other: Census) -> Form:
    """Greys may be a few of the other side's colours, and colours those of its palette."""
    if name not in ("grey", "colour") or other_name not in ("index", "colour"):
        return Form(name)
    if name == other_name:
        return Form(name)
    indices = _indices(other) if other_name == "index" else {}
    shown = Form("colour").values(own) - {0}
    if name == "grey":
        if indices and not own.numbers and own.entries <= other.entries:
            return Form("index")
        theirs = set(indices) if indices else Form("colour").values(other)
        void = {colour for colour, index in indices.items() if index == WHITE}
        if not shown or not shown <= theirs - void or max(Form("grey").values(own)) > WHITE:
            return Form("grey")
    if not any(indices.get(colour) for colour in shown):
        return Form("colour")
    unused = entries_of(other.palette, range(len(other.palette) // 3))
    return Form("colour", {x.colour: x.number for x in unused if x.colour is not None} | indices)


def _check_palettes(reference: Census, prediction: Census) -> None:
    first, second = _indices(reference), _indices(prediction)
    distinct = (len(first), len(second)) == (len(reference.entries), len(prediction.entries))
    if distinct and second.keys() <= first.keys() and not second.items() <= first.items():
        raise EncodingError(
            "the prediction's palette has the reference's colours at other indices",
            Remedy("use {} if the index names an object", palette="index"),
            Remedy("{} if the colour does", palette="colour"),
        )


def forms_of(reference: Census, prediction: Census, palette: str | None) -> tuple[Form, Form]:
    first, second = _own_form(reference, palette), _own_form(prediction, palette)
    if palette is None and first == second == "index":
        _check_palettes(reference, prediction)
    return (
        _following(first, reference, second, prediction),
        _following(second, prediction, first, reference),
    )
