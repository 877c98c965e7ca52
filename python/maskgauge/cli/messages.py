"""Errors as the command line words them: with flags where Python has keywords."""

import shlex
from typing import Any

import click

from maskgauge.display import printable
from maskgauge.errors import InputError
from maskgauge.extras import MissingExtraError


def _spelled(value: Any) -> str:
    if isinstance(value, list):  # A region.
        return "+".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def as_flag(name: str, value: Any) -> str:
    flag = "--" + name.replace("_", "-")
    if value is None or value is ... or isinstance(value, bool):
        return flag
    values = value if isinstance(value, (list, tuple)) else [value]
    return f"{flag} {shlex.quote(','.join(map(_spelled, values)))}"


def message_of(error: Exception, command: click.Command | None = None) -> str:
    """A remedy is left out if `command` has no flag for it."""
    if isinstance(error, InputError):
        flags = {flag for each in command.params for flag in each.opts} if command else None
        usable = [
            remedy
            for remedy in error.remedies
            if flags is None or {as_flag(name, None) for name in remedy.keywords} <= flags
        ]
        text = InputError(error.cause, *usable).text(as_flag)
    elif isinstance(error, MemoryError):
        text = "out of memory; try fewer --threads or smaller masks"
    elif isinstance(error, OSError) and error.strerror and error.filename is not None:
        text = f"{error.filename}: {error.strerror}"
    elif isinstance(error, (ValueError, OSError, MissingExtraError)):
        text = str(error)
    else:
        summary = str(error).partition("\n")[0]
        text = f"unexpected {type(error).__name__}: {summary}"
    return "\n".join(map(printable, text.split("\n")))
