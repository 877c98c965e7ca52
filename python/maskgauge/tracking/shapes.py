"""Built-in shapes and sequences, for users who have no ground truth at hand."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

FRAME = (240, 320)
_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)


def builtin_shapes(count: int = 24, *, seed: int = 0) -> list[NDArray[np.bool_]]:
    """Masks of 240x320, smooth or ragged, round or many-limbed, of 1% to 11% of the frame.

    Args:
        count: How many, from small to large.
        seed: Another gives other shapes.

    Returns:
        The binary masks.

    Examples:
        >>> [mask.shape for mask in builtin_shapes(2)]
        [(240, 320), (240, 320)]
    """
    random = np.random.default_rng(seed)
    masks = []
    for index, radius in enumerate(np.geomspace(16, 50, count)):
        outline = _outline(random, index) * _detail(random, index % 5)
        outline *= radius * np.exp(2j * np.pi * random.random())
        masks.append(_draw(outline + complex(*random.uniform(-15, 15, 2))))
    return masks


def builtin_sequences(
    count: int = 6, frames: int = 40, *, bend: float = 1.0, seed: int = 0
) -> list[list[NDArray[np.bool_]]]:
    """Sequences of 240x320 masks, in which a shape travels 1 to 3 pixels a frame and flexes.

    Args:
        count: How many sequences.
        frames: The length of each.
        bend: Scales the flexing: at 0 the shapes are rigid.
        seed: Another gives other shapes.

    Returns:
        A list of binary masks for each sequence.

    Examples:
        >>> [len(masks) for masks in builtin_sequences(2, 5)]
        [5, 5]
    """
    random = np.random.default_rng(seed)
    sequences = []
    for index, radius in enumerate(np.geomspace(30, 50, count)):
        outline = _outline(random, index)
        turn = np.exp(2j * np.pi * random.random())
        phase, flex_phase = random.uniform(0, 2 * np.pi, 2)
        pace, flex_pace = random.uniform(0.03, 0.05), random.uniform(0.12, 0.2)
        masks = []
        for frame in range(frames):
            flex = 0.3 * bend * np.sin(flex_phase + flex_pace * frame)
            bent = outline + 1j * flex * (outline.real**2 - 0.3)
            along = phase + pace * frame
            masks.append(_draw(radius * turn * bent + 60 * np.cos(along) + 25j * np.sin(along)))
        sequences.append(masks)
    return sequences


def _outline(random: np.random.Generator, index: int) -> NDArray[np.complex128]:
    """A closed curve about 1 in radius, as x + iy. `index` picks how many limbs it has."""
    limbs = (0, 3, 2, 5, 0, 4)[index % 6]
    radius = 1 + (0.3 if limbs else 0) * np.cos(limbs * _ANGLES)
    for wave in range(2, 8):
        radius += random.uniform(0, 0.2 / wave) * np.cos(wave * _ANGLES + random.uniform(0, 7))
    stretch = random.uniform(1, 1.25)
    return np.asarray(radius * (stretch * np.cos(_ANGLES) + 1j * np.sin(_ANGLES) / stretch))


def _detail(random: np.random.Generator, amount: int) -> NDArray[np.float64]:
    """A factor on the radius that makes thin spurs and notches, which segmenters tend to lose."""
    factor = np.ones_like(_ANGLES)
    for _ in range(3 * amount):
        away = np.angle(np.exp(1j * (_ANGLES - random.uniform(0, 7)))) / random.uniform(0.04, 0.1)
        factor += random.uniform(-0.5, 0.5) * np.exp(-(away**4))
    return np.clip(factor, 0.4, 1.45)


def _draw(outline: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Fills a curve whose origin is the frame's centre."""
    from PIL import Image, ImageDraw

    height, width = FRAME
    image = Image.new("L", (width, height))
    points = np.round(outline + complex(width, height) / 2)
    ImageDraw.Draw(image).polygon(points.view(np.float64).tolist(), fill=1)
    return np.array(image, dtype=bool)
