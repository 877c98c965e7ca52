"""From palette indices, grey levels and colours to numbers that both sides of a sequence share."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, NamedTuple

from maskgauge.files.formats.stored import GREY, WHITE, Contents, Kind

_TINT = 8  # How far apart the channels of a grey may be: GIF writers round (3, 3, 3) to (4, 2, 4).
_NEAR_BLACK = 16


class Value(NamedTuple):
    """A stored number, and the colour that it is shown in (red + 256 green + 65536 blue)."""

    kind: Kind
    number: int
    colour: int | None


def values_of(contents: Contents) -> list[Value]:
    kind, numbers, has_zero, palette, *_ = contents

    shown = {b""}

    def colour(number: int) -> int | None:
        if kind == "palette":
            entry = palette[3 * number : 3 * number + 3]
            if entry in shown:  # Only its index tells this value from the others in the file.
                return None
            shown.add(entry)
            return int.from_bytes(entry, "little")
        if kind == "grey":
            return number * GREY if 0 <= number <= WHITE else None
        return number if kind == "rgb" else None

    return [Value(kind, number, colour(number)) for number in (0,) * has_zero + numbers]


def grey_level(colour: int | None) -> int | None:
    """None unless the colour is grey, or nearly."""
    channels = (colour or 0).to_bytes(3)
    return max(channels) if colour is not None and max(channels) - min(channels) <= _TINT else None


class Side:
    """A sequence's reference or prediction: a label for each value, and where labels come from."""

    def __init__(self, values: Collection[Value], palette: str | None) -> None:
        self.labels = dict.fromkeys(values, 0)
        self.doubt = ""
        self.read_as(_form_of(values, palette))

    def read_as(self, form: Literal["grey", "index", "colour", "ids"]) -> None:
        self.form = form
        for value in self.labels:
            label = value.colour if form == "colour" else None
            if form == "grey" and value.kind != "grey":
                label = grey_level(value.colour)
            self.labels[value] = value.number if label is None else label

    def legend(self) -> dict[int | None, int]:
        """The label of each colour in use."""
        return {value.colour: label for value, label in sorted(self.labels.items(), key=_label)}


def _label(item: tuple[Value, int]) -> int:
    return -item[1]  # Where labels share a colour, the lowest has it.


def _form_of(
    values: Collection[Value], palette: str | None
) -> Literal["grey", "index", "colour", "ids"]:
    kinds = {value.kind for value in values}
    if kinds <= {"grey", "shares"} or "ids" in kinds:
        return "ids" if "ids" in kinds else "grey"
    entries = [value for value in values if value.kind == "palette"]
    # Optimizers give each file a palette of its own, in which an index means nothing.
    indexed = "rgb" not in kinds and len({x.number for x in entries}) == len(entries)
    if "rgb" not in kinds and (palette == "index" or any(x.colour is None for x in entries)):
        return "index"
    colours = {value.colour for value in values if value.kind != "grey"}
    levels = set(map(grey_level, colours))
    if None not in levels and len(levels) == len(colours):
        return "grey"
    black_is_not_first = 0 in colours and any(
        entry.number == 0 and grey_level(entry.colour) is None for entry in entries
    )
    return "index" if indexed and palette is None and not black_is_not_first else "colour"


def _follow(side: Side, other: Side) -> None:
    """Greys may be a few of the other side's colours, and colours those of its palette."""
    shown = {value for value, label in side.labels.items() if label}
    if side.form == "grey" and other.form in ("index", "colour") and shown:
        colours = {value.colour for value, label in other.labels.items() if label != WHITE}
        if other.form == "index" and all(value in other.labels for value in side.labels):
            side.read_as("index")
        elif all(value.colour is not None and value.colour in colours for value in shown):
            side.read_as("colour")
    if side.form == "colour" and other.form == "index":
        legend = other.legend()
        if any(legend.get(value.colour) for value in shown):
            side.form = "index"
        side.labels = {x: legend.get(x.colour, label) for x, label in side.labels.items()}


def _background(side: Side, other: Side, named: Collection[int]) -> int:
    """The level of a grey side's background, which a picture of two levels need not draw as 0."""
    levels = sorted(set(side.labels.values()))
    if side.form != "grey" or not levels or levels[0] <= 0 or levels[0] in named:
        return 0
    drawn = any(value.number != level for value, level in side.labels.items())
    if drawn and levels[0] < _NEAR_BLACK:
        return levels[0]
    two = len(levels) == 2 and (drawn or levels[0] < 128 <= levels[1] <= WHITE)
    return levels[0] if two and not set(levels) < set(other.labels.values()) else 0


def sides_of(
    reference: Collection[Value],
    prediction: Collection[Value],
    palette: str | None,
    named: Collection[int] = (),
) -> tuple[Side, Side]:
    """Reads both sides in one vocabulary. Levels in `named` are never taken for the background."""
    first, second = Side(reference, palette), Side(prediction, palette)
    if palette is None and first.form == second.form == "index":
        _check_palettes(first, second)
    _follow(first, second)
    _follow(second, first)
    backgrounds = (_background(first, second, named), _background(second, first, named))
    for side, own, others in ((first, *backgrounds), (second, *backgrounds[::-1])):
        levels = set(side.labels.values())
        if dark := own or (others if levels == {others} and side.form == "grey" else 0):
            light = WHITE if len(levels) == 2 else 0
            side.labels = {x: 0 if y == dark else light or y for x, y in side.labels.items()}
    return first, second


def _check_palettes(reference: Side, prediction: Side) -> None:
    first, second = reference.legend(), prediction.legend()
    distinct = len(first) == len(reference.labels) and len(second) == len(prediction.labels)
    distinct = distinct and None not in second
    if distinct and second.keys() <= first.keys() and not second.items() <= first.items():
        prediction.doubt = (
            "the prediction's palette has the reference's colours at other indices; say which "
            "names an object with --palette index or --palette colour"
        )
