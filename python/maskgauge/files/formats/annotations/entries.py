"""What the layouts share: their ids must agree, and their entries become the core's tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import repeat
from operator import attrgetter, is_not
from typing import Any, NamedTuple

from maskgauge import _core
from maskgauge.errors import ReadError
from maskgauge.files.formats.annotations.schema import Category, Entry, Text
from maskgauge.files.formats.annotations.source import Origin
from maskgauge.files.sources import stem_of


class File(NamedTuple):
    origin: Origin
    text: Text

    @property
    def stem(self) -> str:
        return stem_of(self.origin.name)

    def table(self, masks: Iterable[Any], **columns: Any) -> _core.Annotations:
        return _core.Annotations(self.origin.path, self.text, masks, **columns)


def column(entries: Iterable[Any], name: str) -> Iterable[Any]:
    return map(attrgetter(name), entries)


def distinct(ids: Iterable[Any], what: str) -> list[Any]:
    ids = list(ids)
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise ReadError(f"it lists {what} {twice!r} more than once")
    return ids


def in_id_order(ids: Iterable[Any]) -> list[Any]:
    ids = list(ids)
    return sorted(ids, key=None if len(set(map(type, ids))) < 2 else str)


def id_numbers(ids: Sequence[Any]) -> Sequence[int]:
    """Numbers in the order of ascending ids, which break ties. If they can, they are the ids."""
    whole = set(map(type, ids)) == {int} and ids[0] > -(1 << 53) and ids[-1] < 1 << 53
    return ids if whole else range(len(ids))


def check_listed(entries: Sequence[Any], key: str, listed: Container[Any], noun: str) -> None:
    """Raises for the first entry that lacks this id, or has one that is not listed."""
    if all(value is not None and value in listed for value in set(column(entries, key))):
        return
    for number, value in enumerate(column(entries, key), 1):
        if value is None:
            raise ReadError(f"{noun} {number} has no {key!r}")
        if value not in listed:
            what = key.removesuffix("_id")
            alike = str(value) in listed or (str(value).isdecimal() and int(value) in listed)
            advice = "write both ids as numbers, or both as text" if alike else "list it"
            raise ReadError(
                f"{noun} {number} has the {key} {value!r}, but it lists no such {what}; {advice}"
            )


def ids_in(entries: Sequence[Entry], key: str) -> list[Any]:
    """The distinct ids that results name, ascending."""
    found = set(column(entries, key))
    if None in found:
        check_listed(entries, key, found, "entry")
    return in_id_order(found)


def category_names(listed: Sequence[Category] | None) -> dict[int, str]:
    distinct(column(listed or (), "id"), "the category id")
    return {each.id: "" if each.name is None else str(each.name) for each in listed or ()}


def has_confidences(entries: Sequence[Any]) -> bool:
    """Whether any entry has one. Where only some results have, the core names one without."""
    absent = type(entries[0])().score if entries else None
    return any(map(is_not, column(entries, "score"), repeat(absent)))


def frame_names(paths: Sequence[str]) -> list[str]:
    """The files' stems, and their folders too where the stems alone are not distinct."""
    paths = [path.replace("\\", "/") for path in paths]
    stems = [stem_of(path[path.rfind("/") + 1 :]) for path in paths]
    if len(set(stems)) == len(stems):
        return stems
    names = [x[: x.rfind("/") + 1] + stem for x, stem in zip(paths, stems, strict=True)]
    return names if len(set(names)) == len(names) else distinct(paths, "the file name")
