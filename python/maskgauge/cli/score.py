"""maskgauge score."""

from __future__ import annotations

from typing import Any

import click

from maskgauge.cli.delivery import delivering, say
from maskgauge.cli.options import evaluation_keywords, evaluation_options
from maskgauge.cli.review import Review, review_options
from maskgauge.evaluation.evaluate import evaluate
from maskgauge.files.output import check_outputs

MOST_ROWS = 400


@click.command()
@click.argument("reference", type=click.Path())
@click.argument("prediction", type=click.Path())
@evaluation_options
@click.option("--csv", type=click.Path(), metavar="FILE", help="Write a row per frame and object.")
@click.option("--json", type=click.Path(), metavar="FILE", help="Write the whole report.")
@review_options
def score(
    reference: str, prediction: str, csv: str | None, json: str | None, **options: Any
) -> None:
    """Score the masks in PREDICTION against those in REFERENCE.

    Each is a file, a folder of frames, a folder of such folders, a zip, or run-length JSON.
    """
    review = Review.take(options, reference)
    inputs = (reference, prediction, options["sequences"], review.baseline, review.images)
    check_outputs(csv, json, review.html, inputs=inputs)
    with evaluation_keywords(options) as keywords:
        report = evaluate(reference, prediction, **keywords)
    if csv is not None:
        with delivering():
            report.to_csv(csv)
    if json is not None:
        with delivering():
            report.save(json)
    say(report.tabular().text(MOST_ROWS))
    review.finish(report)
