"""Turning scores into the ranking, tables, page and verdict that the options ask for.

The work is imported only when it is asked for, so that a plain `maskgauge score` starts quickly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

import maskgauge as mg
from maskgauge.cli.delivery import delivering, note_failures, say, undelivered
from maskgauge.display import Tabular
from maskgauge.errors import InputError, OptionError, Remedy
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Settings
from maskgauge.files.output import check_outputs

if TYPE_CHECKING:
    from maskgauge.analysis.comparison import Comparison
    from maskgauge.analysis.verdict import Verdict
    from maskgauge.reports.recording import Recording

MOST_ROWS = 400
_PAIRS_IN_WORDS = (
    "p is the chance of so large a difference between equal methods; p_holm allows for the number "
    "of pairs, and tells two apart below 0.05"
)


def _take(cls: Any, options: dict[str, Any]) -> Any:
    shared = {name: options.get(name) for name in ("sequences", "threads")}  # with the scoring
    return cls(**shared, **{x: options.pop(x) for x in cls.__dataclass_fields__ if x not in shared})


@contextmanager
def _sparing_the_rest() -> Iterator[None]:
    """Bad input that shows only after the scoring is reported after the other results."""
    try:
        yield
    except InputError as error:
        undelivered(click.get_current_context()).append(error)


@dataclass
class _Presentation:
    """What is asked for in the same way of one result and of a ranking."""

    csv: str | None
    json: str | None
    sequences: str | None
    by: str | None
    names: str | None
    attributes: str | None
    breakdown: tuple[Any, ...]
    html: str | None
    html_size: float
    images: str | None
    threads: int | None

    def check(
        self, inputs: tuple[str | None, ...], reference: str | None, options: Any, junit: str | None
    ) -> None:
        inputs += (self.sequences, self.names, self.attributes, self.images)
        check_outputs(self.csv, self.json, self.html, junit, inputs=inputs)
        if self.names is not None:
            from maskgauge.files.names import read_label_names

            read_label_names(self.names, has_class_zero=True)
        if self.attributes is not None:
            from maskgauge.files.text import read_text

            read_text(self.attributes)
        if self.html is None and self.images is not None:
            raise OptionError("the images are for the page", Remedy("add {}", html="FILE"))
        if self.html is not None:
            from maskgauge.reports.backdrops import Images
            from maskgauge.reports.viewer import import_jinja

            import_jinja()
            if self.images is not None and reference is not None:
                Images(reference, self.images, options)

    @cached_property
    def _recording(self) -> Recording:
        from maskgauge.reports.recording import Recording

        return Recording()

    def watching(self) -> dict[str, Any]:
        """The keyword of `evaluate` by which a page gets the masks as they are scored."""
        return {} if self.html is None else {"watch": self._recording.watch}

    def write_page(self, result: Report | Comparison, **more: Any) -> None:
        if self.html is not None:
            from maskgauge.reports.page import write_page

            more |= {"by": self.by, "images": self.images, "threads": self.threads}
            with delivering(), _sparing_the_rest():
                write_page(result, self.html, self._recording, html_size=self.html_size, **more)

    def annotated(self, report: Report) -> Report:
        if self.names is not None:
            with _sparing_the_rest():
                report = report.with_names(self.names)
        if self.attributes is not None:
            with _sparing_the_rest():
                report = report.with_attributes(self.attributes)
        return report

    def print_breakdowns(self, first: Report, table_by: Callable[[Any], Tabular]) -> None:
        unasked = ("tag", "size") if self.attributes is not None and first.tags else ()
        for part in dict.fromkeys((*self.breakdown, *unasked)):
            with _sparing_the_rest() if part in self.breakdown else suppress(OptionError):
                say(f"\n{table_by(part).text(MOST_ROWS)}")


@dataclass
class Review(_Presentation):
    """What `review_options` ask for, with the command's `csv`, `json` and `sequences`."""

    require: tuple[str, ...]
    baseline: str | None
    max_drop: tuple[str, ...]
    junit: str | None

    @classmethod
    def take(cls, options: dict[str, Any], *inputs: str) -> Review:
        """Removes its own from `options`, and refuses now what would fail after the scoring.

        The inputs are a reference and a prediction if `options` say how to score, else reports.
        """
        review: Review = _take(cls, options)
        scoring = "metrics" in options
        reference = inputs[0] if scoring else None
        review.check((*inputs, review.baseline), reference, options, review.junit)
        if review.by or review.require or review.baseline or review.max_drop:
            from maskgauge.analysis.rules import parse_rules

            rules = parse_rules(review.require, review.max_drop, review.baseline is not None)
            if scoring:
                from maskgauge.analysis.gates import check_ahead

                given = {name: options[name] for name in Settings.__dataclass_fields__}
                check_ahead(rules, Settings(**given), review.old, review.by)
        return review

    @cached_property
    def old(self) -> Report | None:
        return None if self.baseline is None else Report.load(self.baseline)

    def _verdict(self, report: Report, cut: bool) -> Verdict | None:
        if not self.require and self.baseline is None:
            return None
        return mg.gate(
            report,
            self.require,
            baseline=self.old,
            max_drop=self.max_drop,
            by=self.by,
            sequences=self.sequences if cut or self.baseline is not None else None,
        )

    def finish(self, report: Report, cut: bool = False) -> None:
        """Prints and writes all that was asked for, and exits with 1 if a gate failed.

        With `cut`, the report may hold more than the sequences that were named.
        """
        whole = report = self.annotated(report)
        if cut and self.sequences is not None:
            from maskgauge.analysis.gates import cut_down

            report, _ = cut_down(whole, self.old, self.sequences)
        note_failures([report])
        verdict = None
        with _sparing_the_rest():
            verdict = self._verdict(whole, cut)
        if self.csv is not None:
            with delivering():
                report.to_csv(self.csv)
        if self.json is not None:
            with delivering():
                report.save(self.json, verdict)
        say(report.tabular(self.by).text(MOST_ROWS))
        self.print_breakdowns(report, lambda x: mg.breakdown(report, x, self.by).tabular())
        if verdict is not None:
            say(f"\n{verdict.tabular().text()}")
        if self.junit is not None:
            self._write_junit(report, verdict, self.junit)
        # Without a verdict, the baseline did not fit this result.
        self.write_page(report, verdict=verdict, baseline=None if verdict is None else self.old)
        if verdict is not None and not verdict.passed:
            raise SystemExit(1)

    def _write_junit(self, report: Report, verdict: Verdict | None, path: str) -> None:
        """Also where there is no verdict, so that an earlier run's file never stands for this."""
        from maskgauge.analysis.gates import completeness
        from maskgauge.analysis.verdict import Check

        if verdict is None:
            verdict = completeness(report)
            if self.require or self.baseline is not None:
                verdict.checks.append(Check("the rules could be checked", False, 0, {}))
        with delivering():
            verdict.to_junit(path)


@dataclass
class Ranking(_Presentation):
    """What `ranking_options` ask for."""

    pairs: bool

    @classmethod
    def take(cls, options: dict[str, Any], reference: str | None, *paths: str) -> Ranking:
        """Removes its own from `options`, and refuses now what would fail after the scoring."""
        ranking: Ranking = _take(cls, options)
        ranking.check((reference, *paths), reference, options, None)
        return ranking

    def finish(self, comparison: Comparison) -> None:
        from maskgauge.analysis.breakdown import side_by_side

        note_failures(comparison.reports.values())
        reports = comparison.reports = {x: self.annotated(y) for x, y in comparison.reports.items()}
        if self.csv is not None:
            with delivering():
                comparison.to_csv(self.csv)
        if self.json is not None:
            with delivering():
                comparison.to_json(self.json)
        say(comparison.tabular().text())
        if self.pairs:
            say(f"\n{Tabular(comparison.pairs, _PAIRS_IN_WORDS).text()}")
        first = next(iter(reports.values()))
        self.print_breakdowns(first, lambda x: side_by_side(reports, x, comparison.by).tabular())
        self.write_page(comparison)
