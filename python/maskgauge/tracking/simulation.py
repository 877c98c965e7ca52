"""Simulated noisy images of known shapes."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral, Real
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from maskgauge import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from maskgauge._core import _Mask

Gaussian: TypeAlias = tuple[float, float]  # mean and sigma

INSIDE: Gaussian = (138.0, 0.0)
OUTSIDE: Gaussian = (118.0, 0.0)
# In steps of the difference between the two means: from clean to barely visible.
_RELATIVE_NOISE = (0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0, 2.5)


def noisy_image(
    mask: _Mask,
    noise: float,
    *,
    inside: Gaussian = INSIDE,
    outside: Gaussian = OUTSIDE,
    seed: int | tuple[int, ...] = 0,
) -> NDArray[np.float32]:
    """A grey image of a binary mask, with Gaussian noise added.

    Args:
        mask: A binary mask.
        noise: The deviation of the added noise.
        inside: The mean and deviation of the grey levels within the mask, before that noise.
        outside: The same outside it.
        seed: Tuples such as `(seed, sequence, frame)` give every frame noise of its own.

    Returns:
        The image, neither rounded nor clipped.

    Examples:
        >>> noisy_image([[1, 0]], 0).tolist()
        [[138.0, 118.0]]
    """
    parts = seed if isinstance(seed, tuple) else (seed,)
    if not all(isinstance(part, Integral) and part >= 0 for part in parts):
        raise ValueError(f"seed must be a whole number from 0 up, got {seed!r}")
    # SeedSequence pads with zeros, so without the length (1,) and (1, 0) would be one seed.
    key = np.random.SeedSequence([len(parts), *parts]).generate_state(1, np.uint64)[0]
    return _core.simulate(mask, inside, outside, noise, int(key))


def noise_levels(
    noise: float | Iterable[float] | None, inside: Gaussian = INSIDE, outside: Gaussian = OUTSIDE
) -> list[float]:
    """A checked list of deviations. None gives twelve that suit the scene."""
    (inside_mean, inside_sigma), (outside_mean, outside_sigma) = _core.scene(inside, outside)
    if noise is None:
        step = max(abs(inside_mean - outside_mean), abs(inside_sigma - outside_sigma))
        return [round(step * each, 12) for each in _RELATIVE_NOISE]
    levels = list(noise) if isinstance(noise, Iterable) else [noise]
    if not levels or not all(
        isinstance(each, Real) and 0 <= float(each) < np.inf for each in levels
    ):
        raise ValueError(f"noise must be a list of deviations from 0 up, got {noise!r}")
    return [float(each) for each in levels]
