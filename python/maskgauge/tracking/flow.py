"""Optical flow for the default filter and the monitor, by OpenCV's DIS (Kroeger et al., 2016)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from maskgauge import _core
from maskgauge.extras import import_extra

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# DIS fails on frames that are too small for its pyramid.
_LEAST_SIDE = 64


def _opencv() -> Any:
    return import_extra("cv2", "flow", "optical flow")


def use_flow_threads(threads: int | None) -> None:
    """Sets OpenCV's threads for the whole process, or says how to install it."""
    _opencv().setNumThreads(threads or _core.default_threads())


class DisFlow:
    """The flow from one reduced grey frame to another. OpenCV is imported at the first call."""

    def __init__(self) -> None:
        self._dis: Any = None
        self._shape: tuple[int, ...] = ()

    def __call__(self, first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.float32]:
        cv2 = _opencv()
        if first.shape != self._shape:  # DIS keeps settings that it fitted to an earlier size.
            self._dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
            self._dis.setFinestScale(1)  # The preset's own is 2, but the frames come reduced.
            # Small patches and little smoothing keep an object's motion within its edge.
            self._dis.setPatchSize(4)
            self._dis.setPatchStride(3)
            self._dis.setVariationalRefinementAlpha(5)
            # With these, the whole filter takes little longer than the preset does alone.
            self._dis.setGradientDescentIterations(6)
            self._dis.setVariationalRefinementIterations(1)
            self._shape = first.shape
        height, width = first.shape
        below, right = (max(_LEAST_SIDE - side, 0) for side in first.shape)
        frames = (
            cv2.copyMakeBorder(x, 0, below, 0, right, cv2.BORDER_REPLICATE) for x in (first, second)
        )
        flow: NDArray[np.float32] = self._dis.calc(*frames, None)
        return flow[:height, :width]
