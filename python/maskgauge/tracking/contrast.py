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

    Args:
        image: Of the mask's shape, or with a last axis of up to four channels.
        mask: A binary mask.
        margin: Outside is only what lies within this many pixels of the mask.
        bins: Asks for so many equal bins per channel. By default the bins follow the pixels, so
            that small objects are not flattered.
        range: Values beyond it are not counted.
        threads: By default, all usable CPUs.

    Returns:
        0 if the two are fully separable, 1 if indistinguishable, and NaN if a side has no pixel.

    Examples:
        >>> bhattacharyya([[10, 10, 200, 200]], [[1, 1, 0, 0]])
        0.0
    """
    return _core.bhattacharyya(image, mask, margin, bins, range, threads)


class Histograms(NamedTuple):
    """Each side's share of its pixels in each bin: `sqrt(inside * outside).sum()` is the contrast.

    Attributes:
        inside: The shares within the mask.
        outside: Those outside it.
        edges: The bounds of the bins along an axis. None for the default bins of a colour image.

    Examples:
        >>> contrast_histograms([[1, 3]], [[1, 0]], bins=2, range=(0, 4)).edges.tolist()
        [0.0, 2.0, 4.0]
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
    """The two histograms that `bhattacharyya` compares.

    Args:
        image: As for `bhattacharyya`, and so are the others.
        mask: A binary mask.
        margin: How far outside reaches from the mask.
        bins: The number of equal bins per channel.
        range: The values that are counted.
        threads: By default, all usable CPUs.

    Returns:
        The `Histograms`. A side with no pixel is all NaN.

    Examples:
        >>> found = contrast_histograms([[1, 1, 3, 1]], [[1, 1, 0, 0]], bins=2, range=(0, 4))
        >>> found.inside.tolist(), found.outside.tolist()
        ([1.0, 0.0], [0.5, 0.5])
    """
    return Histograms(*_core.contrast_histograms(image, mask, margin, bins, range, threads))


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """One way to measure contrast, as a model or a schedule keeps it. Call it to measure.

    Args:
        margin: As for `bhattacharyya`, but 10 pixels by default.
        bins: The number of equal bins per channel.
        range: The values that are counted.

    Examples:
        >>> Contrast(margin=1)([[10, 10, 200, 10]], [[1, 1, 0, 0]])
        0.0
    """

    margin: float | None = LOCAL_MARGIN
    bins: int | None = None
    range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        # As plain numbers, so that vars(self) can be saved and compares equal once loaded.
        checked = _core.contrast_options(self.margin, self.bins, self.range)
        vars(self).update(zip(("margin", "bins", "range"), checked, strict=True))

    def __call__(self, image: ArrayLike, mask: _Mask, *, threads: int | None = None) -> float:
        return _core.bhattacharyya(image, mask, self.margin, self.bins, self.range, threads)
