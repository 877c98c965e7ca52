"""Handing over a command's results. One output that fails does not cost the others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from maskgauge.display import counted
from maskgauge.errors import ReadError
from maskgauge.files.output import STANDARD_OUTPUT

if TYPE_CHECKING:
    from maskgauge.evaluation.report import Report

_UNDELIVERED = "maskgauge.undelivered"
_OUTPUTS = ("csv", "json", "junit", "html", "output")


def undelivered(context: click.Context) -> list[Exception]:
    """The failures so far. They decide the exit status when the command has ended."""
    errors: list[Exception] = context.meta.setdefault(_UNDELIVERED, [])
    return errors


@contextmanager
def delivering() -> Iterator[None]:
    """Wraps the writing of one output."""
    try:
        yield
    except OSError as error:
        undelivered(click.get_current_context()).append(error)


def note_failures(reports: Iterable[Report]) -> None:
    """A run that kept going past failures ends with the status of bad input."""
    if failures := {failure for report in reports for failure in report.failures}:
        error = ReadError(f"the result is partial, after {counted(len(failures), 'failure')}")
        undelivered(click.get_current_context()).append(error)


def say(text: str) -> None:
    """Prints for people: to standard error if a file is being written to standard output."""
    given = click.get_current_context().params
    with delivering():
        click.echo(text, err=any(given.get(name) == STANDARD_OUTPUT for name in _OUTPUTS))
