"""What the pixels of a frame say against taking its values as labels.

This evidence can make a run refuse. It never picks a meaning.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from maskgauge import _core
from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.census import numbers_of
from maskgauge.files.encoding.encoding import Encoding
from maskgauge.files.encoding.levels import cut_remedy
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.formats.stored import WHITE, Stored

_Counts: TypeAlias = NDArray[np.int64]
_MANY_VALUES = 16
_LINES = 96
_VISIBLE = 64  # A mask that is drawn to be seen is at least this light.


class _Survey(NamedTuple):
    """The fields of ValueSurvey in survey.hpp, for each non-zero number of a file."""

    number: _Counts
    area: _Counts
    on_border: _Counts
    sampled: _Counts
    inside: _Counts
    beside_zero: _Counts
    beside_other: _Counts


def _survey(frame: Stored, encoding: Encoding, lines: int) -> tuple[_Survey, int]:
    """Leaves out the numbers that are background or void. Also gives the border's length."""
    columns, border = _core.survey(frame.mask, lines)
    if (renaming := encoding.renaming(frame.contents)) is not None:
        objects = [number for number, label in renaming if label != VOID]
        columns = columns[:, np.isin(columns[0], objects)]
    return _Survey(*columns), border


def check_blending(frame: Stored, encoding: Encoding, side: int) -> None:
    """Refuses a mask whose edges were resized, smoothed or compressed into further values."""
    numbers, form = frame.contents.values, encoding.form
    if len(numbers) < 2 or form.name == "ids" or form.has_indices or frame.contents.names:
        return
    many, plain = len(numbers) > _MANY_VALUES, form.keeps(frame.contents.kind)
    shades = len(numbers) > 3 and numbers[-1] >= _VISIBLE
    if not (many or shades) and plain and form.name == "grey" and not is_bright(numbers[-1]):
        return
    found, _ = _survey(frame, encoding, _LINES)
    seen = found.sampled > 0
    if seen.sum() < 2:
        return
    number, area, _, sampled, inside, _, beside_other = (column[seen] for column in found)
    ramps = many and np.mean(beside_other > 0.9 * sampled) > 0.5
    # One value has an inside, and the others are a fringe around it.
    fringe = np.arange(len(area)) != (main := area.argmax())
    hollow = inside < 0.1 * sampled
    is_peak = shades and plain and main == len(area) - 1 and hollow[fringe].all()
    fringed = (
        (not plain or form.name != "grey" or is_bright(number[main]) or is_peak)
        and inside[main] > 0.25 * sampled[main]
        and np.mean(hollow[fringe]) > 0.5
        and beside_other[fringe].sum() > 0.5 * sampled[fringe].sum()
    )
    # Thin lines are all fringe. Unlike noise, they leave most of the frame empty.
    streaked = (
        shades
        and hollow.all()
        and beside_other.sum() > 0.75 * sampled.sum()
        and 2 * area.sum() < math.prod(frame.mask.shape)
    )
    if ramps or fringed or streaked:
        cut = Remedy("say where to cut, as in {}", threshold=0.5)
        if is_peak and not is_bright(peak := int(number[main])):
            cut = cut_remedy(side, "say where to cut, as in {}", peak / 2)
        raise EncodingError(
            f"it has {len(numbers)} values that blend into each other, like a soft mask",
            cut if form.name == "grey" else Remedy("save it without smoothing or loss"),
            Remedy("use {} if they are labels", labels="all"),
        )


def is_bright(level: int) -> bool:
    return any(0.9 * white <= level <= white for white in (WHITE, 0xFFFF))


def surrounding_value(frames: Sequence[Stored], encoding: Encoding) -> tuple[int | None, bool]:
    """The object that has most of the border in all frames, and whether it has nearly all of it."""
    found, encloses = set(), True
    for frame in frames:
        if len(numbers_of(frame.contents)) < 2 or frame.contents.kind in ("ids", "cut"):
            continue
        counts, border = _survey(frame, encoding, 0)
        if counts.on_border.max(initial=0) <= 0.75 * border:
            return None, False
        encloses = encloses and counts.on_border.max() > 0.98 * border
        counts, _ = _survey(frame, encoding, _LINES)
        main = counts.on_border.argmax()
        if counts.inside[main] < 0.5 * counts.sampled[main]:  # Speckle.
            return None, False
        found.add(encoding.form.file_values(frame.contents)[int(counts.number[main])])
    return (found.pop(), encloses) if len(found) == 1 else (None, False)


def is_layered(frames: Sequence[tuple[Stored, Stored]], label: int, encoding: Encoding) -> bool:
    """Whether a side's values divide what the other side has as its one object, `label`.

    Counts of votes do, and so do the numbers of instances. Each pair has the other side first.
    """
    pairs = [(other, own) for other, own in frames if len(own.contents.values) > 1]
    if not pairs or not encoding.form.keeps(pairs[0][1].contents.kind):
        return False
    other, own = max(pairs, key=lambda pair: len(pair[1].contents.values))
    found, _ = _survey(own, encoding, _LINES)
    whole, part = _core.survey(other.mask, 0)[0][1].sum(), found.area[found.number == label].sum()
    if len(found.area) < 2 or not 0 < 2 * part < whole < 2 * found.area.sum():
        return False
    return len(found.area) > 2 or bool(found.beside_zero[-1] < 0.5 * found.beside_other[-1])
