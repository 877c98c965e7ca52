"""The probabilistic shape filter, which steadies a segmenter's masks over time."""

from __future__ import annotations

from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from maskgauge import _core
from maskgauge._core import K21, K22, PATIENCE
from maskgauge.tracking.gain_schedule import GainSchedule

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from maskgauge._core import _Mask


class FilterStep:
    """One object after one frame. Later updates leave it as it is.

    `gain` is the gain for this frame's `contrast`, which is NaN without an image. `status` says
    what was done: "corrected" by that gain, "started" from the measurement alone, "coasting" on the
    prediction alone, or "absent". `position` and `velocity` are (x, y), in pixels. Each array is
    made when it is first asked for.
    """

    def __init__(self, step: _core.FilterStep) -> None:
        self._step = step
        self.status = step.status
        self.gain = step.gain
        self.contrast = step.contrast
        self.position = step.position
        self.velocity = step.velocity

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """Where the probability is above a half."""
        return self._step.mask()

    @cached_property
    def probability(self) -> NDArray[np.float32]:
        return self._step.probability()

    @cached_property
    def deformation(self) -> NDArray[np.float32]:
        """(H, W, 2): how each part moves in a frame, x then y, apart from the velocity."""
        return self._step.deformation()

    def __repr__(self) -> str:
        return f"FilterStep({self.status}, gain={self.gain:.3g}, contrast={self.contrast:.3g})"


class LabelStep:
    """Every object after one frame. `objects` maps each label that is present to its step."""

    def __init__(self, step: _core.LabelStep) -> None:
        self._step = step
        self.objects = {label: FilterStep(each) for label, each in step.objects().items()}

    @cached_property
    def mask(self) -> NDArray[np.integer[Any]]:
        """The label image. Where objects overlap, the more probable one has the pixel."""
        return self._step.labels()

    def __repr__(self) -> str:
        return f"LabelStep({self.objects})"


def _core_settings(
    gain: float | GainSchedule, k21: float | None, k22: float | None
) -> tuple[_core.GainSchedule, float, float]:
    if isinstance(gain, GainSchedule):
        compiled, own = gain.compiled(), gain.settings
    elif isinstance(gain, Real):
        compiled, own = _core.GainSchedule(float(gain)), {}
    else:
        raise TypeError(f"gain must be a number from 0 to 1 or a GainSchedule, got {gain!r}")
    return (
        compiled,
        own.get("k21", K21) if k21 is None else k21,
        own.get("k22", K22) if k22 is None else k22,
    )


class ShapeFilter:
    """Filters one object's masks or probabilities, frame by frame, in constant memory.

    `gain` is the weight of each measurement against the prediction: a number, where 1 returns the
    measurement as it is, or a `GainSchedule`, which sets it from each frame's contrast. `k21` and
    `k22` are the deformation field's gains; with both 0, shapes are predicted as rigid. They
    default to those that the schedule was calibrated with, if any. An object coasts for at most
    `patience` frames without a measurement.

    >>> import numpy as np
    >>> square = np.pad(np.ones((20, 20), bool), 20)
    >>> tracker = ShapeFilter(0.3)
    >>> tracker.update(square).status
    'started'
    >>> int(tracker.update(None).mask.sum())
    400
    """

    def __init__(
        self,
        gain: float | GainSchedule,
        *,
        k21: float | None = None,
        k22: float | None = None,
        patience: int = PATIENCE,
    ) -> None:
        self._filter = _core.ShapeFilter(*_core_settings(gain, k21, k22), patience)

    def update(
        self,
        measurement: _Mask | None,
        image: ArrayLike | None = None,
        flow: ArrayLike | None = None,
    ) -> FilterStep:
        """Takes the next frame: a binary mask, floats from 0 to 1, or None if there is neither.

        A schedule needs the `image`. `flow` is optical flow from the frame before, as (H, W, 2)
        with x then y; without it, deformation is measured from the masks.
        """
        return FilterStep(self._filter.update(measurement, image, flow))

    def reset(self) -> None:
        """Forgets the object and the frame's size, as at a cut."""
        self._filter.reset()


class LabelShapeFilter:
    """A `ShapeFilter` for each non-zero value of a label image, with the same arguments."""

    def __init__(
        self,
        gain: float | GainSchedule,
        *,
        k21: float | None = None,
        k22: float | None = None,
        patience: int = PATIENCE,
    ) -> None:
        self._filter = _core.LabelShapeFilter(*_core_settings(gain, k21, k22), patience)

    def update(
        self,
        measurement: _Mask | None,
        image: ArrayLike | None = None,
        flow: ArrayLike | None = None,
    ) -> LabelStep:
        """Takes the next label image, or None if there is none."""
        return LabelStep(self._filter.update(measurement, image, flow))

    def reset(self) -> None:
        """Forgets every object and the frame's size, as at a cut."""
        self._filter.reset()
