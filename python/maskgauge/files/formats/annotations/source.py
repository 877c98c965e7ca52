"""A source whose frames are lists of encoded instances."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, NamedTuple

from maskgauge import _core
from maskgauge.errors import ReadError
from maskgauge.files.formats.stored import CROWD, Contents, Stored
from maskgauge.files.sources import Source


class Frame(NamedTuple):
    number: int  # in its table; for an image, it also orders equal confidences
    height: int  # 0 where only its masks say
    width: int
    name: str


def frames_of(*fields: Iterable[Any]) -> list[Frame]:
    """A Frame for each row of these columns, without a Python call for each."""
    return list(map(tuple.__new__, repeat(Frame), zip(*fields, strict=False)))


class Origin(NamedTuple):
    """Where a table came from, so that a worker can read it for itself."""

    files: Any
    name: str
    token: int  # tells this reading of the file from an earlier one
    clip: int = 0

    @property
    def path(self) -> str:
        path: str = self.files.describe(self.name)
        return path


@dataclass(eq=False, kw_only=True)
class Annotated(Source):
    """A set of images or one video. Items are Frames."""

    origin: Origin
    table: _core.Annotations
    labels: Mapping[int, int]
    """The label of each category of stills, or of each of the table's track ids."""
    track_ids: Mapping[int, Any] | None = None
    """For a video, what the file calls each track. Empty if it only lists them."""
    categories: Mapping[int, str] = field(default_factory=dict)
    """The categories that the file lists, with their names."""
    classes: Literal["ids", "places", "none"] = "ids"
    """Whether an instance's category is an id, a place in the list of categories, or nothing."""
    renumbering: Mapping[int, int] = field(default_factory=dict)
    """The reference's id for each category that has another here."""
    frames_by: Literal["name", "id", "place"] = "name"
    step: int = 1
    """How many of the video's frames there are for each that is annotated."""
    key: int = 0
    """A video's id, or the place of that among the ids, which orders equal confidences."""
    each_entry: bool = False
    """Whether the label of an instance in a still is its entry, in place of its category."""
    threshold: float = -math.inf
    kit_notes: Sequence[str] = ()
    """Where COCO's kit would go wrong on this file."""

    def __getstate__(self) -> dict[str, Any]:
        return {x: y for x, y in vars(self).items() if x not in ("table", "_reading")}

    def __getattr__(self, name: str) -> Any:
        """A worker reads the table when it first needs it, so that a failure is reported."""
        if name != "table":
            raise AttributeError(name)
        from maskgauge.files.formats.annotations.reading import table_at

        self.table = table_at(self.origin)
        return self.table

    @property
    def is_video(self) -> bool:
        return self.track_ids is not None

    @property
    def is_text(self) -> bool:
        return self.origin.name.lower().endswith(".txt")

    @property
    def label_names(self) -> dict[int, str]:
        listed = {} if self.is_video or self.each_entry else self.categories
        return {self.labels[x]: name for x, name in listed.items() if name and x in self.labels}

    @cached_property
    def _reading(self) -> tuple[_core.Labeling, Contents]:
        void = () if self.table.first_crowd() is None else (CROWD,)
        labeling = _core.Labeling(not self.is_video, dict(self.labels), CROWD)
        if self.each_entry:
            labeling = _core.Labeling(False, {x: x for x in range(1, len(self.table) + 1)}, CROWD)
        return labeling, Contents("ids", (), void=void, names=(*sorted(self.label_names.items()),))

    def describe(self, item: Frame) -> str:
        return f"{self.origin.path}, frame {item.name}"

    def files_of(self, items: Sequence[Any]) -> list[str]:
        return [self.origin.path]

    def read(self, item: Frame) -> Stored:
        return next(self.read_many([item]))

    def read_many(self, items: Sequence[Frame]) -> Iterator[Stored]:
        labeling, (kind, _, *rest) = self._reading
        while items:
            try:
                masks = self.table.pack(items, labeling, self.threshold)
            except ValueError as error:
                cause = str(error).removeprefix(f"{self.origin.path}, ")
                raise ReadError(f"cannot read {self.describe(items[0])}, {cause}") from None
            for mask in masks:
                yield Stored(mask, Contents(kind, mask.values, *rest))  # type: ignore[arg-type]
            items = items[len(masks) :]

    def paired_with(
        self, items: Sequence[Frame], prediction: Annotated, others: Sequence[Frame | None]
    ) -> _core.PairedAnnotations:
        return _core.PairedAnnotations(
            self.table,
            items,
            prediction.table,
            others,
            dict(prediction.renumbering),
            prediction.threshold,
            self.threshold,
        )


class BareRuns(Source):
    """Items are (path, text) of files that each hold one RLE."""

    def describe(self, item: tuple[str, bytes]) -> str:
        return item[0]

    def files_of(self, items: Sequence[Any]) -> list[str]:
        return [item[0] for item in items if item is not None]

    def decode(self, item: tuple[str, bytes]) -> Stored:
        table = _core.Annotations("", item[1], [item[1]])
        try:
            [mask] = table.pack([Frame(0, 0, 0, "")], _core.Labeling(True, {1: 1}))
        except ValueError as error:
            raise ReadError(str(error).partition(": ")[2]) from None
        return Stored(mask, Contents("ids", mask.values))
