"""Splitting a summary into parts that are independent of each other, unlike frames.

A summary is a mean of means, or a function of pooled counts. The jackknife gives each unit one
number, its pseudo-value, whose spread is that of the summary: for a plain mean, its own score.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from maskgauge.analysis.series import aligned, frame_score, timelines
from maskgauge.analysis.statistics import BLOCKS, DRIFT_ALLOWANCE, Floats, is_long_enough
from maskgauge.evaluation.figures import Figures
from maskgauge.evaluation.share import changes
from maskgauge.evaluation.summaries import share_under

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report

# A pooled figure is computed anew without each unit, so many sequences are dealt into groups.
MOST_POOLED_UNITS = 50


class Units(NamedTuple):
    values: Floats
    """A row per report and a column per unit. Each row is right up to a constant."""
    description: str


def _pseudo_values(figures: Figures, score: str, group: NDArray[np.intp], units: int) -> Floats:
    values: Floats = (1 - units) * figures.by_group([score], group, units, leave_out=True)[score]
    return values


def split(reports: Sequence[Report], score: str) -> Units:
    """Into whole sequences, or into blocks of frames where there is only one."""
    first, nothing = reports[0], Units(np.zeros((len(reports), 1)), "")
    pooled = first.figures.is_pooled(score)
    # A sequence without an object has no part in a mean over objects.
    every = pooled or first.kinds[score].unit in ("pixels", "amount")
    owners = (x.lengths if every else x.sequences["sequence"].tolist() for x in reports)
    names = list(dict.fromkeys(name for own in owners for name in own))
    if len(names) > 1:
        units = min(len(names), MOST_POOLED_UNITS) if pooled else len(names)
        places = {name: place % units for place, name in enumerate(names)}
        groups = (np.array([places.get(x, -1) for x in report.lengths]) for report in reports)
        pairs = zip(reports, groups, strict=True)
        values = np.array([_pseudo_values(x.figures, score, group, units) for x, group in pairs])
        what = f"{len(names)} {'cases' if first.of_cases else 'sequences'}"
        return Units(values, what if units == len(names) else f"{what} in {units} groups")
    # A decay sets one end of a sequence against the other, so blocks tell nothing of its spread.
    # Pools are kept for whole sequences only.
    if not names or score.endswith("_decay") or (pooled and first.pools):
        return nothing

    lines = [timelines(x, frame_score(x, score)).get(names[0]) for x in reports]
    if not any(lines):
        return nothing
    frames, series = aligned(lines)
    used = ~np.isnan(series).all(axis=0)
    if not is_long_enough(int(used.sum()), [*series, *np.diff(series, axis=0)]):
        return nothing
    block = np.maximum(np.cumsum(used) - 1, 0) * BLOCKS // used.sum()
    of_frame = dict(zip(frames.tolist(), block.tolist(), strict=True))
    values = np.array([_by_block(x, score, names[0], of_frame) for x in reports])
    return Units(DRIFT_ALLOWANCE * values, f"{BLOCKS} blocks of frames")


def _by_block(report: Report, score: str, sequence: str, of_frame: dict[str, int]) -> Floats:
    """Scores the sequence once without each block, as if those were so many sequences."""
    own = np.flatnonzero(report["sequence"] == sequence)
    if not report.counted[own].any():
        return np.zeros(BLOCKS)
    starts = changes(report["frame"][own])
    block = np.array([of_frame[x] for x in report["frame"][own][starts]])[np.cumsum(starts) - 1]
    without, place = np.nonzero(np.arange(BLOCKS)[:, None] != block)
    kept = own[place]
    needed = [x for x in report.kinds if x in report and (x == score or report.protocol.per_object)]
    rows = {name: report[name][kept] for name in ("frame", "label", *needed)}
    rows |= {"sequence": without, "counted": report.counted[kept]}
    rows |= {
        "diagonal": report.diagonal[kept],
        "spurious": report.spurious[report.row_objects[kept]],
    }
    sizes = np.bincount(list(of_frame.values()))
    lengths = {str(x): report.lengths[sequence] - int(size) for x, size in enumerate(sizes)}
    share = share_under(report.protocol, lengths, {x: report.kinds[x] for x in needed}, rows)
    share.absent = report.absent
    figures = Figures(share, report.settings).by_group([score], np.arange(BLOCKS), BLOCKS)
    values: Floats = (1 - BLOCKS) * figures[score]
    return values
