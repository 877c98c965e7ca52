"""Output files: checked before the work, and written whole or not at all."""

from __future__ import annotations

import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, Any, BinaryIO, TextIO, TypeAlias

from maskgauge.errors import OptionError

StrPath: TypeAlias = str | os.PathLike[str]


STANDARD_OUTPUT = "-"


def _standard_stream(path: StrPath) -> TextIO | None:
    """This process's own output, under any name, even where a shell has sent it to a file."""
    if os.fspath(path) == STANDARD_OUTPUT:
        return sys.stdout
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            if os.path.samestat(os.stat(path), os.fstat(stream.fileno())):
                return stream
    return None


def _is_stream(path: StrPath) -> bool:
    """A pipe, a device or an open descriptor, which is added to and never replaced."""
    if _standard_stream(path) or re.match(r"/(dev|proc/\w+)/fd/", os.path.abspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _is_input_mask(path: str, inputs: Iterable[str]) -> bool:
    if not os.path.exists(path) or not any(path.startswith(x + os.sep) for x in inputs):
        return False
    if path.lower().endswith(".json"):  # Run lengths, and not an earlier report.
        with open(path, "rb") as file:
            return b'"counts":' in file.read()
    from maskgauge.files.formats.suffixes import MASK_SUFFIXES

    return path.lower().endswith(MASK_SUFFIXES)


def check_outputs(*paths: StrPath | None, inputs: Iterable[StrPath | None] = ()) -> None:
    """Raises OptionError unless each path can be written and is neither an input nor repeated."""
    taken = {os.path.realpath(path): "an input" for path in inputs if path is not None}
    if sum(path == STANDARD_OUTPUT for path in paths) > 1:
        raise OptionError("only one output can be standard output; name a file for the others")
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
        raise OptionError(f"cannot write {path}: {problem}")


@contextmanager
def atomic_write(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Opens a file that takes the place of `path` only if the block ends without an exception.

    "-" is standard output. An OSError, as from a full disk, names the path.
    """
    check_outputs(path)
    try:
        with _opened_stream(path) if _is_stream(path) else _replacement(path) as file:
            if binary:
                yield file
                return
            # File names that are not valid Unicode end up in results.
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
            try:
                yield text
            finally:
                text.detach()
    except OSError as error:
        if error.errno is not None and error.filename is None:
            error.filename = os.fspath(path)
        raise


@contextmanager
def _opened_stream(path: StrPath) -> Iterator[BinaryIO]:
    if (stream := _standard_stream(path)) is None:
        with open(path, "ab") as file:
            yield file
        return
    stream.flush()
    yield stream.buffer
    stream.buffer.flush()


@contextmanager
def _replacement(path: StrPath) -> Iterator[BinaryIO]:
    target = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".maskgauge-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "xb") as file:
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


def write_csv_rows(path: StrPath, headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """As `write_csv`, for rows that come one at a time."""
    import csv

    with atomic_write(path) as file:
        csv.writer(file).writerows(map(_as_text, row) for row in chain([headings], rows))
