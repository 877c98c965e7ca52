"""maskgauge merge."""

from __future__ import annotations

from typing import Any

import click

from maskgauge.analysis import merging
from maskgauge.cli.review import Review
from maskgauge.cli.review_options import review_options, saved_options


@click.command()
@click.argument("reports", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "-o", "--output", "--json", "json", type=click.Path(), metavar="FILE", help="Write the whole."
)
@saved_options
@review_options
def merge(reports: tuple[str, ...], **options: Any) -> None:
    """Join REPORTS that `maskgauge score --json` saved, each of other sequences.

    The numbers are those of one run over all of them, and gates can be applied to them at once.
    """
    review = Review.take(options, *reports)
    review.finish(merging.merge(reports), cut=True)
