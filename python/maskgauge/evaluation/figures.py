"""A share's figures, for all of its sequences or for groups of them.

Summaries, gates, breakdowns and resampling all come here, so they agree on what a figure means.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.evaluation.share import Share
from maskgauge.protocols import PROTOCOLS
from maskgauge.scoring.aggregation import Columns, Pool, means_by

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

# Added to a score's name in the figures by class.
SPREADS = ("_sd", "_median")


class _Totals(Mapping[str, Columns]):
    """Each pool's total over the sequences chosen for it, made when it is asked for."""

    def __init__(self, pools: Mapping[str, tuple[Pool, NDArray[np.intp]]]) -> None:
        self._pools = pools
        self._totals: dict[str, Columns] = {}

    def __getitem__(self, name: str) -> Columns:
        if name not in self._totals:
            pool, chosen = self._pools[name]
            self._totals[name] = pool.of(chosen).total()
        return self._totals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pools)

    def __len__(self) -> int:
        return len(self._pools)


class Figures:
    """The means over a share's objects, and the figures that its protocol takes from its pools."""

    def __init__(self, share: Share, settings: Mapping[str, Any]) -> None:
        self._share, self._settings = share, settings
        self._protocol = PROTOCOLS[settings["protocol"]]
        self._averaged = [name for name in share.kinds if name in share.sequences]
        objects = Pool(share.sequences | {"sequence": share.object_owners}, None)
        self._pools = {"objects": objects, **share.pools}
        self._every = np.arange(len(share.lengths))

    def _totals(self, chosen: NDArray[np.intp]) -> _Totals:
        return _Totals({name: (pool, chosen) for name, pool in self._pools.items()})

    def _pooled(self, totals: _Totals) -> Mapping[str, float]:
        return self._protocol.figures(totals, self._settings) if self._protocol.figures else {}

    @cached_property
    def _pooled_names(self) -> set[str]:
        return set(self._pooled(self._totals(self._every[:0])))

    def is_pooled(self, name: str) -> bool:
        """Whether a figure is anything but a mean over objects."""
        return name not in self._averaged or name in self._pooled_names

    def defined(self, values: ArrayLike) -> NDArray[np.float64]:
        """With NaN for the number by which the protocol marks a figure that it cannot give."""
        numbers = np.asarray(values, float)
        return np.where(numbers == self._protocol.undefined, np.nan, numbers)

    def overall(self) -> dict[str, float]:
        everything = np.zeros(len(self._share.spurious), np.intp)
        means = self.means(self._averaged, everything, [len(self._every)])
        pooled = self._pooled(self._totals(self._every)) if len(self._every) else {}
        figures = {name: x[0] for name, x in means.items()} | dict(pooled)
        return {name: float(value) for name, value in figures.items()}

    def means(
        self, names: Iterable[str], group: ArrayLike, sequences: ArrayLike, leave_out: bool = False
    ) -> Columns:
        """The means in each group of objects. `sequences` says how many each group spans."""
        share, names = self._share, list(names)
        lengths = np.fromiter(share.lengths.values(), float, len(share.lengths))
        means = _core.aggregate(
            [share.kinds[name] for name in names],
            [share.sequences[name] for name in names],
            share.sequences["frames"] / lengths[share.object_owners],
            share.spurious,
            group,
            sequences,
            [share.absent.get(name, np.nan) for name in names],
            leave_out,
        )
        return dict(zip(names, means, strict=True))

    def by_group(
        self, names: Iterable[str], group: NDArray[np.intp], groups: int, leave_out: bool = False
    ) -> Columns:
        """The figures of each group of sequences, or with `leave_out` of all the other groups.

        `group` has each sequence's number, or -1 to leave it out of all.
        """
        names, sizes = list(names), np.bincount(group[group >= 0], minlength=groups)
        averaged = [name for name in names if not self.is_pooled(name)]
        figures = self.means(averaged, group[self._share.object_owners], sizes, leave_out)
        if len(averaged) < len(names):
            each = [self._pooled(x) for x in self._group_totals(group, groups, leave_out)]
            for name in set(names) - set(averaged):
                figures[name] = self.defined([own.get(name, np.nan) for own in each])
        return {name: figures[name] for name in names}

    def _group_totals(
        self, group: NDArray[np.intp], groups: int, leave_out: bool
    ) -> Iterator[_Totals]:
        # Counts are added up within each group once, however often the groups are combined.
        added = {x: y.grouped(group) for x, y in self._pools.items() if y.keys is not None}
        for number in range(groups):
            own = np.delete(np.arange(groups), number) if leave_out else np.array([number])
            chosen = np.flatnonzero((group >= 0) & ((group == number) != leave_out))
            yield _Totals(
                {x: (added[x], own) if x in added else (y, chosen) for x, y in self._pools.items()}
            )

    def labels(self) -> NDArray[np.int64]:
        """The labels that `by_class` has rows for."""
        own = self._protocol.class_figures
        return self.by_class()["label"] if own else np.unique(self._share.sequences["label"])

    def by_class(self) -> Columns:
        """A row per label: the protocol's own figures, or else the statistics of its objects."""
        if self._protocol.class_figures:
            figures = self._protocol.class_figures(self._totals(self._every), self._settings)
            return {name: np.asarray(column) for name, column in figures.items()}
        objects, spurious = self._share.sequences, self._share.spurious
        labels, group, cases = np.unique(objects["label"], return_inverse=True, return_counts=True)
        table = {"label": labels, "cases": cases}
        if "tp" in objects:
            missed = (objects["tp"] == 0) & (objects["fn"] > 0)
            table["misses"] = np.bincount(group[missed], minlength=len(labels))
        table["spurious"] = np.bincount(group[spurious], minlength=len(labels))
        means = self.means(self._averaged, group, np.full(len(labels), len(self._every)))
        for name, mean in means.items():
            spreads = _spreads(objects[name], group, cases)
            table |= {name: mean} | {name + x: y for x, y in zip(SPREADS, spreads, strict=True)}
        if len(labels) == 1:  # Then the maximum of a mean curve, say, is that label's own.
            pooled = self._pooled(self._totals(self._every))
            table |= {name: np.array([x]) for name, x in pooled.items() if name in means}
        return table


def _spreads(
    values: NDArray[Any], group: NDArray[np.intp], sizes: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each group's sample standard deviation, and its median."""
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = means_by(group, len(sizes), {"x": values})["x"]
        variance = means_by(group, len(sizes), {"x": (values - mean[group]) ** 2})["x"]
        deviation = np.sqrt(variance * sizes / (sizes - 1))
    ordered, starts = values[np.lexsort((values, group))], np.cumsum(sizes) - sizes
    return deviation, (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2


def summary_fields(share: Share, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a Report that hold its numbers."""
    infinite = {
        name: int(np.count_nonzero(np.isinf(column) & share.counted))
        for name, column in share.frames.items()
        if name in share.kinds and column.dtype.kind == "f"
    }
    return share.share_fields() | {
        "overall": Figures(share, settings).overall(),
        "infinite": {name: count for name, count in infinite.items() if count},
    }
