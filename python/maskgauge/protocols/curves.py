"""The saliency curves of a data set: each sequence's mean curves, averaged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.scoring.aggregation import Columns, Pool
from maskgauge.scoring.metrics import make_gauge

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from maskgauge.protocols.base import Totals

POOL = "curves"


def curve_pools(rows: Sequence[ArrayLike]) -> dict[str, Pool]:
    """There is a row of means for each sequence, which is empty if no family has curves."""
    means, count = np.array(rows, float), len(rows)
    columns = {"sequence": np.arange(count), "count": np.ones(count, np.int64), "sums": means}
    return {POOL: Pool(columns)} if means.size else {}


def mean_curves(total: Columns) -> NDArray[np.float64]:
    """From the total of the pool. NaN if that has no sequence."""
    means: NDArray[np.float64] = total["sums"].sum(axis=0) / (total["count"].sum() or np.nan)
    return means


def curve_figures(totals: Totals, settings: Mapping[str, Any]) -> dict[str, float]:
    """The scores that the core takes from the mean curves, in place of their own means."""
    if POOL not in totals:
        return {}
    gauge = make_gauge(settings["metrics"])
    unset = -1.0
    figures = gauge.conclude(mean_curves(totals[POOL]).tolist(), [unset] * len(gauge.names))
    return {name: x for name, x in zip(gauge.names, figures, strict=True) if x != unset}
