"""The project's own stored files: strict JSON with a format number and a kind."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from maskgauge.errors import ReadError
from maskgauge.files.output import StrPath, atomic_write

T = TypeVar("T")
ROWS_AT_ONCE = 4096


class Records(NamedTuple):
    """Columns that are written as a list of objects, one for each row."""

    columns: Mapping[str, Any]


def _plain(value: Any) -> Any:
    """What msgspec writes as strict JSON, without loss."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if value.dtype.kind == "f" and len((odd := np.nonzero(~np.isfinite(value)))[0]):
            names = np.array(["NaN", "Infinity", "-Infinity"], object)
            value, numbers = value.astype(object), value[odd]
            value[odd] = names[(numbers > 0) + 2 * (numbers < 0)]
        return value.tolist()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        pairs = (json.dumps(str(x)).encode() + b":" + _encoded(y) for x, y in value.items())
        return msgspec.Raw(b"{" + b",".join(pairs) + b"}")
    if isinstance(value, (list, tuple)):
        types = set(map(type, value))
        if types <= {int, bool} or (types == {str} and all(map(str.isascii, value))):
            return value
        return [_plain(each) for each in value]
    if isinstance(value, str) and not value.isascii():
        return msgspec.Raw(json.dumps(value))  # A file's name need not be valid Unicode.
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def _encoded(value: Any) -> bytes:
    return msgspec.json.encode(_plain(value))


def _parts(value: Any, comma: bytes = b",") -> Iterator[bytes]:
    """JSON text a piece at a time, so that few numbers are ever held as Python objects."""
    if isinstance(value, Mapping) and value:
        for index, (key, each) in enumerate(value.items()):
            yield (comma if index else b"{") + json.dumps(str(key)).encode() + b": "
            yield from _parts(each)
        yield b"}"
    elif isinstance(value, Records):
        keys = {f"column{index}": name for index, name in enumerate(value.columns)}
        record = msgspec.defstruct("Record", list(keys), rename=keys, gc=False)
        yield b"["
        for start in range(0, max(map(len, value.columns.values())), ROWS_AT_ONCE):
            block = (_plain(x[start : start + ROWS_AT_ONCE]) for x in value.columns.values())
            yield b"," * bool(start) + msgspec.json.encode(list(map(record, *block)))[1:-1]
        yield b"]"
    else:
        yield _encoded(value)


def write_document(path: StrPath, kind: str, body: Mapping[str, Any], version: int = 1) -> None:
    """Writes `body`, which may hold NumPy arrays, atomically.

    Numbers that JSON lacks become the strings "Infinity", "-Infinity" and "NaN", which `float` and
    `numpy.array(..., dtype=float)` read back.
    """
    with atomic_write(path, binary=True) as file:
        file.writelines(_parts({"format": version, "kind": kind, **body}, b",\n"))
        file.write(b"\n")


def parse_json(text: bytes | str, where: StrPath) -> Any:
    """Any JSON file's contents. Errors name the file."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReadError(f"{where} is not valid JSON: {error}") from error


def read_document(
    path: StrPath, kind: str, build: Callable[[dict[str, Any]], T], newest: int = 1
) -> T:
    """Checks the format and kind, and returns `build(document)`.

    What `build` raises over a missing or ill-typed entry becomes a ValueError that names the file.
    """
    with open(path, "rb") as file:
        document = parse_json(file.read(), path)
    found = document.get("kind") if isinstance(document, dict) else None
    if found != kind:
        other = f" but a {found}" if isinstance(found, str) else ""
        raise ReadError(f"{path} is not a maskgauge {kind}{other}")
    if not isinstance(document.get("format"), (int, float)):
        raise ReadError(f"{path} is a damaged {kind}: its format is not a number")
    if document["format"] not in range(1, newest + 1):
        raise ReadError(
            f"{path} has format {document['format']}, and this release reads up to "
            f"format {newest}; upgrade maskgauge"
        )
    try:
        return build(document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ReadError(f"{path} is a damaged {kind}: {cause}") from error
