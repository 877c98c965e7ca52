"""One score of a report: by row, by frame and by sequence."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.analysis.statistics import Floats
    from maskgauge.evaluation.report import Report


def capped(report: Report, score: str) -> Floats:
    """Each row's value as it enters a mean: no distance is longer than the frame's diagonal."""
    values: Floats = report[score].astype(float)
    power = {"length": 1, "squared_length": 2}.get(report.kinds[score].unit)
    return np.minimum(values, report.diagonal**power) if power else values


def frame_score(report: Report, score: str) -> str:
    """`score`, or where a protocol has it only for whole sequences, the one that frames do have."""
    if score in report.frames:
        return score
    return "boundary_f" if score in ("f_recall", "f_decay") else "iou"


def badness(report: Report, score: str, values: Any) -> Floats:
    """Orders values in the score's direction: larger is worse, and NaN is worst."""
    signed = np.asarray(values, float) * (-1 if report.kinds[score].higher_is_better else 1)
    return np.where(np.isnan(signed), np.inf, signed)


def numbered(names: Iterable[Any]) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct names in order of appearance, and each name's place among them."""
    places: dict[Any, int] = {}
    numbers = np.array([places.setdefault(name, len(places)) for name in names], np.intp)
    return list(places), numbers


def changes(*columns: NDArray[Any]) -> NDArray[np.bool_]:
    """True in the first row, and in each that differs from the one before."""
    changed: NDArray[np.bool_] = np.arange(len(columns[0])) == 0
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def sequence_means(report: Report, score: str) -> dict[str, float]:
    """The mean over each sequence's objects. A sequence without any is left out."""
    names, which = numbered(report.sequences["sequence"])
    means = np.bincount(which, report.sequences[score]) / np.bincount(which)
    return dict(zip(names, means.tolist(), strict=True))


class Timeline(NamedTuple):
    frames: NDArray[Any]
    values: Floats
    """The mean over the objects that count in each frame; NaN where none does."""


def timelines(report: Report, score: str) -> dict[str, Timeline]:
    """A score over time, for each sequence."""
    first = changes(report["sequence"], report["frame"])
    frame = np.cumsum(first) - 1
    totals = np.bincount(frame, np.where(report.counted, capped(report, score), 0))
    objects = np.bincount(frame, report.counted)
    values = totals / np.where(objects, objects, np.nan)
    sequences, frames = report["sequence"][first], report["frame"][first]
    edges = [*np.flatnonzero(changes(sequences)).tolist(), len(frames)]
    return {sequences[a]: Timeline(frames[a:b], values[a:b]) for a, b in pairwise(edges)}


def aligned(lines: Iterable[Timeline | None]) -> tuple[NDArray[Any], Floats]:
    """The frames of one sequence, and a row of values for each method.

    A labelled sequence has rows only from its first object on, so the lines share their end.
    """
    lines = list(lines)
    frames = max((line.frames for line in lines if line), key=len)
    values = np.full((len(lines), len(frames)), np.nan)
    for row, line in zip(values, lines, strict=True):
        if line:
            row[-len(line.values) :] = line.values
    return frames, values
