"""Zip files, held to the limits on what they expand to."""

from __future__ import annotations

import os
import threading
from typing import IO, TYPE_CHECKING, Any

from maskgauge.errors import ReadError
from maskgauge.files.formats import limits
from maskgauge.files.formats.suffixes import PICTURES

if TYPE_CHECKING:
    from zipfile import ZipFile


def open_zip(file: str | IO[bytes]) -> ZipFile:
    """Refuses an archive that would expand too far. zipfile holds members to their stated sizes."""
    from zipfile import ZipFile

    archive = ZipFile(file)
    for member in archive.infolist():
        name = member.filename.lower()
        limit = limits.MOST_PICTURE_BYTES if name.endswith(PICTURES) else limits.MOST_MEMBER_BYTES
        if member.file_size > limit:
            raise ReadError(
                f"{member.filename} expands to {member.file_size >> 20} MiB, past the limit of "
                f"{limit >> 20} MiB; unpack the archive if you trust it"
            )
    if sum(member.file_size for member in archive.infolist()) > limits.MOST_ARCHIVE_BYTES:
        raise ReadError(f"it expands past the limit of {limits.MOST_ARCHIVE_BYTES >> 30} GiB")
    return archive


class Archive:
    """A zip file that each process opens for itself, since a fork would share its position."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._by_process: dict[int, tuple[threading.Lock, ZipFile]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (self.path,)

    def names(self) -> list[str]:
        return self._opened()[1].namelist()

    def bytes_of(self, name: str) -> bytes:
        lock, archive = self._opened()
        with lock, archive.open(name) as member:
            # With no size, zipfile would inflate all that a lying header hides before it checks.
            return member.read(archive.getinfo(name).file_size + 1)

    def _opened(self) -> tuple[threading.Lock, ZipFile]:
        process = os.getpid()
        return self._by_process.get(process) or self._by_process.setdefault(
            process, (threading.Lock(), open_zip(self.path))
        )
