"""The shape filter, which steadies a segmenter's masks over time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from maskgauge import _core
from maskgauge._core import K21, K22, PATIENCE
from maskgauge.errors import OptionError, Remedy
from maskgauge.tracking.flow import DisFlow
from maskgauge.tracking.gain_schedule import GainSchedule

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from maskgauge._core import _Mask

LOOK_AHEAD = 8


class FilterStep:
    """One object after one frame. Later updates leave it as it is.

    Each array is made when it is first asked for.

    Attributes:
        status: What was done: "corrected" by the gain, "started" from the measurement alone,
            "coasting" on the prediction, or "absent".
        gain: The measurement's weight, from 0 to 1. For the default filter it is the weight where
            the frame matches the one before; elsewhere the weight is higher.
        contrast: Bhattacharyya's beta between the shape and its surroundings. NaN without an image.
        position: (x, y), in pixels.
        velocity: (x, y), in pixels a frame.

    Examples:
        >>> step = ShapeFilter().update([[0, 1, 1, 0]], [[9, 80, 80, 9]])
        >>> step.status, step.position, step.mask.tolist()
        ('started', (1.5, 0.0), [[False, True, True, False]])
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
        """How sure the filter is that each pixel is the object's, from 0 to 1."""
        return self._step.probability()

    @cached_property
    def deformation(self) -> NDArray[np.float32]:
        """(H, W, 2): how each part moves in a frame, x then y, apart from the velocity.

        Only a filter with a gain keeps this field. The default filter gives zeros.
        """
        return self._step.deformation()

    def __repr__(self) -> str:
        return f"FilterStep({self.status}, gain={self.gain:.3g}, contrast={self.contrast:.3g})"


class LabelStep:
    """Every object after one frame.

    Attributes:
        objects: The `FilterStep` of each label that is present.

    Examples:
        >>> step = LabelShapeFilter().update([[0, 3, 3, 7]], [[9, 80, 80, 40]])
        >>> list(step.objects), step.mask.tolist()
        ([3, 7], [[0, 3, 3, 7]])
    """

    def __init__(self, step: _core.LabelStep) -> None:
        self._step = step
        self.objects = {label: FilterStep(each) for label, each in step.objects().items()}

    @cached_property
    def mask(self) -> NDArray[np.integer[Any]]:
        """The label image. Where objects overlap, the more probable one has the pixel."""
        return self._step.labels()

    def __repr__(self) -> str:
        return f"LabelStep({self.objects})"


Step = TypeVar("Step", FilterStep, LabelStep)


def _core_settings(
    gain: float | GainSchedule | None, k21: float | None, k22: float | None
) -> tuple[Any, ...]:
    if gain is None:
        if k21 is not None or k22 is not None:
            raise OptionError(
                "the default filter has no deformation field",
                Remedy("leave out {}", k21=None, k22=None),
                Remedy("give a {}", gain=...),
            )
        return (DisFlow(),)
    if isinstance(gain, GainSchedule):
        compiled, own = gain.compiled(), gain.settings
    elif isinstance(gain, Real):
        compiled, own = _core.GainSchedule(float(gain)), {}
    else:
        raise TypeError(f"gain must be None, a number from 0 to 1 or a GainSchedule, got {gain!r}")
    return (
        compiled,
        own.get("k21", K21) if k21 is None else k21,
        own.get("k22", K22) if k22 is None else k22,
    )


class ShapeFilter:
    """Filters one object's masks or probabilities, frame by frame, in constant memory.

    Without arguments it is the default filter, for real footage. That follows the object by optical
    flow and colour, works only as hard as the masks have been unsteady, and starts afresh at a cut.

    Args:
        gain: Chooses the paper's filter, and is the weight of each measurement against the
            prediction: a number, where 1 returns the measurement as it is, or a `GainSchedule`,
            which sets it from each frame's contrast.
        k21: With a gain, the deformation field's gain on the prediction's error.
        k22: Its gain on the measured deformation. Both default to those that the schedule was
            calibrated with, if any. With both 0, shapes are predicted as rigid.
        patience: The most frames in a row that an object coasts without a measurement.

    Examples:
        >>> import numpy as np
        >>> square = np.pad(np.ones((20, 20), bool), 20)
        >>> image = np.uint8(60 + 120 * square)
        >>> tracker = ShapeFilter()
        >>> masks = [square, square, square, np.zeros_like(square), square]
        >>> [int(tracker.update(mask, image).mask.sum()) for mask in masks]
        [400, 400, 400, 400, 400]
    """

    def __init__(
        self,
        gain: float | GainSchedule | None = None,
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
        """Takes the next frame. A call that raises leaves the filter as it was.

        Args:
            measurement: A binary mask, floats from 0 to 1, or None if there is neither.
            image: The frame, grey or colour. Only a fixed gain does without it.
            flow: Optical flow from the frame before, as (H, W, 2) with x then y. Without it the
                default filter estimates the flow, which needs the `flow` extra, and a filter with a
                gain measures deformation from the masks.

        Returns:
            The object after this frame, from this frame and earlier ones only.
        """
        return FilterStep(self._filter.update(measurement, image, flow))

    def reset(self) -> None:
        """Forgets the object and the frame's size, as between two videos."""
        self._filter.reset()


class LabelShapeFilter:
    """A `ShapeFilter` for each non-zero value of a label image, with the same arguments.

    Examples:
        >>> import numpy as np
        >>> labels = np.pad(np.repeat([[3, 7]], 20, 1).repeat(20, 0), 20)
        >>> step = LabelShapeFilter().update(labels, np.uint8(30 * labels))
        >>> step.objects[7].position
        (49.5, 29.5)
    """

    def __init__(
        self,
        gain: float | GainSchedule | None = None,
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
        """Takes the next label image, or None, with the other arguments of `ShapeFilter.update`.

        Returns:
            Every object after this frame.
        """
        return LabelStep(self._filter.update(measurement, image, flow))

    def reset(self) -> None:
        """Forgets every object and the frame's size, as between two videos."""
        self._filter.reset()


def _revised(steps: list[Step], count: int) -> list[Step]:
    """The first `count` steps, each revised by all that follow it."""
    later: Any = steps[-1]._step
    chain: list[Any] = [later, *(later := step._step.revised(later) for step in steps[-2::-1])]
    return [type(steps[0])(each) for each in chain[::-1][:count]]


def look_ahead(steps: Iterable[Step], frames: int = LOOK_AHEAD) -> Iterator[Step]:
    """Revises the default filter's steps by those that follow, as is possible for a recording.

    Args:
        steps: What `update` gave for consecutive frames.
        frames: How many later frames each step sees at least. Three times as many are held.

    Returns:
        A step for each one given, in the same order.

    Examples:
        >>> import numpy as np
        >>> square = np.pad(np.ones((20, 20), bool), 20)
        >>> tracker = ShapeFilter()
        >>> steps = (tracker.update(square, np.uint8(200 * square)) for _ in range(3))
        >>> [int(step.mask.sum()) for step in look_ahead(steps)]
        [400, 400, 400]
    """
    if frames < 0:
        raise OptionError(f"frames must be 0 or more, got {frames}")
    held: list[Step] = []
    for step in steps:
        held.append(step)
        if len(held) >= 3 * frames:
            ready = len(held) - frames
            yield from _revised(held, ready)
            del held[:ready]
    if held:
        yield from _revised(held, len(held))
