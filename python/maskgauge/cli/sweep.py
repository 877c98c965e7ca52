"""maskgauge sweep."""

from __future__ import annotations

from typing import Any

import click
import numpy as np

from maskgauge.analysis import tuning
from maskgauge.cli.options import evaluation_keywords, evaluation_options
from maskgauge.cli.review import Ranking
from maskgauge.cli.review_options import ranking_options


def _thresholds(text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(each) for each in text.split(",")]
        first, last, step = map(float, text.split(":"))
        count = int((last - first) / step + 1e-9) + 1
    except (ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= tuning.MOST_SETTINGS:
        raise ValueError(
            f"--thresholds takes up to {tuning.MOST_SETTINGS} values, as 0.3,0.5,0.7 or as "
            f"FIRST:LAST:STEP; got {text!r}"
        )
    return [round(float(each), 12) for each in first + step * np.arange(count)]


@click.command()
@click.argument("reference", type=click.Path())
@click.argument("prediction", type=click.Path())
@click.option(
    "--thresholds",
    metavar="A,B|FIRST:LAST:STEP",
    default="0.05:0.95:0.05",
    show_default=True,
    help="The values to try, each as --threshold takes it.",
)
@evaluation_options
@ranking_options
def sweep(reference: str, prediction: str, thresholds: str, **options: Any) -> None:
    """Find the threshold at which to cut the soft masks in PREDICTION.

    Each file is read once, however many thresholds there are.
    """
    cuts = _thresholds(thresholds)
    ranking = Ranking.take(options, reference, prediction)
    with evaluation_keywords(options) as keywords:
        result = tuning.sweep(reference, prediction, cuts, ranking.by, **keywords)
    ranking.finish(result)
