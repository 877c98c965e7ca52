"""The project's own stored files: strict JSON with a format number and a kind."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from maskgauge.files.output import StrPath, atomic_write

FORMAT = 1
T = TypeVar("T")


def _plain(value: Any) -> Any:
    """What strict JSON can hold."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        # Long columns are looked over in bulk.
        types = set(map(type, value))
        if types <= {str, int, bool} or (types == {float} and math.isfinite(sum(value))):
            return value
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def _parts(value: Any, comma: str = ", ") -> Iterator[str]:
    """JSON text an entry at a time, so that only one column is ever held as Python numbers."""
    if not isinstance(value, Mapping) or not value:
        yield json.dumps(_plain(value), allow_nan=False)
        return
    for index, (key, each) in enumerate(value.items()):
        yield f"{comma if index else '{'}{json.dumps(str(key))}: "
        yield from _parts(each)
    yield "}"


def write_document(path: StrPath, kind: str, body: Mapping[str, Any]) -> None:
    """Writes `body`, which may hold NumPy arrays, atomically.

    Numbers that JSON lacks become the strings "Infinity", "-Infinity" and "NaN", which `float` and
    `numpy.array(..., dtype=float)` read back.
    """
    with atomic_write(path) as file:
        file.writelines(_parts({"format": FORMAT, "kind": kind, **body}, ",\n"))
        file.write("\n")


def parse_json(text: bytes, where: StrPath) -> Any:
    """Any JSON file's contents. Errors name the file."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where} is not valid JSON: {error}") from error


def read_document(path: StrPath, kind: str, build: Callable[[dict[str, Any]], T]) -> T:
    """Checks the format and kind, and returns `build(document)`.

    What `build` raises over a missing or ill-typed entry becomes a ValueError that names the file.
    """
    with open(path, "rb") as file:
        document = parse_json(file.read(), path)
    found = document.get("kind") if isinstance(document, dict) else None
    if found != kind:
        other = f" but a {found}" if isinstance(found, str) else ""
        raise ValueError(f"{path} is not a maskgauge {kind}{other}")
    if not isinstance(document.get("format"), (int, float)):
        raise ValueError(f"{path} is a damaged {kind}: its format is not a number")
    if document["format"] != FORMAT:
        raise ValueError(
            f"{path} has format {document['format']}, and this release reads format "
            f"{FORMAT}; upgrade maskgauge"
        )
    try:
        return build(document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is a damaged {kind}: {cause}") from error
