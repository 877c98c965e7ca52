"""Where a result went most wrong. Neighbouring bad frames are one moment."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from maskgauge.analysis.series import badness, capped, changes, frame_score, numbered
from maskgauge.analysis.sources import Scored, as_report, score_of
from maskgauge.analysis.statistics import Floats
from maskgauge.scoring.metrics import make_gauge

# So many good frames between bad ones do not end a moment, or flicker would fill the list.
LONGEST_PAUSE = 3


class Moment(NamedTuple):
    """One object's bad stretch, from frame `first` to `last`. `frame` is its worst."""

    sequence: str
    label: int
    frame: str
    first: str
    last: str
    score: str
    value: float
    row: int
    """The place of `frame` in the report's columns."""


def _stretch(values: Floats, peak: int, level: float) -> tuple[int, int]:
    """The first and last place of the run around `peak` that is at least as bad as `level`."""
    bad = np.flatnonzero(values >= level)
    run = np.cumsum(np.diff(bad, prepend=bad[0]) > LONGEST_PAUSE + 1)
    own = bad[run == run[np.searchsorted(bad, peak)]]
    return int(own[0]), int(own[-1])


def worst_moments(result: Scored, by: str | None = None, count: int = 12) -> list[Moment]:
    """Up to `count` moments, worst first. A perfect result has none.

    A moment reaches out from its worst frame for as long as the score stays nearer to that
    frame's than to the result's best.

    Args:
        result: A Report, the path of a saved one, or a Table from `score_sequence`.
        by: The score that tells bad from good. By default, `quality`.
        count: The most moments to give.

    Returns:
        Each one's `sequence`, `label`, `first` and `last` frame, worst `frame`, and `value` there.

    Examples:
        >>> import maskgauge as mg
        >>> table = mg.score_sequence([[[1, 1]]] * 3, [[[1, 1]], [[1, 0]], [[1, 1]]])
        >>> [(x.frame, x.value) for x in mg.worst_moments(table, by="iou")]
        [('1', 0.5)]
    """
    report = as_report(result)
    score = frame_score(report, score_of(report, by))
    if score not in report.frames:  # A protocol may have pooled figures alone.
        return []
    _, sequence = numbered(report["sequence"])
    rows = np.lexsort((report["label"], sequence))  # Each object's rows together, in time.
    edges = np.flatnonzero(np.append(changes(sequence[rows], report["label"][rows]), True))
    values = capped(report, score)
    # Soft masks can be wrong where their cuts are right.
    if "fp" in report.frames and not make_gauge(report.settings["metrics"] or None).soft:
        wrong = report["fp"] + report["fn"] > 0
    else:
        wrong = values != (1 if report.kinds[score].higher_is_better else 0)
    counted = report.counted[rows]
    bad = np.where(counted, badness(report, score, values[rows]), -np.inf)
    best = bad[counted].min(initial=np.inf)
    open_places = wrong[rows] & counted
    taken = np.zeros(len(rows), bool)

    # Many frames share the score's floor. Of those, the worst object's come first.
    which = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    of_object = np.bincount(which, np.where(counted, bad, 0)) / np.maximum(
        np.bincount(which, counted), 1
    )

    moments: list[Moment] = []
    for peak in np.lexsort((-of_object[which], -bad)).tolist():
        if len(moments) >= count:
            break
        if not open_places[peak] or taken[peak]:
            continue
        start, end = edges[which[peak]], edges[which[peak] + 1]
        first, last = _stretch(bad[start:end], peak - start, (bad[peak] + best) / 2)
        span = slice(start + first, start + last + 1)
        if not taken[span].any():  # Else it is the slope of a worse moment.
            row = int(rows[peak])
            frames = report["frame"][[row, rows[span][0], rows[span][-1]]]
            where = report["sequence"][row], int(report["label"][row])
            moments.append(
                Moment(
                    *where, frames[0], frames[1], frames[2], score, float(report[score][row]), row
                )
            )
        taken[span] = True
    return moments
