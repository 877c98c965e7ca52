"""The folders below a path, on disk or in an archive, with the names of their files."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import NamedTuple

from maskgauge.files.archives import Archive
from maskgauge.files.formats.stored import Stack
from maskgauge.files.sources import Files, Members, named

_NOT_FRAMES = (".", "__MACOSX", "@eaDir", "ROI.bmp", "ROI.jpg")


class Folder(NamedTuple):
    parts: tuple[str, ...]  # below the listed path
    files: Files
    names: list[str]


def walk(path: str, stack: Stack) -> list[Folder]:
    """Every folder of a tree or an archive, without hidden files. The top one comes first."""
    return list(_walk(path, (), stack, set())) if os.path.isdir(path) else _walk_zip(path, stack)


def _walk(path: str, parts: tuple[str, ...], stack: Stack, above: set[str]) -> Iterator[Folder]:
    real = os.path.realpath(path)
    if real in above:  # A link back to a parent.
        return
    names: list[str] = []
    folders: list[str] = []
    with os.scandir(path) as entries:
        for entry in entries:
            if not entry.name.startswith(_NOT_FRAMES):
                # Both sides mostly have the same names, which then take memory once.
                (folders if entry.is_dir() else names).append(sys.intern(entry.name))
    yield Folder(parts, Files(path, stack), names)
    for name in folders:
        yield from _walk(os.path.join(path, name), (*parts, name), stack, above | {real})


def _walk_zip(path: str, stack: Stack) -> list[Folder]:
    archive = Archive(path)
    try:
        members = archive.names()
    except Exception as error:
        raise named(error, path) from error
    by_folder: dict[str, list[str]] = defaultdict(list, {"": []})
    for member in members:
        name = member.replace("\\", "/").rpartition("/")[2]  # Old Windows tools write backslashes.
        if name and not name.startswith(_NOT_FRAMES):
            by_folder[member[: -len(name)]].append(name)
    folders = []
    for folder, names in by_folder.items():
        parts = tuple(x for x in folder.replace("\\", "/").split("/") if x not in ("", "."))
        if not any(part.startswith(_NOT_FRAMES) for part in parts):
            folders.append(Folder(parts, Members(archive, folder, stack), names))
    return folders


def split_pattern(path: str) -> tuple[str, str]:
    """The folder or archive before the first `*`, and the rest. A path that exists has no rest."""
    if "*" not in path or os.path.exists(path):
        return path, ""
    top = os.path.dirname(path.partition("*")[0])
    return top, os.path.relpath(path, top).replace(os.sep, "/")


def matching(folders: list[Folder], pattern: str) -> list[Folder]:
    """Keeps the files whose path fits a pattern, in which `*` also spans folders."""
    return [
        each._replace(
            names=[x for x in each.names if fnmatchcase("/".join((*each.parts, x)), pattern)]
        )
        for each in folders
    ]


def with_suffix(folders: list[Folder], suffixes: tuple[str, ...]) -> list[Folder]:
    """Keeps the files of some types, and the folders that have any."""
    kept = (
        each._replace(names=[name for name in each.names if name.lower().endswith(suffixes)])
        for each in folders
    )
    return [each for each in kept if each.names]


def common_parts(folders: list[Folder]) -> tuple[str, ...]:
    levels = zip(*(each.parts for each in folders), strict=False)
    return tuple(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
