"""The core's aggregator, for columns. Every mean and pooled sum of a report is taken here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from maskgauge import _core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Columns: TypeAlias = dict[str, "NDArray[Any]"]


class ScoreKind(NamedTuple):
    """A score's direction, and its unit, which decides how it is summarized."""

    higher_is_better: bool
    unit: str = "none"


def kinds_of(gauge: _core.Gauge) -> dict[str, ScoreKind]:
    return {x.name: ScoreKind(x.higher_is_better, x.unit) for x in gauge.columns}


def taken(columns: Mapping[str, NDArray[Any]], rows: Any) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def joined(parts: Sequence[Mapping[str, NDArray[Any]]]) -> Columns:
    """The rows of all parts. A part without rows need not have all the columns."""
    parts = [part for part in parts if len(part["sequence"])] or parts[:1]
    if len(parts) == 1:
        return dict(parts[0])
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(owners: NDArray[np.integer[Any]], chosen: NDArray[np.intp]) -> NDArray[np.intp]:
    """The places in the ascending `owners` of those that are chosen."""
    starts = np.searchsorted(owners, chosen)
    sizes = np.searchsorted(owners, chosen, "right") - starts
    places: NDArray[np.intp] = np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
    return places + np.arange(len(places))


def means_by(group: ArrayLike, groups: int, columns: Mapping[str, ArrayLike]) -> Columns:
    """Each column's plain mean in each group. Rows of group -1 are left out."""
    weights, kinds = np.ones(np.shape(group)), [ScoreKind(True)] * len(columns)
    means = _core.aggregate(
        kinds, list(columns.values()), weights, 0 * weights, group, np.ones(groups), [], False
    )
    return dict(zip(columns, means, strict=True))


class Pool(NamedTuple):
    """What sequences contribute to figures that are pooled, and not averaged.

    Attributes:
        columns: Arrays of numbers, 1D or 2D. `sequence` holds the place of each row's sequence,
            and ascends.
        keys: The columns under whose values the rows add up, as the cells of a confusion matrix do.
            With None the rows are kept, as ranked matches are.
    """

    columns: Columns
    keys: tuple[str, ...] | None = ()

    def of(self, sequences: NDArray[np.intp]) -> Pool:
        """The rows of these sequences."""
        rows = rows_of(self.columns["sequence"], sequences)
        return self if len(rows) == self.size else Pool(taken(self.columns, rows), self.keys)

    @property
    def size(self) -> int:
        return len(self.columns["sequence"])

    def renumbered(self, places: NDArray[np.intp]) -> Pool:
        """With sequence i at `places[i]`."""
        return Pool(self.columns | {"sequence": places[self.columns["sequence"]]}, self.keys)

    def grouped(self, group: NDArray[np.intp]) -> Pool:
        """The rows added up within each group of sequences, which then stands for a sequence."""
        columns = self.renumbered(group).columns
        return Pool(add_up(columns, ("sequence", *(self.keys or ()))), self.keys)

    def total(self) -> Columns:
        if self.keys is None:
            return self.columns
        return add_up({x: y for x, y in self.columns.items() if x != "sequence"}, self.keys)


def add_up(columns: Mapping[str, NDArray[Any]], keys: Sequence[str]) -> Columns:
    """A row for each distinct key, ascending, with the sums of the other columns."""
    values = {name: column for name, column in columns.items() if name not in keys}
    distinct, sums = _core.add_up([columns[x] for x in keys], np.column_stack([*values.values()]))
    totals: Columns = dict(zip(keys, distinct, strict=True))
    start = 0
    for name, column in values.items():
        end = start + (column.shape[1] if column.ndim > 1 else 1)
        total = sums[:, start:end] if column.ndim > 1 else sums[:, start]
        totals[name] = total.astype(float if column.dtype.kind == "f" else np.int64)
        start = end
    return totals
