"""The options that ask for a ranking, a breakdown, a page or a verdict."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from maskgauge.cli.options import Command


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _file_option(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.Path(), metavar="FILE", help=text)


_presentation_options = _together(
    click.option(
        "--by",
        metavar="SCORE",
        help="The score that counts. [default: quality, or the protocol's own]",
    ),
    _file_option(
        "--names",
        "The names of the labels, for a table by class: nnU-Net's dataset.json, or a label and its "
        "name on each line.",
    ),
    _file_option(
        "--attributes", "A CSV file of tags for the sequences. Adds tables by tag and by size."
    ),
    click.option(
        "--breakdown",
        type=click.Choice(["sequence", "object", "class", "tag", "size"]),
        multiple=True,
        help="Also print a table with a row for each of these. May be repeated.",
    ),
    _file_option("--html", "Write a page with a viewer for the errors, and the score over time."),
    click.option(
        "--html-size",
        type=click.FloatRange(0.1, 1000),
        default=25,
        show_default=True,
        metavar="MB",
        help="The most that the page may take. The best sequences are left out to fit.",
    ),
    click.option(
        "--images",
        type=click.Path(exists=True),
        metavar="PATH",
        help="The frames, as files or videos, to draw the page's errors over.",
    ),
)

review_options = _together(
    _presentation_options,
    click.option(
        "--require",
        metavar="RULE",
        multiple=True,
        help='Exit 1 unless this holds: of the mean, as "quality>=0.9"; of every sequence, as '
        '"worst quality>=0.7"; of every object, class, tag or size, as "worst class dice>0.5"; or '
        'of one, as "class liver dice>0.9". May be repeated.',
    ),
    _file_option(
        "--baseline",
        "Exit 1 if the result is worse than this one, saved by --json, or lacks any of its "
        "sequences.",
    ),
    click.option(
        "--max-drop",
        metavar="DROP",
        multiple=True,
        help='How much worse it may be: 0.01, iou=0.01, or for every sequence "worst 0.05". May '
        "be repeated. [default: 0]",
    ),
    _file_option("--junit", "Write the verdict as JUnit XML, for a CI server."),
)

saved_options = _together(
    _file_option("--csv", "Write a row per frame and object."),
    click.option(
        "--sequences",
        type=click.Path(exists=True, dir_okay=False),
        help="Keep only the sequences that this text file names, one a line.",
    ),
)

ranking_options = _together(
    click.option("--pairs", is_flag=True, help="Also print each pair's difference and p-values."),
    _file_option("--csv", "Write the ranking."),
    _file_option("--json", "Write the ranking and the pairs."),
    _presentation_options,
)
