"""Contrast: how far an object's pixels can be told from its background's."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from maskgauge import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from maskgauge._core import _Mask

# Models and schedules look this far around the object, since it is there that a segmenter errs.
LOCAL_MARGIN = 10.0


def bhattacharyya(
    image: ArrayLike,
    mask: _Mask,
    *,
    margin: float | None = None,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    threads: int | None = None,
) -> float:
    """The Bhattacharyya coefficient of the pixels inside a binary mask against those outside.

    0 is fully separable, 1 indistinguishable, and NaN means that a side has no pixel. `image` has
    the mask's shape, or a last axis of up to four channels. With `margin`, outside is only what
    lies within that many pixels of the mask.

    By default the bins follow the pixels, so that small objects are not flattered. `bins` asks for
    equal bins per channel instead. Values beyond `range` are not counted.

    >>> bhattacharyya([[10, 10, 200, 200]], [[1, 1, 0, 0]])
    0.0
    """
    return _core.bhattacharyya(image, mask, margin, bins, range, threads)


class Histograms(NamedTuple):
    """Each side's share of its pixels in each bin: `sqrt(inside * outside).sum()` is the contrast.

    `edges` bounds the bins along an axis. It is None for the default bins of a colour image.
    """

    inside: NDArray[np.float64]
    outside: NDArray[np.float64]
    edges: NDArray[np.float64] | None


def contrast_histograms(
    image: ArrayLike,
    mask: _Mask,
    *,
    margin: float | None = None,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    threads: int | None = None,
) -> Histograms:
    """The two histograms that `bhattacharyya` compares. A side with no pixel is all NaN."""
    return Histograms(*_core.contrast_histograms(image, mask, margin, bins, range, threads))


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """One way to measure contrast, as a model or a schedule keeps it. Call it to measure."""

    margin: float | None = LOCAL_MARGIN
    bins: int | None = None
    range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        # As plain numbers, so that vars(self) can be saved and compares equal once loaded.
        checked = _core.contrast_options(self.margin, self.bins, self.range)
        vars(self).update(zip(("margin", "bins", "range"), checked, strict=True))

    def __call__(self, image: ArrayLike, mask: _Mask, *, threads: int | None = None) -> float:
        return _core.bhattacharyya(image, mask, self.margin, self.bins, self.range, threads)
