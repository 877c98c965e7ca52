"""Output files: checked before the work, and written whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]


def _is_stream(path: StrPath) -> bool:
    """A pipe or a device, such as /dev/stdout, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _is_input_mask(path: str, inputs: Iterable[str]) -> bool:
    if not os.path.exists(path) or not any(path.startswith(x + os.sep) for x in inputs):
        return False
    if path.lower().endswith(".json"):  # Run lengths, and not an earlier report.
        with open(path, "rb") as file:
            return b'"counts":' in file.read()
    from maskgauge.files.sources import MASK_SUFFIXES

    return path.lower().endswith(MASK_SUFFIXES)


def check_outputs(*paths: StrPath | None, inputs: Iterable[StrPath | None] = ()) -> None:
    """Raises ValueError unless each path can be written and is neither an input nor repeated."""
    taken = {os.path.realpath(path): "an input" for path in inputs if path is not None}
    for path in paths:
        if path is None or _is_stream(path):
            continue
        real = os.path.realpath(path)
        folder = os.path.dirname(real)
        if os.path.isdir(real) or os.fspath(path).endswith(os.sep):
            problem = "it is a folder; name a file"
        elif real in taken:
            problem = f"it is also {taken[real]}; choose another name"
        elif _is_input_mask(real, taken):
            problem = "it would replace a mask of the input; choose another name"
        elif not os.path.isdir(folder):
            problem = f"there is no folder {folder}; make it first"
        elif not all(os.access(each, os.W_OK) for each in (folder, real) if os.path.exists(each)):
            problem = "permission denied; choose another place"
        else:
            taken[real] = "another output"
            continue
        raise ValueError(f"cannot write {path}: {problem}")


@contextmanager
def atomic_write(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Opens a file that takes the place of `path` only if the block ends without an exception."""
    check_outputs(path)
    mode = "b" if binary else ""
    # File names that are not valid Unicode end up in results.
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    options = {} if binary else text
    if _is_stream(path):
        with open(path, "w" + mode, **options) as file:
            yield file
        return
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".maskgauge-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "x" + mode, **options) as file:
            yield file
        with suppress(FileNotFoundError):
            os.chmod(partial, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(partial, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _as_text(value: Any) -> Any:
    """Keeps a spreadsheet from running a name as a formula."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
    return "'" + value if risky else value


def write_csv(path: StrPath, columns: Mapping[str, Any]) -> None:
    """Writes columns (lists or arrays) of equal length. Floats keep all their digits."""
    import csv

    block = 4096
    with atomic_write(path) as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, columns))
        for start in range(0, max(map(len, columns.values()), default=0), block):
            parts = [column[start : start + block] for column in columns.values()]
            cells = [part.tolist() if hasattr(part, "tolist") else part for part in parts]
            cells = [map(_as_text, part) if isinstance(part[0], str) else part for part in cells]
            writer.writerows(zip(*cells, strict=True))
