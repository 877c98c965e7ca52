"""The monitor, which says without a reference how likely a mask is to be wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

from maskgauge import _core
from maskgauge._core import PATIENCE
from maskgauge.tracking.flow import DisFlow

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from maskgauge._core import _Mask

PARTS = ("unsteadiness", "beta", "drift", "fragmentation")
FIELDS = ("risk", *PARTS, "vanished")


def _as_dict(risk: _core.Risk) -> dict[str, float]:
    return {name: float(getattr(risk, name)) for name in FIELDS}


class Monitor:
    """Gives each of one object's masks a risk from 0 to 1, frame by frame, in constant memory.

    The risk ranks frames, and is not a probability. It cannot see a steady, compact mask of the
    wrong object. Scene cuts are found, and start it afresh.

    Examples:
        >>> import numpy as np
        >>> square = np.pad(np.ones((20, 20), bool), 20)
        >>> image = np.uint8(60 + 120 * square)
        >>> monitor = Monitor()
        >>> monitor.update(square, image)["risk"]
        0.0
        >>> monitor.update(np.zeros_like(square), image)["risk"]
        1.0
    """

    def __init__(self) -> None:
        self._monitor = _core.Monitor(DisFlow(), PATIENCE)

    def update(
        self, mask: _Mask, image: ArrayLike, flow: ArrayLike | None = None
    ) -> dict[str, float]:
        """Takes the next frame. A call that raises leaves the monitor as it was.

        Args:
            mask: A binary mask, or floats from 0 to 1.
            image: Its frame, grey or colour.
            flow: Optical flow from the frame before, as (H, W, 2) with x then y. Without it the
                flow is estimated, which needs the `flow` extra.

        Returns:
            `risk`, and the four parts that it is the mean of: `unsteadiness`, `beta`, `drift` and
            `fragmentation`. If the object was there and the mask is now empty, they are all 1, and
            so is `vanished`. Until the object first shows they are 0.
        """
        return _as_dict(self._monitor.update(mask, image, flow))

    def reset(self) -> None:
        """Forgets the object and the frame's size, as between two videos."""
        self._monitor.reset()


class LabelMonitor:
    """A `Monitor` for each non-zero value of a label image.

    Args:
        patience: For how many frames a label that has vanished is still reported. The last one
            that is left is reported until it returns, or until a cut.

    Examples:
        >>> import numpy as np
        >>> labels = np.pad(np.repeat([[3, 7]], 20, 1).repeat(20, 0), 20)
        >>> sorted(LabelMonitor().update(labels, np.uint8(30 * labels)))
        [3, 7]
    """

    def __init__(self, *, patience: int = PATIENCE) -> None:
        self._monitor = _core.LabelMonitor(DisFlow(), patience)

    def update(
        self, mask: _Mask, image: ArrayLike, flow: ArrayLike | None = None
    ) -> dict[int, dict[str, float]]:
        """Takes the next label image, with the other arguments of `Monitor.update`.

        Returns:
            What `Monitor.update` gives, for each label that is present or has lately vanished.
        """
        return {x: _as_dict(risk) for x, risk in self._monitor.update(mask, image, flow).items()}

    def reset(self) -> None:
        """Forgets every object and the frame's size, as between two videos."""
        self._monitor.reset()
