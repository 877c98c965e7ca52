"""maskgauge score."""

from __future__ import annotations

from typing import Any

import click

from maskgauge.cli.options import evaluation_keywords, evaluation_options
from maskgauge.cli.review import Review
from maskgauge.cli.review_options import review_options
from maskgauge.evaluation.evaluate import evaluate


@click.command()
@click.argument("reference", type=click.Path())
@click.argument("prediction", type=click.Path())
@evaluation_options
@click.option("--csv", type=click.Path(), metavar="FILE", help="Write a row per frame and object.")
@click.option(
    "--json", type=click.Path(), metavar="FILE", help="Write the whole report, and any verdict."
)
@review_options
def score(reference: str, prediction: str, **options: Any) -> None:
    """Score the masks in PREDICTION against those in REFERENCE.

    Each is a file, a video, a folder of frames, a folder of such folders, a zip, or JSON.
    """
    review = Review.take(options, reference, prediction)
    with evaluation_keywords(options) as keywords:
        report = evaluate(reference, prediction, **keywords, **review.watching())
    review.finish(report)
