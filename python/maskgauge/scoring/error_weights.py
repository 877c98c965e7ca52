"""Where `quality` finds fault with a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from maskgauge import _core
from maskgauge.scoring.metrics import Mask, Perceptual, Spacing, make_gauge

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def error_weights(
    reference: Mask,
    prediction: Mask,
    *,
    reach: float = Perceptual.reach,
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The weight that `quality` gives each wrong pixel of a binary image or volume.

    A pixel of weight 1 costs what it does in IoU. With W the sum of all weights, `frame_quality`
    is tp / (tp + W).

    Args:
        reference: The true mask.
        prediction: The mask to judge.
        reach: As in `Perceptual`.
        ignore: Reference values whose pixels are not scored.
        valid: A mask of the pixels to score.
        spacing: The size of a pixel: one number, or one per axis.
        threads: The most threads to use. By default, all cores.

    Returns:
        An array of the masks' shape, with 0 at right and ignored pixels. Against an empty
        reference, every added pixel has the weight `inf`.

    Examples:
        >>> error_weights([1, 1, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0]).tolist()
        [0.0, 0.0, 0.0, 3.0, 3.0, 0.0]
    """
    gauge = make_gauge(Perceptual(reach=reach), ignore=ignore, spacing=spacing, threads=threads)
    return _core.error_weights(gauge, reference, prediction, valid)
