"""The signed difference of two soft masks, in the colours of missed and added pixels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge import _core
from maskgauge.files.formats.stored import WHITE, white_of_type

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge.files.reader import FramePair

LEAST_SHOWN = 0.02  # Networks and codecs leave a level or two of noise everywhere.


def shares_of(levels: Any, white: float | None, name: str) -> NDArray[np.float32]:
    array = _core.as_array(levels, name)
    default = 1 if array.dtype == bool else white_of_type(array) or 1
    return array.astype(np.float32) / np.float32(white or default)


def shares_of_pair(pair: FramePair) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    assert pair.levels is not None
    truth, claim = (shares_of(each.levels, each.white, "mask") for each in pair.levels)
    return truth, claim


def difference_levels(pair: FramePair) -> NDArray[np.uint8]:
    """Mid-grey where the prediction is right, darker where it is too faint, and else lighter."""
    assert pair.levels is not None
    truth, claim = (
        each.levels >> 1
        if each.levels.dtype == np.uint8 and each.white == WHITE
        else (each.levels * np.float32(127.5 / each.white)).astype(np.uint8)
        for each in pair.levels
    )
    shifted: NDArray[np.uint8] = claim + np.uint8(128) - truth
    return shifted


def as_errors(
    truth: NDArray[np.float32], claim: NDArray[np.float32]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.float32]]:
    """Two binary masks and the shades, from 0 to 1, that draw the difference.

    A pixel is missed where the prediction is too faint, added where it is too opaque, and found
    where it is right and more than half opaque.
    """
    difference = claim - truth
    shades = np.abs(difference)
    is_right = shades < LEAST_SHOWN
    found = is_right & (truth > 0.5)
    shades[is_right] = 0
    return found | (difference <= -LEAST_SHOWN), found | (difference >= LEAST_SHOWN), shades
