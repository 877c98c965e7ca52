"""The tags of sequences, from a table as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from maskgauge.errors import PairingError, ReadError
from maskgauge.files.output import StrPath
from maskgauge.files.text import read_text

# For each name, the sequences that it stands for.
Find: TypeAlias = Callable[[Iterable[str]], Mapping[str, Sequence[str]]]

_YES = {"1", "1.0", "x", "y", "yes", "true", "✓", "✔", "wahr", "vrai", "verdadero", "ja", "oui"}
_NO = {"", "0", "0.0", "-", "n", "no", "false", "falsch", "faux", "falso", "nein", "non"}
_LIST_HEADING = re.compile(r"(tags?|attributes?)?[\s_]*[0-9]*", re.IGNORECASE)
_NAME_HEADING = re.compile(
    r"(sequence|video|clip|case|image|file)s?[\s_]*(name|id)?|name|id", re.IGNORECASE
)
_TOTALS = ("total", "totals", "sum", "grand total")
# A comma between two digits is part of a number.
_SEPARATOR = re.compile(r"[;|\n]|,(?![0-9])|(?<![0-9]),")


def _tables(path: StrPath) -> Iterator[list[list[str]]]:
    """The rows that are not empty, as each delimiter cuts them."""
    text = re.sub(r"\Asep=.\n", "", read_text(path))  # Excel's hint at the delimiter.
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            yield [cells for row in rows if any(cells := [x.strip() for x in row])]
        except csv.Error as error:
            raise ReadError(f"{path} is not a table: {error}") from None


def _column(rows: Sequence[Sequence[str]], place: int) -> list[str]:
    return [row[place] if place < len(row) else "" for row in rows]


def _split_headings(
    rows: list[list[str]], key: int, found: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    """The headings, if there are any, and the rows under them. A title has a single cell."""
    names = _column(rows, key)
    scored = next(at for at, name in enumerate(names) if found[name])
    above = [at for at in range(scored) if any(rows[at][1:])]
    if headed := [at for at in above if _NAME_HEADING.fullmatch(names[at])]:
        return rows[headed[0]], rows[headed[0] + 1 :]
    first = min(above, default=scored)
    top, rest = rows[first], rows[first + 1 :]
    # A row for a sequence that was not scored is told from headings by its values coming again.
    repeated = any(x and x in _column(rest, at) for at, x in enumerate(top) if at != key)
    return ([], rows[first:]) if first == scored or repeated else (top, rest)


def _tags(heading: str, cells: Sequence[str]) -> list[list[str]]:
    """The tags that each cell of a column gives."""
    heading, *cells = (unicodedata.normalize("NFKC", x) for x in (heading, *cells))
    is_list = _LIST_HEADING.fullmatch(heading)
    if not is_list and {x.lower() for x in cells} <= _YES | _NO:
        return [[heading] if x.lower() in _YES else [] for x in cells]
    prefix = "" if is_list else heading + "="
    return [[prefix + x.strip() for x in _SEPARATOR.split(cell) if x.strip()] for cell in cells]


def read_attributes(path: StrPath, find: Find) -> dict[str, list[str]]:
    """The tags of each sequence that has a row. Rows for other sequences are passed over.

    The delimiter and the column of names are those by which most sequences are named.
    """
    best: tuple[int, list[list[str]], int, Mapping[str, Sequence[str]]] = (0, [], 0, {})
    for rows in _tables(path):
        for key in range(max(map(len, rows), default=0)):
            found = find(_column(rows, key))
            if (count := sum(map(bool, found.values()))) > best[0] and max(map(len, rows)) > 1:
                best = count, rows, key, found
    count, rows, key, found = best
    if not count:
        raise PairingError(
            f"no row of {path} names a sequence that was scored, and tags it; begin each row with "
            "a sequence's name, and put its tags in the cells that follow"
        )
    headings, rows = _split_headings(rows, key, found)
    tags: dict[str, list[str]] = {}
    rows = [
        row
        for row, x in zip(rows, _column(rows, key), strict=True)
        if found[x] or x.lower() not in _TOTALS
    ]
    names = _column(rows, key)
    spellings: dict[str, str] = {}  # "Rain" and "rain" are one tag.
    for place in range(max(map(len, [headings, *rows]))):
        (heading,) = _column([headings], place)
        numbers_the_rows = headings and not heading and place < key
        if place == key or numbers_the_rows:
            continue
        for name, own in zip(names, _tags(heading, _column(rows, place)), strict=True):
            spelled = [spellings.setdefault(x.casefold(), x) for x in own]
            for sequence in found[name]:
                tags.setdefault(sequence, []).extend(spelled)
    return tags
