"""The page's tables, and the order of its sequences."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from maskgauge.analysis.breakdown import breakdowns
from maskgauge.analysis.comparison import Comparison
from maskgauge.analysis.series import badness, sequence_means
from maskgauge.display import Tabular, cell
from maskgauge.evaluation.report import Report

MOST_ROWS = 1000
MOST_CELLS = 12_000


class Sheet(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str
    of_sequences: bool


def _sheet(title: str, table: Tabular, share: float, *, of_sequences: bool = False) -> Sheet:
    """The table's first rows. `share` scales their number down, for a small page."""
    count = max(map(len, table.columns.values()), default=0)
    most = math.ceil(share * min(MOST_ROWS, MOST_CELLS // max(1, len(table.columns))))
    columns = (column[:most] for column in table.columns.values())
    cells = (column.tolist() if hasattr(column, "tolist") else column for column in columns)
    cut = f"The {'worst' if of_sequences else 'first'} {most} of {count}." if count > most else ""
    note = " ".join(filter(None, [cut, table.caption]))
    return Sheet(title, list(table.columns), list(zip(*cells, strict=True)), note, of_sequences)


def ranking_rows(comparison: Comparison) -> list[dict[str, Any]]:
    ends = [x for each in comparison.ranking for x in each[2:] if math.isfinite(x)] or [0]
    least, span = min(ends), max(ends) - min(ends)

    def place(value: float) -> float:
        return round(2 + 96 * (value - least) / span, 2) if span else 50

    return [
        each._asdict() | {"tied": tied, "bar": [place(x) for x in each[2:] if math.isfinite(x)]}
        for each, tied in zip(comparison.ranking, comparison.tied_ranks(), strict=True)
    ]


class Standings:
    """How the methods did on each sequence. With a baseline, that is the first of two reports."""

    def __init__(self, reports: Mapping[str, Report], by: str, *, has_baseline: bool) -> None:
        self._reports, self._by = reports, by
        self._means = [sequence_means(report, by) for report in reports.values()]
        *_, last = reports.values()
        self._last = last
        worst = dict.fromkeys(last.lengths, -math.inf)
        for means in self._means[has_baseline:]:
            for name, bad in zip(means, badness(last, by, [*means.values()]).tolist(), strict=True):
                worst[name] = max(bad, worst.get(name, bad))
        self.drops: dict[str, float] = {}
        if has_baseline:
            old, new = self._means
            sign = 1 if last.kinds[by].higher_is_better else -1
            drops = {name: sign * (old[name] - new[name]) + 0.0 for name in new if name in old}
            self.drops = {name: drop for name, drop in drops.items() if not math.isnan(drop)}
        self.order = sorted(worst, key=lambda x: (-self.drops.get(x, 0), -worst[x]))

    def summary(self, sequence: str) -> str:
        """A sequence's values, for the viewer's list."""
        values = [cell(means[sequence]) for means in self._means if sequence in means]
        if sequence in self.drops:
            return " → ".join(values)
        return values[0] if len(self._means) == len(values) == 1 else ""

    def _by_sequence(self) -> Tabular:
        columns: dict[str, Any] = {"sequence": self.order}
        for name, means in zip(self._reports, self._means, strict=True):
            # A method may be called "sequence" or "drop".
            columns[f"{name} "] = [means.get(sequence, "") for sequence in self.order]
        if self.drops:
            columns["drop"] = [self.drops.get(sequence, "") for sequence in self.order]
        return Tabular(columns)

    def _objects(self) -> Tabular:
        objects = self._last.sequences
        worst = np.argsort(-badness(self._last, self._by, objects[self._by]), kind="stable")
        headings = dict.fromkeys(["sequence", "label", "frames", self._by, *objects])
        return Tabular({name: objects[name][worst] for name in headings})

    def sheets(self, share: float) -> Iterator[Sheet]:
        """For one method, every score of each object. For several, their means in each sequence."""
        has_objects = self._by in self._last.sequences
        if len(self._reports) > 1 or not has_objects:
            yield _sheet(f"{self._by} by sequence", self._by_sequence(), share, of_sequences=True)
        if has_objects and (len(self._reports) == 1 or self.drops):
            yield _sheet("Objects", self._objects(), share, of_sequences=True)


def breakdown_sheets(reports: Mapping[str, Report], by: str, share: float) -> Iterator[Sheet]:
    """What could not be scored, the protocol's own table, and those by class, tag and size."""
    failures = [(name, *each) for name, report in reports.items() for each in report.failures]
    if failures:
        columns = zip(("method", "sequence", "cause"), zip(*failures, strict=True), strict=True)
        yield _sheet("Not scored", Tabular(dict(columns)), share)
    report, *others = reports.values()
    if not others and report.protocol.table and not report.by_class:
        yield _sheet("The protocol's table", Tabular(report.tabular(by).columns), share)
    for title, table in breakdowns(reports if others else report, by).items():
        yield _sheet(title, table, share)
