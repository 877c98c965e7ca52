"""The options that turn scores into a ranking, a page or a verdict.

The work is imported only when it is asked for, so that a plain `maskgauge score` starts quickly.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

import maskgauge as mg
from maskgauge.cli.delivery import delivering, note_failures, say
from maskgauge.cli.options import Command
from maskgauge.display import Tabular
from maskgauge.evaluation.report import Report
from maskgauge.evaluation.settings import Settings
from maskgauge.files.output import check_outputs

if TYPE_CHECKING:
    from maskgauge.analysis.comparison import Comparison


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _file_option(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.Path(), metavar="FILE", help=text)


_page_options = _together(
    click.option("--by", metavar="SCORE", help="The score that counts. [default: quality]"),
    _file_option("--html", "Write a page with the worst moments and the score over time."),
    click.option(
        "--images",
        type=click.Path(exists=True),
        metavar="FOLDER",
        help="The frames, to draw the page's errors over.",
    ),
)

review_options = _together(
    _page_options,
    click.option(
        "--require",
        metavar="RULE",
        multiple=True,
        help='Exit 1 unless this holds of the mean, as "quality>=0.9", or of every sequence, as '
        '"worst quality>=0.7". May be repeated.',
    ),
    _file_option("--baseline", "Exit 1 if the result is worse than this one, saved by --json."),
    click.option(
        "--max-drop",
        metavar="DROP",
        multiple=True,
        help='How much worse it may be: 0.01, iou=0.01, or for every sequence "worst 0.05". May '
        "be repeated. [default: 0]",
    ),
)

ranking_options = _together(
    click.option("--pairs", is_flag=True, help="Also print each pair's difference and p-values."),
    _file_option("--csv", "Write the ranking."),
    _file_option("--json", "Write the ranking and the pairs."),
    _page_options,
)


def _check_page(html: str | None, images: str | None, reference: str | None, stack: Any) -> None:
    if html is None and images is not None:
        raise ValueError("--images is for the page; add --html FILE")
    if html is not None:
        from maskgauge.reports.page import import_jinja
        from maskgauge.reports.pictures import Images

        import_jinja()
        if images is not None and reference is not None:
            Images(reference, images, stack)


def _take(cls: Any, options: dict[str, Any]) -> Any:
    return cls(**{name: options.pop(name) for name in cls.__dataclass_fields__})


@dataclass
class Review:
    """What `review_options` ask for."""

    by: str | None
    html: str | None
    images: str | None
    require: tuple[str, ...]
    baseline: str | None
    max_drop: tuple[str, ...]

    @classmethod
    def take(cls, options: dict[str, Any], reference: str) -> Review:
        """Removes its own from `options`, and refuses now what would fail after the scoring."""
        review: Review = _take(cls, options)
        _check_page(review.html, review.images, reference, options["stack"])
        if review.by or review.require or review.baseline or review.max_drop:
            from maskgauge.analysis.comparison import check_score
            from maskgauge.analysis.gates import parse_rules

            rules = parse_rules(review.require, review.max_drop, review.baseline is not None)
            for score in (review.by, *(rule.score for rule in rules)):
                check_score(score, options["metrics"], options)
        if review.old is not None:
            from maskgauge.analysis.alike import check_settings

            settings = Settings(**{name: options[name] for name in Settings.__dataclass_fields__})
            check_settings(("this result", "the baseline"), vars(settings), review.old.settings)
        return review

    @cached_property
    def old(self) -> Report | None:
        return None if self.baseline is None else Report.load(self.baseline)

    def finish(self, report: Report) -> None:
        """Writes the page, prints the verdict, and exits with 1 if a gate failed."""
        note_failures([report])
        verdict = None
        if self.require or self.baseline is not None:
            verdict = mg.gate(
                report, self.require, baseline=self.old, max_drop=self.max_drop, by=self.by
            )
            say(f"\n{verdict.tabular().text()}")
        if self.html is not None:
            with delivering():
                mg.write_html(report, self.html, by=self.by, images=self.images, verdict=verdict)
        if verdict is not None and not verdict.passed:
            raise SystemExit(1)


@dataclass
class Ranking:
    """What `ranking_options` ask for."""

    pairs: bool
    csv: str | None
    json: str | None
    by: str | None
    html: str | None
    images: str | None

    @classmethod
    def take(cls, options: dict[str, Any], reference: str | None, *paths: str) -> Ranking:
        """Removes its own from `options`, and refuses now what would fail after the scoring."""
        ranking: Ranking = _take(cls, options)
        inputs = (reference, *paths, options["sequences"], ranking.images)
        check_outputs(ranking.csv, ranking.json, ranking.html, inputs=inputs)
        _check_page(ranking.html, ranking.images, reference, options["stack"])
        return ranking

    def finish(self, comparison: Comparison) -> None:
        note_failures(comparison.reports.values())
        if self.csv is not None:
            with delivering():
                comparison.to_csv(self.csv)
        if self.json is not None:
            with delivering():
                comparison.to_json(self.json)
        say(comparison.tabular().text())
        if self.pairs:
            say(f"\n{Tabular(comparison.pairs).text()}")
        if self.html is not None:
            with delivering():
                mg.write_html(comparison, self.html, images=self.images)
