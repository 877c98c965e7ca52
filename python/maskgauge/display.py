"""Results as tables in a terminal and in a notebook."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

MOST_ROWS = 60


def printable(text: str) -> str:
    """Spells out control characters, so that a name from a file cannot steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def cell(value: object) -> str:
    """A value as a table shows it."""
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) < 1000 else f"{value:.1f}"
    return printable(str(value))


def _holds_names(values: Sequence[Any] | NDArray[Any]) -> bool:
    """A column of numbers may begin with empty cells."""
    return isinstance(next((each for each in values if each != ""), ""), str)


class Tabular(NamedTuple):
    """Columns of equal length, and a caption and more lines to print under them."""

    columns: Mapping[str, Sequence[Any] | NDArray[Any]]
    caption: str = ""
    lines: Sequence[str] = ()

    def _under(self) -> list[str]:
        return [printable(line) for line in (self.caption, *self.lines) if line]

    def _cells(self, most_rows: int | None) -> list[list[str]]:
        """Each column's heading and cells, without the middle of a long table."""
        cells = []
        for name, values in self.columns.items():
            shown = values
            if most_rows is not None and len(values) > most_rows:
                shown = [*values[: most_rows // 2], "...", *values[-(most_rows // 2) :]]
            cells.append([printable(name), *map(cell, shown)])
        return cells

    def text(self, most_rows: int | None = None) -> str:
        """Plain text: names to the left, numbers to the right."""
        padded = []
        for cells, values in zip(self._cells(most_rows), self.columns.values(), strict=True):
            pad = str.ljust if len(values) and _holds_names(values) else str.rjust
            width = max(map(len, cells))
            padded.append([pad(each, width) for each in cells])
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        return "\n".join(lines + self._under())

    def html(self, most_rows: int | None = None) -> str:
        from html import escape

        rows = []
        for index, row in enumerate(zip(*self._cells(most_rows), strict=True)):
            tag = "td" if index else "th"
            rows.append("<tr>" + "".join(f"<{tag}>{escape(x)}</{tag}>" for x in row) + "</tr>")
        caption = "<br>".join(map(escape, self._under()))
        return f"<table><caption>{caption}</caption>{''.join(rows)}</table>"


class Printable:
    """A result that prints as its `tabular()`."""

    def tabular(self) -> Tabular:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.tabular().text(MOST_ROWS)

    def _repr_html_(self) -> str:
        return self.tabular().html(MOST_ROWS)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))  # IPython would else print a dict subclass as a dict.
