"""Tracking with masks: HOTA, MOTSA and IDF1, as TrackEval gives them for KITTI MOTS."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from maskgauge._core import TRACK_FIGURES, track_figures
from maskgauge.protocols.base import Protocol, Totals
from maskgauge.protocols.events import Event

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report
    from maskgauge.files.encoding.rules import Rules
    from maskgauge.protocols.tables import Cells

SUMS, EVENTS = "tracks", "events"
KINDS: tuple[Any, ...] = ("match", "id_switch", "miss", "false_detection")  # as the core has them
_NAMES = tuple(name for name, _, _ in TRACK_FIGURES)


def _class_figures(totals: Totals, settings: Mapping[str, Any]) -> dict[str, list[Any]]:
    sums = totals[SUMS]["sums"].tolist()
    rows = list(map(track_figures, sums))
    table = {
        "label": totals[SUMS]["category"].tolist(),
        "references": [int(each[0]) for each in sums],
        "predictions": [int(each[1]) for each in sums],
    }
    for place, (name, _, is_count) in enumerate(TRACK_FIGURES):
        table[name] = [int(row[place]) if is_count else row[place] for row in rows]
    return table


def _figures(totals: Totals, settings: Mapping[str, Any]) -> dict[str, float]:
    """Means over the classes that the reference shows, and sums of the counts over all."""
    classes = _class_figures(totals, settings)
    figures = {}
    for name, _, is_count in TRACK_FIGURES:
        shown = [x for x, y in zip(classes[name], classes["references"], strict=True) if y]
        mean = sum(shown) / len(shown) if shown else math.nan
        figures[name] = sum(classes[name]) if is_count else mean
    return figures


def _rules(rules: Rules) -> Rules:
    return rules._replace(own_numbers=True, labels="all" if rules.says_nothing else rules.labels)


def _table(report: Report) -> Cells:
    from maskgauge.protocols.tables import instance_table

    shown = ["hota", "deta", "assa", "loca", "motsa", "smotsa", "idf1"]
    return instance_table(report, [], [*shown, "id_switches", "misses", "false_detections"])


def _events(report: Report) -> list[Event]:
    """The id switches, the misses and the false detections, each with the longest first."""
    rows, names = report.pools[EVENTS].columns, list(report.lengths)
    order = "kind", "sequence", "first", "last", "frames", "category"
    more = "reference", "prediction", "previous", "place"
    events = []
    for kind, sequence, *where, reference, prediction, previous, place in sorted(
        zip(*(rows[name].tolist() for name in (*order, *more)), strict=True),
        key=lambda row: (row[0], -row[4]),
    ):
        event = Event(KINDS[kind], names[sequence], *where, place=place)  # type: ignore[misc]
        events.append(
            event._replace(
                reference=None if event.kind == "false_detection" else reference,
                prediction=None if event.kind == "miss" else prediction,
                previous=previous if event.kind == "id_switch" else None,
            )
        )
    return events


MOTS = Protocol(
    method="maskgauge.evaluation.tracks:Tracks",
    nature="video",
    by_instance=True,
    default_metrics=(),
    rules=_rules,
    figures=_figures,
    class_figures=_class_figures,
    figure_names=_NAMES,
    score="hota",
    table=_table,
    events=_events,
)
