"""Exact Euclidean distance transforms."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from maskgauge import _core

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


def edt(
    mask: ArrayLike,
    *,
    spacing: float | Iterable[float] | None = None,
    squared: bool = False,
    out: NDArray[np.float32] | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The distance from each non-zero pixel of a 1D, 2D or 3D binary mask to the nearest zero.

    It is SciPy's `distance_transform_edt` in float32, except that a mask without a zero gives
    `inf`. `spacing` is a pixel's size along each axis.

    >>> edt([1, 1, 0, 1]).tolist()
    [2.0, 1.0, 0.0, 1.0]
    """
    return _core.edt(mask, spacing, bool(squared), out, threads)


def signed_distance(
    mask: ArrayLike,
    *,
    spacing: float | Iterable[float] | None = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The distance to the mask's contour, which runs between pixels: negative inside.

    >>> signed_distance([1, 1, 0, 0]).tolist()
    [-1.5, -0.5, 0.5, 1.5]
    """
    return _core.signed_distance(mask, spacing, threads)
