"""What some sequences add to a report. Shares can be joined, and cut down to fewer sequences."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.scoring.aggregation import Columns, Pool, ScoreKind, joined, rows_of, taken

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NO_ROWS = {"sequence": np.intp, "frame": object, "label": np.int64}


def changes(*columns: NDArray[Any]) -> NDArray[np.bool_]:
    """True in the first row, and in each that differs from the one before."""
    changed: NDArray[np.bool_] = np.arange(len(columns[0])) == 0
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


@dataclass(eq=False, repr=False, kw_only=True)
class Share:
    """The numbers of some sequences. A still or a volume is a sequence of its own."""

    lengths: dict[str, int]
    """How many frames of each sequence were scored. All rows are in this order of sequences."""
    kinds: dict[str, ScoreKind]
    """Each score's direction and unit."""
    frames: Columns
    """`sequence`, `frame`, `label` and the scores. An object's rows are in order of time."""
    counted: NDArray[np.bool_]
    """Whether each row counts toward its object's mean."""
    diagonal: NDArray[np.float64]
    """The most that a distance counts for in each row."""
    sequences: Columns
    """A row per object: `sequence`, `label`, `frames` (those counted) and its means."""
    spurious: NDArray[np.bool_]
    """Whether each object is in the prediction alone."""
    absent: dict[str, float] = field(default_factory=dict)
    """The scores of an object that is in neither mask."""
    pools: dict[str, Pool] = field(default_factory=dict)
    """What the pooled figures, such as mIoU and AP, are computed from."""

    @staticmethod
    def of(
        lengths: Mapping[str, int],
        kinds: Mapping[str, ScoreKind],
        rows: Mapping[str, Any] | None = None,
        pools: Mapping[str, Pool] | None = None,
        *,
        keep_absent: bool = False,
    ) -> Share:
        """Takes each object's means over its rows.

        Args:
            lengths: Each sequence's number of frames.
            kinds: Of the scores in `rows`, and of the figures that come from `pools`.
            rows: The columns `sequence` (ascending places in `lengths`), `frame`, `label` and the
                scores. `counted`, `spurious` and `diagonal` may be among them.
            pools: By name.
            keep_absent: Whether to list objects of which no row counts.
        """
        frames = dict(rows or {name: np.empty(0, dtype) for name, dtype in _NO_ROWS.items()})
        frames = {name: np.asarray(x, _NO_ROWS.get(name)) for name, x in frames.items()}
        owners, size = frames["sequence"], len(frames["sequence"])
        if (owners[1:] < owners[:-1]).any():
            raise ValueError("the rows must be in the order of their sequences")
        counted = frames.pop("counted", np.ones(size, bool))
        diagonal = frames.pop("diagonal", np.full(size, np.inf))
        scores = [name for name in kinds if name in frames]
        owner, label, seen, spurious, means = _core.object_means(
            [kinds[name] for name in scores],
            [frames[name] for name in scores],
            owners,
            frames["label"],
            counted,
            frames.pop("spurious", np.zeros(size, bool)),
            diagonal,
        )
        names = np.array(list(lengths), object)
        objects = {"sequence": names[owner], "label": label, "frames": seen}
        objects |= zip(scores, means, strict=True)
        listed = slice(None) if keep_absent or seen.all() else seen > 0
        return Share(
            lengths=dict(lengths),
            kinds=dict(kinds),
            frames={"sequence": owners} | frames | {"sequence": names[owners]},
            counted=counted,
            diagonal=diagonal,
            sequences=taken(objects, listed),
            spurious=spurious[listed],
            pools=dict(pools or {}),
        )

    @staticmethod
    def join(shares: Sequence[Share]) -> Share:
        """The shares, in order. No two may hold the same sequence."""
        lengths = {name: length for share in shares for name, length in share.lengths.items()}
        if len(lengths) < sum(len(share.lengths) for share in shares):
            raise ValueError("two sequences have the same name; rename one of them")
        parts: dict[str, list[Pool]] = {}
        start = 0
        for share in shares:
            places = np.arange(start, start := start + len(share.lengths))
            for name, pool in share.pools.items():
                parts.setdefault(name, []).append(pool.renumbered(places))
        return Share(
            lengths=lengths,
            kinds={name: kind for share in shares for name, kind in share.kinds.items()},
            frames=joined([share.frames for share in shares]),
            counted=np.concatenate([share.counted for share in shares]),
            diagonal=np.concatenate([share.diagonal for share in shares]),
            sequences=joined([share.sequences for share in shares]),
            spurious=np.concatenate([share.spurious for share in shares]),
            absent=shares[0].absent,
            pools={x: Pool(joined([p.columns for p in y]), y[0].keys) for x, y in parts.items()},
        )

    def part(self, names: Sequence[str]) -> Share:
        """The share of these sequences, in this order."""
        chosen = np.array([self.places[name] for name in names], np.intp)
        places = np.zeros(len(self.lengths), np.intp)
        places[chosen] = np.arange(len(chosen))
        rows, objects = rows_of(self.row_owners, chosen), rows_of(self.object_owners, chosen)
        return Share(
            lengths={name: self.lengths[name] for name in names},
            kinds=self.kinds,
            frames=taken(self.frames, rows),
            counted=self.counted[rows],
            diagonal=self.diagonal[rows],
            sequences=taken(self.sequences, objects),
            spurious=self.spurious[objects],
            absent=self.absent,
            pools={
                name: Pool(
                    taken(x.columns, rows_of(x.columns["sequence"], chosen)), x.keys
                ).renumbered(places)
                for name, x in self.pools.items()
            },
        )

    def share_fields(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Share)}

    @cached_property
    def places(self) -> dict[str, int]:
        """Each sequence's place in `lengths`."""
        return {name: place for place, name in enumerate(self.lengths)}

    @cached_property
    def row_owners(self) -> NDArray[np.intp]:
        """The place of each row's sequence."""
        return self._owners(self.frames["sequence"])

    @cached_property
    def object_owners(self) -> NDArray[np.intp]:
        """The place of each object's sequence."""
        return self._owners(self.sequences["sequence"])

    def _owners(self, names: NDArray[Any]) -> NDArray[np.intp]:
        first = changes(names)
        places = np.array([self.places[name] for name in names[first]], np.intp)
        owners: NDArray[np.intp] = places[np.cumsum(first) - 1]
        return owners

    @cached_property
    def row_objects(self) -> NDArray[np.intp]:
        """The place in `sequences` of each row's object. It means nothing for a row not counted."""
        labels, label = np.unique(self.frames["label"], return_inverse=True)
        own = np.searchsorted(labels, self.sequences["label"])
        keys = self.object_owners * len(labels) + own
        found = np.searchsorted(keys, self.row_owners * len(labels) + label)
        places: NDArray[np.intp] = np.minimum(found, max(len(keys) - 1, 0))
        return places

    @property
    def of_cases(self) -> bool:
        """Whether each sequence is a single image or volume."""
        return max(self.lengths.values(), default=0) == 1
