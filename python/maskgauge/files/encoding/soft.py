"""Telling soft values from labels, and cutting those that no label image can hold."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from maskgauge.files.encoding.colours import grey_level, values_of
from maskgauge.files.encoding.values import Rules, level_of, white_of
from maskgauge.files.formats.stored import WHITE, Contents, Soft, Stored, packed

if TYPE_CHECKING:
    from numpy.typing import NDArray

FEW_VALUES = 16
FEW_PIXELS = 64  # One block of a JPEG, in which a speck may fade.
_REMEDY = "say where to cut, as in --threshold 0.5"


def hardened(read: Stored | Soft, rules: Rules, *, is_reference: bool) -> Stored:
    """A mask of whole numbers. Raises ValueError for soft values, unless there is a threshold."""
    if isinstance(read, Stored):
        if rules.threshold is not None and not is_reference:
            return _fewer_levels(read, rules.threshold)
        unsaid = rules.threshold is None and rules.labels is None and not rules.binary
        if len(read.contents.values) > FEW_VALUES and unsaid and _blends(read):
            remedy = "use --binary" if read.contents.kind == "rgb" else _REMEDY
            raise ValueError(
                f"it has {len(read.contents.values)} values that blend into each other, like a "
                f"soft mask; {remedy}, or use --labels all if they are labels"
            )
        return read
    if read.levels.dtype.kind != "f":
        return _cut_jpeg(read, rules.threshold, is_reference)
    top = float(read.levels.max(initial=0))
    if top != top:
        raise ValueError("it holds NaN; replace that with 0, or with a value to --ignore")
    if rules.threshold is not None and not is_reference:
        if top <= 1 < rules.threshold:
            # Only the other frames can tell shares of white from the levels of a faint frame.
            contents = Contents("shares" if top > 0 else "grey", ())
            return _cut(read, rules.threshold)._replace(contents=contents)
        check_scale(read.levels, top, [rules.threshold])
        return _cut(read, rules.threshold)
    try:
        return packed(read.levels, geometry=read.geometry)
    except ValueError:
        if rules.threshold is None:
            raise ValueError(f"it holds fractions, like probabilities; {_REMEDY}") from None
    white = 1 if top <= 1 else WHITE
    mask = _cut(read, white / 2).mask.relabeled({1: white})
    return Stored(mask, Contents("grey", mask.values), read.geometry)


def check_scale(levels: NDArray[Any], top: float, thresholds: Iterable[float]) -> None:
    """Refuses a share of white for grey levels in a type that has no white. `top` is their most."""
    # Resizing overshoots a little, whereas logits reach far below 0.
    if not WHITE / 2 <= top < math.inf or levels.min() < -top / 4:
        return
    white = WHITE if top < 1.5 * WHITE else 0xFFFF
    for share in thresholds:
        if 0 < share < 1 and ((levels >= share) & (levels < min(share * white, top))).any():
            raise ValueError(
                f"its {levels.dtype.name} values reach {top:g}, like grey levels, so the threshold "
                f"{share:g} is ambiguous; give it on their scale, or divide them by their white"
            )


def _fewer_levels(stored: Stored, threshold: float) -> Stored:
    """Merges a soft file's many levels into its highest and zero, which the sequence then cuts."""
    kind, levels, *_ = stored.contents
    # In 16 bits, a faint frame's levels may all be under 256; the threshold must be above them.
    if kind != "grey" or len(levels) <= FEW_VALUES or threshold <= WHITE / 0xFFFF:
        return stored
    top = levels[-1]
    least = min(top, level_of(threshold, white_of(top)))
    mask = stored.mask.relabeled(dict.fromkeys(levels[bisect_left(levels, least) :], top))
    return Stored(mask, Contents("grey", mask.values), stored.geometry)


def _cut(soft: Soft, least: float) -> Stored:
    return packed((soft.levels >= least).view("uint8"), "ids", geometry=soft.geometry)


def _cut_jpeg(soft: Soft, threshold: float | None, is_reference: bool) -> Stored:
    if threshold is not None and not is_reference:
        return _cut(soft, level_of(threshold, WHITE))
    levels = soft.levels
    # Compression leaves a binary mask's levels near black and white.
    if threshold is None and ((levels - 96) < 64).sum() > 16 + (levels >= 96).sum() / 10:
        raise ValueError(f"it is a JPEG with much mid-grey, like a soft mask; {_REMEDY}")
    mask = packed(levels >= 128)
    if threshold is None and not mask.contents.values:
        top = int(levels.max())
        if FEW_PIXELS < (levels > top / 2).sum() < levels.size:
            raise ValueError(
                f"it is a JPEG whose levels reach only {top}, so a cut at mid-grey would leave "
                "nothing; save masks as PNG, or give a --threshold for a prediction"
            )
    return mask


def _blends(stored: Stored) -> bool:
    """Whether most values occur only at the edge of another: labels have insides, levels don't."""
    import numpy as np

    kind, values, *_ = stored.contents
    if kind == "ids" or len(stored.mask.shape) != 2:
        return False
    if kind == "palette" and any(grey_level(x.colour) is None for x in values_of(stored.contents)):
        return False
    image = stored.mask.unpack()
    rows = np.arange(1, len(image) - 1, 1 + len(image) // 128)
    middle = image[rows, 1:-1]
    around: list[NDArray[Any]] = [image[rows - 1, 1:-1], image[rows + 1, 1:-1]]
    around += [image[rows, :-2], image[rows, 2:]]
    edge = np.logical_or.reduce([(each != middle) & (each != 0) for each in around])
    which = np.searchsorted(values, middle[middle != 0])
    pixels, on_edge = np.bincount(which), np.bincount(which, edge[middle != 0])
    return bool(np.count_nonzero(on_edge > 0.9 * pixels) > np.count_nonzero(pixels) / 2)
