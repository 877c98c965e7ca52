"""Errors as the command line words them: with flags where Python has keywords."""

from typing import Any

from maskgauge.display import printable
from maskgauge.errors import InputError


def as_flag(name: str, value: Any) -> str:
    flag = "--" + name.replace("_", "-")
    if value is None or value is ... or isinstance(value, bool):
        return flag
    text = ",".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
    return f"{flag} {text}"


def message_of(error: Exception) -> str:
    text = error.text(as_flag) if isinstance(error, InputError) else str(error)
    return "\n".join(map(printable, text.split("\n")))
