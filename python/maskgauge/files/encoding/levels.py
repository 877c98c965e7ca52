"""Soft values: the scale that a threshold is on, and the cut that makes a mask of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskgauge._core import PackedMask, cut_at, to_full_range
from maskgauge.errors import EncodingError, Remedy
from maskgauge.files.encoding.census import Census
from maskgauge.files.encoding.rules import PREDICTION, REFERENCE, SIDE_NAMES, Rules
from maskgauge.files.formats.stored import WHITE, Contents, Soft, Stored, packed

FLOATS = 1.0  # The white of floats, and of whole types that have none.
_USUAL_WHITES = (100, 255, 1023, 4095, 16383, 65535)
_BLACK_AND_WHITE = Contents("grey", (WHITE,), white=WHITE)
_FEW_LEVELS = 16
_FEW_PIXELS = 64  # One block of a JPEG, in which a speck may fade.


def level_of(threshold: float, white: float) -> float:
    """A threshold of at most 1 is a share of white."""
    return threshold * white if threshold <= 1 else threshold


def levels_of(thresholds: Iterable[float], white: float, dtype: np.dtype[Any]) -> list[float]:
    """NumPy compares halves with a threshold that is rounded to a half, and so does this."""
    levels = [level_of(each, white) for each in thresholds]
    return [float(np.float16(each)) for each in levels] if dtype == np.float16 else levels


def cut_remedy(side: int, advice: str, threshold: float = 0.5) -> Remedy:
    return Remedy(advice, **{("reference_threshold", "threshold")[side]: threshold})


def _likely_white(top: float, overshoot: float) -> int:
    usual = (white for white in _USUAL_WHITES if top <= overshoot * white)
    return math.ceil(top) if top <= _FEW_LEVELS else next(usual, math.ceil(top))


def _white_in_doubt(what: str, top: float, side: int, *more: Remedy) -> EncodingError:
    white = _likely_white(top, overshoot=1.1)  # Resizing overshoots a little.
    cause = f"{what} reach {top:g}, so a threshold of at most 1 is a share of an unknown white"
    if side == REFERENCE:
        return EncodingError(cause, cut_remedy(side, "give a level, as in {}", (white + 1) / 2))
    return EncodingError(cause, Remedy("give their white, as in {}", white=white), *more)


def check_float_scale(
    levels: NDArray[Any], top: float, thresholds: Iterable[float], side: int = PREDICTION
) -> None:
    """Refuses a share of white for floats that look like grey levels. `top` is their most."""
    # Logits reach far below 0, and resized levels only a little.
    if not 2 < top < math.inf or levels.min() < (-top / 4 if top >= WHITE / 2 else 0):
        return
    for share in thresholds:
        if 0 < share < 1 and ((levels >= share) & (levels < share * top)).any():
            what = f"like grey levels, the {levels.dtype.name} values"
            as_they_are = Remedy("{} to compare them as they are", white=1)
            raise _white_in_doubt(what, top, side, as_they_are)


def tops_in_doubt(tops: Mapping[float, float], threshold: float) -> list[tuple[float, float]]:
    """Each white, with its top, whose levels may be on another scale than the threshold.

    `tops` is that of a Census.
    """

    def is_in_doubt(white: float, top: float) -> bool:
        if white == 0:
            return 0 < top <= 1 < threshold
        return threshold <= 1 and (top > white or 0 < top < white / 2)

    return [each for each in tops.items() if is_in_doubt(*each)]


def check_tops(tops: Mapping[float, float], threshold: float, side: int = PREDICTION) -> None:
    what = f"the {SIDE_NAMES[side]}'s values"
    if tops and min(tops) > 1 and threshold > (most := max(tops)):
        remedy = cut_remedy(side, "give a lower one, as in {}")
        raise EncodingError(f"{what} cannot pass {most:g}, so none reaches the threshold", remedy)
    for white, top in tops_in_doubt(tops, threshold):
        if white == 0:
            remedy = cut_remedy(side, "give a threshold of at most 1, as in {}")
            raise EncodingError(f"{what} reach only {top:g}", remedy)
        faint = [Remedy("{} if they are just faint", white=white)] * (top < white)
        raise _white_in_doubt(what, top, side, *faint)


def _white_remedy(side: int, advice: str, white: float) -> Remedy:
    return Remedy(advice, **{("reference_white", "white")[side]: white})


def _check_range(levels: NDArray[Any], top: float, white: float, side: int) -> None:
    low = float(levels.min(initial=0)) if levels.dtype.kind in "if" else 0
    if low >= 0 and top <= white:
        return
    cause = f"its levels run from {low:g} to {top:g}, beyond the range from 0 to {white:g}"
    if low < 0 or not 1.5 * white <= top < math.inf:
        advice = "apply a sigmoid if they are logits, or clip them if resizing made them overshoot"
        raise EncodingError(cause, Remedy(advice))
    likely = _likely_white(top, overshoot=1)
    raise EncodingError(cause, _white_remedy(side, "give their white, as in {}", likely))


def check_whites(tops: Mapping[float, float], side: int) -> None:
    """For levels that are scored as they are. `tops` is that of a Census."""
    for white, top in tops.items():
        if 0 < top < white / 2:
            raise EncodingError(
                f"the {SIDE_NAMES[side]}'s levels reach only {top:g} of {white:g}, so their white "
                "is in doubt",
                _white_remedy(side, "give it, as in {}", _likely_white(top, overshoot=1)),
                _white_remedy(side, "{} if they are just faint", white),
            )


def cut_levels(levels: NDArray[Any], threshold: float, white: float) -> NDArray[np.bool_]:
    level = level_of(threshold, white)
    if levels.dtype.kind == "f":
        return levels >= level
    if level > np.iinfo(np.uint8 if levels.dtype.kind == "b" else levels.dtype).max:
        return np.zeros(levels.shape, bool)
    return levels >= math.ceil(level)  # Against a whole number, the pixels stay narrow.


def hardened(soft: Soft, rules: Rules, side: int, census: Census) -> Stored:
    """Cuts floats and lossy levels. The census takes note of what their scale was."""
    levels, threshold = soft.levels, rules.thresholds[side]
    if threshold is None and soft.white:
        return _cut_lossy(soft, side, census)
    if math.isnan(top := float(levels.max(initial=0))):
        raise EncodingError("it holds NaN; replace that with 0, or with a value to ignore")
    if threshold is not None:
        white = rules.white_of(side)
        if rules.soft:
            _check_range(levels, top, white or soft.white or FLOATS, side)
            census.signs.add(rules.soft)
        if white is None:
            census.add_top(soft.white, top)
            if not soft.white:
                check_float_scale(levels, top, [threshold], side)
        mask = PackedMask(cut_levels(levels, threshold, white or soft.white or FLOATS))
        return Stored(mask, Contents("cut", mask.values), soft.geometry)
    if math.isinf(top) or math.isinf(levels.min(initial=0)):
        raise EncodingError("it holds infinity; replace that with 0, or with a value to ignore")
    try:
        return packed(levels, geometry=soft.geometry)
    except ValueError:
        if side == PREDICTION or rules.thresholds[PREDICTION] is None:
            raise EncodingError(
                "it holds fractions, like probabilities",
                Remedy("say where to cut, as in {}", threshold=0.5),
            ) from None
    # Beside a soft prediction, a reference with soft edges is cut at mid-grey.
    white = FLOATS if top <= 1.5 else WHITE
    if white == WHITE and not WHITE / 2 <= top <= 1.5 * WHITE:
        raise _white_in_doubt("its values", top, side)
    return packed(levels >= white / 2, geometry=soft.geometry)


def _as_stored(level: int, soft: Soft) -> int:
    """The least stored value that is at least `level` in full range."""
    return 16 + math.ceil((level - 0.5) * 219 / 255) if soft.limited else level


def _cut_lossy(soft: Soft, side: int, census: Census) -> Stored:
    """Compression leaves a binary mask's levels near black and white."""
    levels, eighth = soft.levels, (soft.white + 1) // 8
    rows = levels[:: 1 + len(levels) // 128]
    lit, bright = (np.count_nonzero(rows >= _as_stored(x * eighth, soft)) for x in (1, 5))
    if lit - bright > 16 + bright / 20 and _has_grey(rows, bright, soft):
        raise EncodingError(
            "it is compressed with loss and has much grey, like a soft mask or labels",
            cut_remedy(side, "say where to cut, as in {}"),
        )
    census.signs.add("lossy")
    census.add(_BLACK_AND_WHITE)  # It can hold nothing else, so one frame settles it.
    stored = _cut_in_half(soft)
    if stored.contents.values:
        census.signs.add("bright")
    elif (top := int(levels.max())) >= _as_stored(1, soft):
        if soft.limited:
            levels = to_full_range(np.ascontiguousarray(levels), 8)
            top = int(levels.max())
        faint = _FEW_PIXELS < np.count_nonzero(levels > top // 2) < levels.size
        if faint and top >= eighth:
            raise too_dark(side, top)
        if faint:  # An empty frame may show a trace of its neighbours.
            census.signs.add("dark")
    return stored


def _has_grey(rows: NDArray[Any], bright: Any, soft: Soft) -> bool:
    """Whether there is more grey than blurred edges make, or a dark object beside a bright one."""
    dark, middle, light = (_as_stored(x * (soft.white + 1) // 8, soft) for x in (1, 3, 5))
    lit = np.count_nonzero(rows >= middle)
    grey = (rows >= dark) & (rows < light)
    flat = grey[1:, 8:] & grey[1:, 4:-4] & grey[1:, :-8] & grey[:-1, 4:-4]
    return bool(lit - bright > 16 + lit / 10 or (bright and np.count_nonzero(flat) > _FEW_PIXELS))


def _cut_in_half(soft: Soft) -> Stored:
    levels, half = soft.levels, _as_stored((soft.white + 1) // 2, soft)
    if levels.ndim != 2 or levels.strides[1] != levels.itemsize:
        return packed(levels >= half, geometry=soft.geometry)
    mask = cut_at(levels, half, WHITE)
    has_zero = bool(levels[0, 0] < half or levels.min() < half)
    return Stored(mask, Contents("grey", mask.values, has_zero, white=WHITE), soft.geometry)


def too_dark(side: int, top: int | None = None) -> EncodingError:
    reach = "are dark" if top is None else f"reach only {top}"
    return EncodingError(
        f"the {SIDE_NAMES[side]} is compressed with loss and its levels {reach}, so a cut at "
        "mid-grey would leave nothing",
        Remedy("save masks as PNG"),
        *([cut_remedy(side, "give a level, as in {}", top / 2)] if top else []),
    )
