"""A score over time for each sequence, thinned to a bounded number of points."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.analysis.series import Timeline, aligned, kind_of
from maskgauge.display import printable
from maskgauge.reports.reels import rounded

if TYPE_CHECKING:
    from maskgauge.analysis.statistics import Floats
    from maskgauge.evaluation.report import Report

MOST_CHARTS = 300
MOST_POINTS = 20_000
MOST_POINTS_A_CHART = 2000
LEAST_POINTS_A_CHART = 8


def _extremes(values: Floats, points: int) -> Any:
    """The places of the lowest and highest value in each stretch of frames, so no dip is lost."""
    step = math.ceil(2 * len(values) / points)
    if step <= 2:
        return np.arange(len(values))
    grid = np.pad(values, (0, -len(values) % step), "edge").reshape(-1, step)
    lowest = np.nan_to_num(grid, nan=np.inf).argmin(axis=1)
    highest = np.nan_to_num(grid, nan=-np.inf).argmax(axis=1)
    return np.ravel(np.array([lowest, highest]) + np.arange(len(grid)) * step)


def scale_of(report: Report, score: str, lines: Iterable[Mapping[str, Timeline]]) -> dict[str, Any]:
    """The axis that all charts share."""
    values = np.concatenate([[], *(line.values for each in lines for line in each.values())])
    if not len(values):
        return {"score": "", "least": 0, "most": 1}
    values, kind = values[np.isfinite(values)], kind_of(report, score)
    most = float(values.max(initial=kind.higher_is_better and kind.unit == "none")) or 1
    return {"score": score, "least": float(values.min(initial=0)), "most": most}


def videos_in(lines: Sequence[Mapping[str, Timeline]], order: Iterable[str]) -> list[str]:
    return [name for name in order if any(name in x and len(x[name].frames) > 1 for x in lines)]


def charts_of(
    lines: Sequence[Mapping[str, Timeline]], videos: Sequence[str], share: float
) -> list[dict[str, Any]]:
    """`share` scales the bounds down, for a small page."""
    # Each method's extremes are given for all the others too.
    budget = int(share * MOST_POINTS) // len(lines)
    shown = videos[: max(1, min(int(share * MOST_CHARTS), budget // LEAST_POINTS_A_CHART))]
    charts = []
    for name in shown:
        frames, rows = aligned(each.get(name) for each in lines)
        points = max(LEAST_POINTS_A_CHART, min(MOST_POINTS_A_CHART, budget // len(shown)))
        ends = [0, len(frames) - 1]
        kept = np.unique(np.concatenate([ends, *(_extremes(row, points) for row in rows)]))
        chart = {
            "name": printable(name),
            "frames": list(map(printable, frames[kept].tolist())),
            "values": [rounded(row[kept].tolist()) for row in rows],
        }
        charts.append(chart if len(kept) == len(frames) else chart | {"places": kept.tolist()})
    return charts
