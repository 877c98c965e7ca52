"""One score of a report: by row, by frame and by sequence."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge.evaluation.share import changes as changes
from maskgauge.files.layout.pairing import in_order
from maskgauge.scoring.aggregation import ScoreKind, means_by

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.analysis.statistics import Floats
    from maskgauge.evaluation.report import Report


def kind_of(report: Report, score: str) -> ScoreKind:
    """Under a protocol that pools, the rows have an IoU although no summary has one."""
    return report.kinds.get(score, ScoreKind(True)) if score == "iou" else report.kinds[score]


def capped(report: Report, score: str) -> Floats:
    """Each row's value as it enters a mean: no distance is longer than the frame's diagonal."""
    values: Floats = report[score].astype(float)
    power = {"length": 1, "squared_length": 2}.get(kind_of(report, score).unit)
    return np.minimum(values, report.diagonal**power) if power else values


def frame_score(report: Report, score: str) -> str:
    """`score`, or where a protocol has it only for whole sequences, the one that frames do have."""
    if score in report.frames:
        return score
    likely = "boundary_f" if score in ("f_recall", "f_decay") else "iou"
    own = (report.protocol.class_means.get(score), likely, *report.kinds)
    return next((name for name in own if name is not None and name in report.frames), score)


def badness(report: Report, score: str, values: Any) -> Floats:
    """Orders values in the score's direction: larger is worse, and NaN is worst."""
    signed = np.asarray(values, float) * (-1 if kind_of(report, score).higher_is_better else 1)
    return np.where(np.isnan(signed), np.inf, signed)


def numbered(names: Iterable[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct names in order of appearance, and each name's place among them."""
    places: dict[Any, int] = {}
    numbers = np.array([places.setdefault(name, len(places)) for name in names], np.intp)
    return list(places), numbers


def summary_of(report: Report, score: str) -> float:
    """A figure of the summary, by today's rules even in a report that an earlier release saved."""
    figures = report.figures
    if figures.is_pooled(score):
        return float(figures.defined(report.overall[score]))
    return float(figures.by_group([score], np.zeros(len(report.lengths), np.intp), 1)[score][0])


def sequence_means(report: Report, score: str) -> dict[str, float]:
    """Each sequence's own summary. One that has no part in the report's summary is left out."""
    figures, count = report.figures, len(report.lengths)
    values = figures.by_group([score], np.arange(count), count)[score]
    if figures.is_pooled(score):
        shown = ~np.isnan(values)
    else:
        shown = np.bincount(report.object_owners, minlength=count) > 0
    return dict(compress(zip(report.lengths, values.tolist(), strict=True), shown))


class Timeline(NamedTuple):
    frames: NDArray[Any]
    values: Floats
    """The mean over the objects that count in each frame; NaN where none does."""


def timelines(report: Report, score: str) -> dict[str, Timeline]:
    """A score over time, for each sequence."""
    if score not in report.frames:
        return {}
    first = changes(report["sequence"], report["frame"])
    frame = np.where(report.counted, np.cumsum(first) - 1, -1)
    values = means_by(frame, int(first.sum()), {score: capped(report, score)})[score]
    sequences, frames = report["sequence"][first], report["frame"][first]
    edges = [*np.flatnonzero(changes(sequences)).tolist(), len(frames)]
    return {sequences[a]: Timeline(frames[a:b], values[a:b]) for a, b in pairwise(edges)}


def aligned(lines: Iterable[Timeline | None]) -> tuple[NDArray[Any], Floats]:
    """The frames of one sequence, and a row of values for each method.

    A labelled sequence has rows only around its objects, so a line may lack some frames.
    """
    lines = list(lines)
    own = [line.frames for line in lines if line]
    same = all(np.array_equal(each, own[0]) for each in own[1:])
    frames = own[0] if same else np.array(in_order({x for each in own for x in each}), object)
    places = {} if same else {name: place for place, name in enumerate(frames)}
    values = np.full((len(lines), len(frames)), np.nan)
    for row, line in zip(values, lines, strict=True):
        if line:
            row[slice(None) if same else [places[x] for x in line.frames]] = line.values
    return frames, values
