"""Splitting a summary into shares that are independent of each other, unlike frames.

A summary is a mean of means, or a ratio of pooled counts. The jackknife gives each unit one number,
its pseudo-value, whose spread is that of the summary: for a plain mean, the unit's own score.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from maskgauge.analysis.series import aligned, capped, changes, frame_score, numbered, timelines
from maskgauge.analysis.statistics import Floats, count_blocks
from maskgauge.protocols import PROTOCOLS

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.evaluation.report import Report


class Units(NamedTuple):
    values: Floats
    """A row per report and a column per unit. Each row is right up to a constant."""
    description: str


def split(reports: Sequence[Report], score: str) -> Units:
    """Into whole sequences, or into blocks of frames where there is only one."""
    names, _ = numbered(name for report in reports for name in report.sequences["sequence"])
    if len(names) > 1:
        places = {name: place for place, name in enumerate(names)}
        values = np.array([_by_sequence(report, score, places) for report in reports])
        stills = all(report.sequences["frames"].max(initial=1) == 1 for report in reports)
        return Units(values, f"{len(names)} {'cases' if stills else 'sequences'}")
    # A decay sets one end of a sequence against the other, so blocks tell nothing of its spread.
    if not names or score.endswith("_decay"):
        return Units(np.zeros((len(reports), 1)), "")

    lines = [timelines(x, frame_score(x, score)).get(names[0]) for x in reports]
    series = aligned(lines)[1]
    used = ~np.isnan(series).all(axis=0)
    frames = max(int(used.sum()), 1)
    blocks = count_blocks(frames, [*series, *np.diff(series, axis=0)])
    block = np.maximum(np.cumsum(used) - 1, 0) * blocks // frames
    values = np.array([_by_block(report, score, names[0], block) for report in reports])
    return Units(values, f"{blocks} blocks of frames" if blocks > 1 else "")


def _by_sequence(report: Report, score: str, places: dict[str, int]) -> Floats:
    objects = report.sequences
    if not len(objects["label"]):
        return np.zeros(len(places))
    weights = np.ones(len(objects["label"]))
    if "category" in objects:
        _, category = numbered(objects["category"])
        weights = 1 / np.bincount(category)[category]
    which = [places[name] for name in objects["sequence"]]
    mean = np.average(objects[score], weights=weights)
    excess = np.bincount(which, weights * (objects[score] - mean), len(places))
    rest = weights.sum() - np.bincount(which, weights, len(places))
    scale = report.overall[score] / mean if abs(mean) > 1e-9 else 1  # CDnet adds its counts up.
    values: Floats = scale * (len(places) - 1) * excess / np.where(rest > 1e-9, rest, np.nan)
    return values


def _by_block(report: Report, score: str, sequence: str, of_frame: NDArray[np.intp]) -> Floats:
    blocks = int(of_frame[-1]) + 1
    own = np.flatnonzero(report["sequence"] == sequence)
    if not report.counted[own].any():
        return np.zeros(blocks)
    frame = np.cumsum(changes(report["frame"][own])) - 1
    block = of_frame[frame - frame[-1] - 1]
    protocol = PROTOCOLS[report.settings["protocol"]]
    rows = {name: report[name][own] for name in report.kinds if name in report.frames}
    labels, label = np.unique(report["label"][own], return_inverse=True)

    if (figures := protocol.per_object) and blocks > 1 and score in figures(rows):
        kept = [[(block != b) & (label == x) for x in range(len(labels))] for b in range(blocks)]
        without = np.array(
            [
                [figures({x: y[k].data for x, y in rows.items()})[score] for k in each]
                for each in kept
            ]
        ).mean(axis=1)
    else:
        counted = report.counted[own]
        sums, counts = np.zeros((2, blocks, len(labels)))
        np.add.at(sums, (block[counted], label[counted]), capped(report, score)[own][counted])
        np.add.at(counts, (block[counted], label[counted]), 1)
        sums, counts = sums.sum(axis=0) - sums, counts.sum(axis=0) - counts
        objects = np.count_nonzero(counts, axis=1)
        without = (sums / np.maximum(counts, 1)).sum(axis=1) / np.where(objects, objects, np.nan)
    values: Floats = (1 - blocks) * without
    return values
