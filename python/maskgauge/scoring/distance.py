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
    `inf`.

    Args:
        mask: Zero and at most one other value.
        spacing: The size of a pixel: one number, or one per axis.
        squared: Give squared distances.
        out: A float32 array of the mask's shape to write into.
        threads: The most threads to use. By default, all cores.

    Returns:
        The exact Euclidean distances, with 0 at the zeros.

    Examples:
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

    Args:
        mask: A 1D, 2D or 3D array of zero and at most one other value.
        spacing: The size of a pixel: one number, or one per axis.
        threads: The most threads to use. By default, all cores.

    Returns:
        The distance to the nearest pixel of the other class, less half the smallest spacing. It is
        infinite for an empty or a full mask.

    Examples:
        >>> signed_distance([1, 1, 0, 0]).tolist()
        [-1.5, -0.5, 0.5, 1.5]
    """
    return _core.signed_distance(mask, spacing, threads)
