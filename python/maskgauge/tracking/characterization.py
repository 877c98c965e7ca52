"""Learning how a segmenter's error depends on contrast, from simulated images."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from maskgauge import _core
from maskgauge.tracking.contrast import LOCAL_MARGIN, Contrast
from maskgauge.tracking.noise_model import NoiseModel, measure_sample
from maskgauge.tracking.segmenters import (
    Segmenter,
    hard_mask,
    is_thread_safe,
    make_segmenter,
    segmenter_name,
)
from maskgauge.tracking.shapes import builtin_shapes
from maskgauge.tracking.simulation import INSIDE, OUTSIDE, Gaussian, noise_levels, noisy_image
from maskgauge.tracking.trials import Progress, ordered_map

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Shape: TypeAlias = ArrayLike | _core.PackedMask | _core.Reference

LEAST_SAMPLES_PER_LEVEL = 24


class _Trial(NamedTuple):
    shape: int
    noise: float
    image: NDArray[Any]
    prediction: _core.PackedMask | None = None


def characterize(
    shapes: Iterable[Shape] | None = None,
    segmenter: Segmenter | str | None = None,
    *,
    noise: float | Iterable[float] | None = None,
    inside: Gaussian = INSIDE,
    outside: Gaussian = OUTSIDE,
    seed: int = 0,
    repeats: int | None = None,
    margin: float | None = LOCAL_MARGIN,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> NoiseModel:
    """Segments noisy images of known shapes, and relates the errors to the images' contrast.

    Args:
        shapes: Binary masks; empty and full ones are left out. By default, `builtin_shapes()`.
        segmenter: Turns a float32 image into a mask or a probability; the default is Bayesian. It
            is called on this thread and in a fixed order, unless it has `thread_safe = True`.
        noise: The deviations of the added noise. By default twelve, from faint to drowning.
        inside: The mean and deviation of the grey levels within a shape.
        outside: The same outside it.
        seed: One seed gives one result, whatever the threads.
        repeats: Images per shape and level. By default, enough for 24 samples a level.
        margin: How beta is measured, as in `bhattacharyya`.
        bins: Likewise.
        range: Likewise.
        threads: By default, all usable CPUs.
        progress: Called with the work done and its total.

    Returns:
        The `NoiseModel`.

    Examples:
        >>> import maskgauge as mg
        >>> model = characterize(mg.builtin_shapes(4), noise=[4, 14], repeats=2)
        >>> len(model.samples["beta"])
        16
    """
    contrast = Contrast(margin=margin, bins=bins, range=range)
    inside, outside = _core.scene(inside, outside)
    levels = noise_levels(noise, inside, outside)
    segment = make_segmenter(segmenter, inside, outside)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise ValueError(f"seed must be a whole number from 0 up, got {seed!r}")
    if repeats is not None and not (isinstance(repeats, Integral) and repeats >= 1):
        raise ValueError(f"repeats must be None or a whole number from 1 up, got {repeats!r}")
    masks = _with_contours(builtin_shapes() if shapes is None else shapes)
    repeats = int(repeats or math.ceil(LEAST_SAMPLES_PER_LEVEL / len(masks)))

    def draw(task: tuple[int, tuple[int, float]]) -> _Trial:
        index, (shape, sigma) = task
        image = noisy_image(masks[shape], sigma, inside=inside, outside=outside, seed=(seed, index))
        return _Trial(shape, sigma, image)

    def predict(trial: _Trial) -> _Trial:
        # Copies both ways: a segmenter may write to its input, or use its output again.
        return trial._replace(prediction=packed_result(segment(trial.image.copy()), trial.image))

    def measure(trial: _Trial) -> dict[str, float]:
        assert trial.prediction is not None
        row = measure_sample(trial.image, trial.prediction, masks[trial.shape], contrast)
        return {"shape": trial.shape, "noise": trial.noise, **row}

    tasks = enumerate(itertools.product(masks, levels * repeats))
    results: Iterator[dict[str, float]]
    if is_thread_safe(segment):
        results = ordered_map(lambda task: measure(predict(draw(task))), tasks, threads)
    else:
        results = ordered_map(measure, map(predict, map(draw, tasks)), threads)
    rows = []
    for row in results:
        rows.append(row)
        if progress is not None:
            progress(len(rows), len(masks) * len(levels) * repeats)

    settings = {"segmenter": segmenter_name(segment), "noise": levels, "inside": list(inside)}
    settings |= {"outside": list(outside), "seed": int(seed), "repeats": repeats}
    return NoiseModel.from_samples(rows, contrast, settings, knots=len(set(levels)))


def packed_shape(shape: Shape, name: str, expected: str) -> _core.PackedMask:
    """A checked binary mask. `expected` says what the argument that holds it should be."""
    if isinstance(shape, _core.Reference):
        shape = shape.mask
    try:
        mask = shape if isinstance(shape, _core.PackedMask) else _core.PackedMask(shape)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if len(mask.shape) != 2:
        raise ValueError(f"{name} has the shape {mask.shape}; give {expected} of two axes")
    if len(mask.values) > 1:
        raise ValueError(f"{name} holds {len(mask.values)} labels; give a binary mask for each")
    return mask


def _with_contours(shapes: Iterable[Shape]) -> dict[int, _core.PackedMask]:
    """The shapes that are neither empty nor full, by their place among all."""
    if not isinstance(shapes, Iterable):
        raise TypeError(f"shapes must be a list of masks, got {type(shapes).__name__}")
    masks = {}
    for index, shape in enumerate(shapes):
        mask = packed_shape(shape, f"shapes[{index}]", "a list of masks")
        if mask.values and mask.area(mask.values[0]) < math.prod(mask.shape):
            masks[index] = mask
    if not masks:
        raise ValueError("shapes holds no mask with pixels both inside and outside; give one")
    return masks


def packed_result(result: Any, image: NDArray[Any]) -> _core.PackedMask:
    mask = hard_mask(result)
    remedy = "return a binary mask, or probabilities from 0 to 1, of the image's shape"
    if mask.shape != image.shape:
        raise ValueError(f"the segmenter gave the shape {mask.shape} for {image.shape}; {remedy}")
    try:
        packed = _core.PackedMask(mask)
    except ValueError:
        packed = None
    if packed is None or len(packed.values) > 1:
        raise ValueError(f"the segmenter gave values from {mask.min()} to {mask.max()}; {remedy}")
    return packed
