"""maskgauge gate."""

from __future__ import annotations

from typing import Any

import click

from maskgauge.cli.review import Review
from maskgauge.cli.review_options import review_options, saved_options
from maskgauge.evaluation.report import Report


@click.command()
@click.argument("report", type=click.Path(exists=True, dir_okay=False))
@click.option("--json", type=click.Path(), metavar="FILE", help="Write the report and the verdict.")
@saved_options
@review_options
def gate(report: str, **options: Any) -> None:
    """Check a REPORT that `maskgauge score --json` saved, without scoring again."""
    review = Review.take(options, report)
    if not review.require and review.baseline is None:
        raise click.UsageError("there is nothing to check; give --require or --baseline")
    review.finish(Report.load(report), cut=True)
