"""The tables of a report whose protocol has none of its own: by object, or by class."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report

Cells: TypeAlias = dict[str, list[Any]]

# What tables leave to the CSV and the JSON, to fit a terminal.
_DETAILS = ("tp", "fp", "fn", "tn", "weighted_error", "accuracy", "zeta", "weighted_zeta")


def shown_scores(report: Report, by: str | None = None) -> list[str]:
    """The figures of the summary that a table has room for, and `by` among them."""
    return [name for name in report.overall if name == by or not name.startswith(_DETAILS)]


def _with_total(
    report: Report, name: str, values: list[Any], figure: str | None = None
) -> list[Any]:
    return [*values, report.overall.get(figure or name, "")]


def object_table(report: Report, by: str | None = None) -> Cells:
    objects = report.sequences
    labels = objects["label"].tolist()
    table = {
        "sequence": [*objects["sequence"], "mean"],
        "label": [
            *(map(report.names.get, labels, map(str, labels)) if report.names else labels),
            "",
        ],
        "frames": [*objects["frames"].tolist(), ""],
    }
    for name in shown_scores(report, by):
        values = objects[name].tolist() if name in objects else [""] * len(labels)
        table[name] = _with_total(report, name, values)
    return table


def class_table(report: Report, by: str | None = None) -> Cells:
    """Where the classes are groups of objects, one score is shown with its spread."""
    classes = {name: column.tolist() for name, column in report.classes().items()}
    table = {"class": [*classes.pop("name"), "all"]}
    del classes["label"]
    if report.protocol.class_figures:
        figures = {column: figure for figure, column in report.protocol.class_means.items()}
        return table | {x: _with_total(report, x, y, figures.get(x)) for x, y in classes.items()}
    headings = {"cases": "cases" if report.of_cases else "sequences"}
    for name in ("cases", "misses", "spurious"):
        if name in classes and (name != "spurious" or any(classes[name])):
            total = len(report.lengths) if name == "cases" else sum(classes[name])
            table[headings.get(name, name)] = [*classes[name], total]
    shown = shown_scores(report, by)
    spread = next((name for name in (by, "dice", *shown) if name in classes), None)
    for name in sorted(shown, key=lambda name: name != spread):
        table[name] = _with_total(report, name, classes.get(name, [""] * len(classes["cases"])))
        if name == spread:
            table[f"{name} SD"] = [*(x if x == x else "" for x in classes[f"{name}_sd"]), ""]
            table[f"{name} median"] = [*classes[f"{name}_median"], ""]
    return table


def instance_table(report: Report, counts: Iterable[str], figures: Iterable[str]) -> Cells:
    """A row per category. The families' means over all matched pairs end the last row."""
    classes = {name: column.tolist() for name, column in report.classes().items()}
    table = {"class": [*classes["name"], "all"]}
    table |= {name: [*classes[name], sum(classes[name])] for name in counts}
    families = (name for name in shown_scores(report) if name in report.frames)
    for name in (*(name for name in figures if name in classes), *families):
        table[name] = _with_total(report, name, classes.get(name, [""] * len(classes["name"])))
        if name in classes and report.kinds[name].unit == "pixels":
            table[name][-1] = int(table[name][-1])
    return table


def default_table(report: Report, by: str | None = None) -> Cells:
    return class_table(report, by) if report.by_class else object_table(report, by)


def beyond(known: Iterable[str], report: Report) -> Cells:
    """The scores that were asked for beside a protocol's own."""
    own = {*known, "sequence", "label", "frames", "iou", "dice", "precision", "recall"}
    own.add("weighted_accuracy")
    return {name: column for name, column in object_table(report).items() if name not in own}
