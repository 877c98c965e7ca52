"""From the totals of matches, which add up, to their scores."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from maskgauge import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Totals: TypeAlias = "NDArray[np.float64]"
"""Rows of category, tp, fp, fn and sums of scores, as the core's matchings give them."""

OWN_SCORES = _core.match_score_names()
COUNTS = ("tp", "fp", "fn")


def grouped_scores(
    totals: Totals, groups: NDArray[Any], family_scores: Sequence[str], *, pooled: bool = True
) -> tuple[dict[str, NDArray[Any]], dict[str, float]]:
    """The scores of each group of rows, as columns with its `label`, and their mean.

    A group's rows are added up if `pooled`, and else scored one by one and averaged. Where a
    family's score has the name of a matching's own, such as `tp`, the latter is given.
    """
    import numpy as np

    labels, group_of = np.unique(groups, return_inverse=True)
    scores = _core.match_scores(totals, group_of.tolist(), len(labels), pooled)
    columns: dict[str, NDArray[Any]] = {}
    for name, column in zip((*OWN_SCORES, *family_scores), scores.T, strict=True):
        columns.setdefault(name, column.astype(np.int64) if name in COUNTS else column)
    by_group = {name: column[:-1] for name, column in columns.items()}
    mean = {name: column[-1].item() for name, column in columns.items()}
    return {"label": labels.astype(np.int64)} | by_group, mean


def as_thresholds(threshold: Any) -> list[float]:
    several = isinstance(threshold, Iterable) and getattr(threshold, "ndim", 1) > 0
    listed = list(threshold) if several and not isinstance(threshold, str) else [threshold]
    if not all(isinstance(each, Real) or hasattr(each, "item") for each in listed):
        raise TypeError(f"threshold must be a number or several, got {threshold!r}")
    return [float(each) for each in listed]
