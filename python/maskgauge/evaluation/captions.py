"""What is printed under a report's table, in words that need no manual."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from maskgauge.display import counted

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report


def first_quality(metrics: Iterable[Mapping[str, Any]]) -> list[str]:
    """The scores that the first definition of `quality` made, which had no `reach`."""
    return [
        "quality" + metric["suffix"]
        for metric in metrics
        if metric["family"] == "perceptual" and "reach" not in metric
    ]


def definition_notes(metrics: Sequence[Mapping[str, Any]], shown: Collection[str]) -> list[str]:
    """Says which of the scores shown are not what their names usually mean."""
    notes = [
        f"{name} follows its first definition, and cannot be compared with newer scores"
        for name in first_quality(metrics)
        if name in shown
    ]
    for metric in metrics:
        scaled = (
            x + metric["suffix"] for x in ("accuracy", "weighted_accuracy", "zeta", "weighted_zeta")
        )
        if metric.get("normalization") == "paper" and (own := [x for x in scaled if x in shown]):
            notes.append(
                f"with the 2002 paper's normalization, so possibly below 0: {', '.join(own)}"
            )
    return notes


def _infinite_notes(report: Report) -> list[str]:
    by_count: dict[int, list[str]] = {}
    for name, count in report.infinite.items():
        by_count.setdefault(count, []).append(name)
    return [
        f"{', '.join(names)}: {count} infinite, where one mask lacks the object; in a mean, each "
        "counts as the image's diagonal"
        for count, names in by_count.items()
    ]


def _numbers_seem_unrelated(report: Report) -> bool:
    objects = report.sequences
    if "tp" not in objects:
        return False
    in_both = (objects["tp"] + objects["fp"] > 0) & (objects["tp"] + objects["fn"] > 0)
    apart = int((in_both & (objects["tp"] == 0)).sum())
    return apart >= 5 and apart > 0.75 * int(in_both.sum())


def explanations(report: Report, headings: Collection[str]) -> list[str]:
    """The lines under the notes on what was read."""
    lines = definition_notes(report.settings["metrics"], headings) + _infinite_notes(report)
    if report.by_class and not report.protocol.class_figures and "class" in headings:
        what = "cases" if report.of_cases else "sequences"
        parts = [f"a row is the mean over the {what} that show its class in either mask"]
        parts += [f"misses are {what} where none of it was found"] * ("misses" in headings)
        parts += ["spurious are those where only the prediction has it"] * ("spurious" in headings)
        lines.append("; ".join(parts))
    elif (count := int(report.spurious.sum())) and "label" in headings:
        lines.append(
            f"{counted(count, 'object')} in the prediction alone, which never improves the mean"
        )
    if report.settings["protocol"] is None and _numbers_seem_unrelated(report):
        lines.append(
            "most labels lie in different places on the two sides; if each side numbers its "
            "objects for itself, the protocol instances matches them"
        )
    if report.failures:
        lines.append(f"PARTIAL RESULT, after {counted(len(report.failures), 'failure')}:")
    for sequence, message in report.failures:
        named = message if message.startswith(sequence) else f"{sequence}: {message}"
        lines += ["  " + line for line in named.split("\n")]
    return lines
