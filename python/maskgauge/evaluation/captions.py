"""What is printed under a report's table, in words that need no manual."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from maskgauge.scoring.results import normalization_note

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report


def first_quality(metrics: Iterable[Mapping[str, Any]]) -> list[str]:
    """The scores that the first definition of `quality` made, which had no `reach`."""
    return [
        "quality" + metric["suffix"]
        for metric in metrics
        if metric["family"] == "perceptual" and "reach" not in metric
    ]


def caption(report: Report) -> str:
    notes = [*report.notes, normalization_note(report.settings["metrics"])]
    notes += [f"{name}: {count} infinite" for name, count in report.infinite.items()]
    notes += [f"not scored: {x.sequence}: {x.message}" for x in report.failures]
    return "; ".join(filter(None, notes))
