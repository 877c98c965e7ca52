"""PNG files, which the core reads a batch at a time, without the GIL and without a dense image."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from maskgauge._core import decode_pngs
from maskgauge.errors import ReadError
from maskgauge.files.formats.limits import MOST_COLOURS, MOST_PICTURE_BYTES
from maskgauge.files.formats.stored import FEW_VALUES, WHITE, Contents, Stored, from_colours


def read_pngs(files: Sequence[str | bytes]) -> Iterator[Stored | ReadError | None]:
    """For each path or file's bytes: its mask, its damage, or None if it needs another reader."""
    done, known, contents = 0, None, None
    while done < len(files):
        results = decode_pngs(tuple(files[done:]), MOST_PICTURE_BYTES)
        done += len(results)
        for result in results:
            if not isinstance(result, tuple):
                yield None if result is None else ReadError(result)
                continue
            mask, facts = result
            if facts is not known:
                known, contents = facts, _contents(*facts)
            if contents is not None and contents.kind == "rgb":
                yield from_colours(mask, contents.has_zero)
            else:
                yield contents and Stored(mask, contents)


def _contents(
    values: tuple[int, ...],
    has_zero: bool,
    is_colour: bool,
    depth: int,
    palette: bytes,
    transparency: bytes,
) -> Contents | None:
    """None where transparency may do more than make the value 0 background."""
    if palette:
        opacities = transparency.rstrip(b"\xff")
        if opacities and (opacities != b"\0" or len(values) > FEW_VALUES):
            return None
        palette = bytes(3) + palette[3:] if opacities else palette
        return Contents("palette", values, has_zero, palette, WHITE)
    if any(transparency) or len(values) > MOST_COLOURS:
        return None
    if is_colour:
        return Contents("rgb", values, has_zero)
    return Contents("grey", values, has_zero, white=0xFFFF if depth == 16 else WHITE)
