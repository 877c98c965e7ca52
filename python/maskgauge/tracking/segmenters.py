"""Segmenters: any callable from an image to a mask or a probability, and two built-in ones."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge.extras import import_extra
from maskgauge.tracking.simulation import INSIDE, OUTSIDE, Gaussian

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Segmenter: TypeAlias = Callable[[Any], Any]


@dataclass(frozen=True)
class BayesianSegmenter:
    """Gaussian likelihoods, then smoothed posteriors, then the larger. Call it on a grey image.

    The noise is estimated from each image.

    Args:
        inside: The mean and deviation of the object's grey levels, without noise.
        outside: The same for the background.
        smoothing: Over how many pixels the posteriors are smoothed.
        keep_thin: Spares lines and cracks that stand out from the noise, which smoothing erases.

    Examples:
        >>> BayesianSegmenter(smoothing=0)([[138, 138, 118, 118]]).tolist()
        [[True, True, False, False]]
    """

    inside: Gaussian = INSIDE
    outside: Gaussian = OUTSIDE
    _: KW_ONLY
    smoothing: float = 2.0
    keep_thin: bool = True
    thread_safe: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self([[0.0]])  # Bad parameters fail where they are written.

    def __call__(self, image: ArrayLike) -> NDArray[np.bool_]:
        return _core.bayesian_mask(image, self.inside, self.outside, self.smoothing, self.keep_thin)

    def probability(self, image: ArrayLike) -> NDArray[np.float32]:
        """The smoothed posterior of the object. The mask is where it is above a half."""
        return _core.bayesian_posterior(
            image, self.inside, self.outside, self.smoothing, self.keep_thin
        )


@dataclass(frozen=True, kw_only=True)
class ChanVeseSegmenter:
    """scikit-image's Chan-Vese, which needs the `chan-vese` extra. Call it on a grey image.

    Args:
        brighter: Whether the object is the brighter phase, or else the darker.
        mu: The weight of the contour's length, for an image scaled to the range 0 to 1.
        iterations: The most that are run.

    Examples:
        >>> square = np.pad(np.ones((20, 20)), 20)
        >>> int(ChanVeseSegmenter()(square).sum())
        400
    """

    brighter: bool = True
    mu: float = 0.25
    iterations: int = 100
    thread_safe: ClassVar[bool] = True

    def __call__(self, image: ArrayLike) -> NDArray[np.bool_]:
        segmentation, filters = (
            import_extra(f"skimage.{name}", "chan-vese", "the Chan-Vese segmenter")
            for name in ("segmentation", "filters")
        )
        from scipy.ndimage import gaussian_filter

        grey = np.asarray(_core.as_image_array(image), dtype=np.float32)
        # From the usual checkerboard, a noisy image is slow to settle.
        smooth = gaussian_filter(grey, 3)
        start = np.where(smooth > filters.threshold_otsu(smooth), 1.0, -1.0)
        phase = segmentation.chan_vese(
            grey, mu=self.mu, max_num_iter=self.iterations, init_level_set=start
        )
        return np.asarray(phase == self.brighter)


def make_segmenter(
    segmenter: Segmenter | str | None, inside: Gaussian = INSIDE, outside: Gaussian = OUTSIDE
) -> Segmenter:
    """A callable, from itself, None or "bayesian", "chan-vese", or "module:function"."""
    if callable(segmenter):
        return segmenter
    if segmenter is None or (isinstance(segmenter, str) and segmenter == "bayesian"):
        return BayesianSegmenter(inside, outside)
    if not isinstance(segmenter, str):
        raise TypeError(f"segmenter must be a function or a name, got {type(segmenter).__name__}")
    if segmenter == "chan-vese":
        return ChanVeseSegmenter(brighter=inside[0] >= outside[0])
    if ":" not in segmenter:
        raise ValueError(
            f"segmenter must be bayesian, chan-vese or module:function, got {segmenter!r}"
        )
    try:
        found = pkgutil.resolve_name(segmenter)
    except Exception as error:  # Importing runs the module, which may raise anything.
        raise ValueError(
            f"segmenter {segmenter!r} cannot be loaded: {error}. "
            "Give module:function, as in mine:segment for segment() in mine.py"
        ) from error
    if not callable(found):
        raise ValueError(f"segmenter {segmenter!r} is a {type(found).__name__}; name a function")
    return make_segmenter(found)


def segmenter_name(segmenter: Segmenter) -> str:
    """What a model or a schedule records of the segmenter that it belongs to."""
    if isinstance(segmenter, (BayesianSegmenter, ChanVeseSegmenter)):
        return repr(segmenter)
    named: Any = segmenter if hasattr(segmenter, "__qualname__") else type(segmenter)
    return f"{getattr(named, '__module__', '')}:{named.__qualname__}"


def is_thread_safe(segmenter: Segmenter) -> bool:
    """Whether it may be called from several threads at once: it must say `thread_safe = True`."""
    return getattr(segmenter, "thread_safe", False) is True


def hard_mask(prediction: ArrayLike, name: str = "the segmenter's result") -> NDArray[Any]:
    """A probability cut at a half. A mask stays as it is, for the core to check."""
    array = _core.as_array(prediction, name)
    if array.dtype.kind == "f" and array.size and array.min() >= 0 and array.max() <= 1:
        return array > 0.5
    return array
