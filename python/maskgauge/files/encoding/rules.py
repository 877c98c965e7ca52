"""What the options and the protocol say about values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from maskgauge.files.layout.pairing import some

VOID = -(1 << 62)  # The label of reference pixels that are not scored.

# The two sides, as indices of the pairs that hold something for each.
REFERENCE, PREDICTION = 0, 1
SIDE_NAMES = ("reference", "prediction")

Background: TypeAlias = int | str  # a value, or a colour as "#rrggbb"


class Rules(NamedTuple):
    """The keywords of `evaluate` that concern values, and a protocol's additions."""

    labels: Literal["all"] | tuple[int, ...] | None = None
    labels_are_given: bool = False  # by the user, and not by the protocol
    regions: tuple[tuple[int, int], ...] = ()  # (label, region) for each label of each region
    binary: bool = False
    ignore: frozenset[int] = frozenset()
    thresholds: tuple[float | None, float | None] = (None, None)
    white: float | None = None  # of the prediction
    backgrounds: tuple[Background, Background] | None = None
    palette: Literal["index", "colour"] | None = None
    classes: tuple[tuple[int, int], ...] = ()  # a protocol's own (value, label)
    # "erased" makes both masks background where the reference is void.
    void: Literal["ignored", "background", "erased"] = "ignored"
    own_numbers: bool = False  # The prediction numbers its objects itself, and is matched later.
    # Whether both sides are levels. "uncut" says that no family scores what the thresholds cut.
    soft: Literal["cut", "uncut"] | None = None
    reference_white: float | None = None  # of soft references
    keeps_levels: bool = False  # whether a prediction that is cut is also given as it was
    resize: bool = False  # whether the prediction is brought to the reference's size
    zero_is_class: bool = False  # So a predicted void stays void, and is no background.

    def white_of(self, side: int) -> float | None:
        return self.white if side == PREDICTION else self.reference_white

    @property
    def says_nothing(self) -> bool:
        """Whether the files alone must show that their values are labels."""
        return self.labels is None and not self.binary and self.thresholds == (None, None)

    @property
    def may_be_soft(self) -> bool:
        """As `says_nothing`, also where a protocol takes every value for an object of its own."""
        labels = None if self.own_numbers and not self.labels_are_given else self.labels
        return self._replace(labels=labels).says_nothing


def listed(values: Iterable[int]) -> str:
    return "{" + some(sorted(values)) + "}"
