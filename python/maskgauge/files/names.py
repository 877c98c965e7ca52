"""The names of labels, from the files in which data sets and tools keep them."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from maskgauge.errors import ReadError
from maskgauge.files.documents import parse_json
from maskgauge.files.output import StrPath
from maskgauge.files.text import read_text

# A region is named by all of its values, and a label by its one.
Names: TypeAlias = dict[frozenset[int], str]

_VALUES = re.compile(r"-?[0-9]+(?:\.0*)?(?:\s*\+\s*[0-9]+)*")
_NUMBERED = re.compile(rf"({_VALUES.pattern})(?:\s*[:=]\s*|\s+)(.+)")
_COLOUR = re.compile(r"^(?:[0-9.]+\s+){3,}|(?:\s+[0-9.]+){3,}$")
_BACKGROUND = re.compile(r"[\W_]*(background|bg|unlabell?ed|void)[\W_]*", re.IGNORECASE)
_LABEL_HEADINGS = ("label", "value", "id", "index", "idx", "class_id", "label_id", "number")


def _values(given: Any) -> frozenset[int] | None:
    each = given if isinstance(given, (list, tuple, frozenset)) else [given]
    text = "+".join(map(str, each)).strip()
    if not _VALUES.fullmatch(text):
        return None
    return frozenset(int(x.partition(".")[0]) for x in text.split("+"))


def names_of(pairs: Collection[tuple[Any, Any]]) -> Names:
    """From pairs of values and a name, which may all be the other way round."""
    if not all(_values(key) for key, _ in pairs):
        pairs = [(name, key) for key, name in pairs]
    names: Names = {}
    for key, name in pairs:
        if (values := _values(key)) is None or not isinstance(name, (str, int)):
            raise ReadError(f"{name!r} and {key!r} are not a label and its name")
        if names.setdefault(values, str(name)) != str(name):
            raise ReadError(f"label {key} is named both {names[values]!r} and {name!r}")
    return names


def _counted_from_zero(names: list[str], has_class_zero: bool) -> Names:
    first = -1 if names[0] == "__ignore__" else 0  # As labelme writes it.
    if not has_class_zero and not any(map(_BACKGROUND.fullmatch, names[-first:][:1])):
        raise ReadError(
            f"it does not say whether {names[0]!r} is label 0 or 1; begin the list with "
            "'background', or put each label's number before its name"
        )
    return names_of(list(enumerate(names, first)))


def _from_json(document: Any, has_class_zero: bool) -> Names:
    if isinstance(document, Mapping):
        inner = (document.get(key) for key in ("labels", "id2label", "categories"))
        document = next((x for x in inner if isinstance(x, (dict, list))), document)
    if isinstance(document, Mapping):
        return names_of(document.items())
    if isinstance(document, list) and document and all(isinstance(x, str) for x in document):
        return _counted_from_zero(document, has_class_zero)
    if isinstance(document, list) and all(isinstance(x, dict) for x in document):
        return names_of([(x.get("id"), x.get("name")) for x in document])
    raise ReadError("it does not map labels to names")


def _pair(cells: list[str], column: int | None) -> tuple[str, str] | None:
    """A row's label and name. `column` is the label's, if a heading tells."""
    numbers = [x for x in (cells if column is None else cells[column:][:1]) if _values(x)]
    words = [x for x in cells if x and not _values(x)]
    return (numbers[0], words[0]) if numbers and words else None


def _from_table(lines: list[str], delimiter: str) -> Names | None:
    """None unless a row holds a label and a name between such delimiters."""
    rows = [[x.strip() for x in row] for row in csv.reader(lines, delimiter=delimiter)]
    rows = [row for row in rows if any(row)]
    first = next((at for at, row in enumerate(rows) if _pair(row, None)), None)
    if first is None:
        return None
    column = None
    for at, row in enumerate(rows[:first]):
        headings = [x.lower() for x in row]
        if found := [headings.index(x) for x in _LABEL_HEADINGS if x in headings]:
            # A column that is headed "label" may as well hold the names.
            column = next((x for x in found if _pair(rows[-1], x)), None)
            first = at + 1
    pairs = [_pair(row, column) for row in rows[first:]]
    if None in pairs:
        raise _odd_line(delimiter.join(rows[first + pairs.index(None)]))
    return names_of(list(filter(None, pairs)))


def _odd_line(line: str) -> ReadError:
    return ReadError(f"the line {line!r} is not a label and its name, as '1,liver' is")


def _from_lines(lines: list[str], has_class_zero: bool) -> Names:
    numbered = [_NUMBERED.fullmatch(line.strip()) for line in lines]
    if all(x and x[2][0] not in ",;" and "\t" not in x[2] for x in numbered):
        # The files of ITK-SNAP, 3D Slicer and FreeSurfer hold colours too.
        return names_of([(x[1], _COLOUR.sub("", x[2]).strip('"')) for x in numbered if x])
    for delimiter in "\t;,":
        if (names := _from_table(lines, delimiter)) is not None:
            return names
    if any(numbered):
        raise _odd_line(lines[numbered.index(None)])
    return _counted_from_zero([line.strip() for line in lines], has_class_zero)


def read_label_names(path: StrPath, has_class_zero: bool) -> Names:
    """Reads JSON, a table, or a name on each line.

    Names without numbers count from 0, which is known if 0 is a class or the first is background.
    """
    text = read_text(path)
    lines = [x for x in text.splitlines() if x.strip() and not x.lstrip().startswith("#")]
    document = parse_json(text, path) if text.lstrip().startswith(("{", "[")) else None
    try:
        if document is not None:
            names = _from_json(document, has_class_zero)
        else:
            names = _from_lines(lines, has_class_zero) if lines else {}
        if not names:
            raise ReadError("it names no label")
    except (ReadError, csv.Error) as error:
        raise ReadError(f"cannot take the names of labels from {path}: {error}") from None
    return names
