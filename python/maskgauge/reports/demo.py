"""A drawn clip of a walking figure, and segmentations that each fail in one typical way."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from maskgauge.display import Tabular
from maskgauge.scoring.distance import signed_distance
from maskgauge.scoring.score import score_sequence

if TYPE_CHECKING:
    from numpy.typing import NDArray

Video: TypeAlias = "NDArray[np.bool_]"
Point: TypeAlias = tuple[float, float]

FRAMES, HEIGHT, WIDTH = 40, 240, 320
FAULTS = {
    "tight": "the outline is 2 pixels too tight",
    "loose": "the outline is 3 pixels too wide",
    "lagging": "the mask is one frame late",
    "hole": "a hole gapes in the chest",
    "ghost": "a blob floats far from the figure",
    "flicker": "the head blinks on and off",
}


class DemoClip(NamedTuple):
    reference: Video
    predictions: dict[str, Video]


def _stroke(start: Point, end: Point, radius: float) -> NDArray[np.bool_]:
    """A thick line with round ends, between two (row, column) points."""
    corners = np.array([start, end])
    top, left = np.maximum(corners.min(axis=0) - radius, 0).astype(int)
    bottom, right = np.minimum(corners.max(axis=0) + radius + 1, (HEIGHT, WIDTH)).astype(int)
    rows, columns = np.ogrid[top:bottom, left:right]
    offset, line = (rows - start[0]) + 1j * (columns - start[1]), complex(*corners[1] - corners[0])
    along = np.clip((offset / line).real, 0, 1) if line else 0
    mask = np.zeros((HEIGHT, WIDTH), bool)
    mask[top:bottom, left:right] = abs(offset - along * line) <= radius
    return mask


def _disc(row: float, column: float, radius: float) -> NDArray[np.bool_]:
    return _stroke((row, column), (row, column), radius)


def _column(frame: int) -> int:
    return 70 + 3 * frame


def _figure(frame: int, *, head: bool = True) -> NDArray[np.bool_]:
    x, swing = _column(frame), np.sin(frame / 3)
    mask = _stroke((92, x), (132, x), 25)
    for side in (-1, 1):
        mask |= _stroke((145, x + 11 * side), (215, x + side * (11 + 22 * swing)), 10)
        mask |= _stroke((82, x + 22 * side), (140, x + side * (40 - 9 * swing)), 7)
    return mask | _disc(46, x, 23) if head else mask


def demo_clip() -> DemoClip:
    """Draws a clip of a walking figure, and six segmentations that each fail in one way.

    Returns:
        The `reference`, and the `predictions` by name, each a (frames, height, width) array.

    Examples:
        >>> clip = demo_clip()
        >>> clip.reference.shape, list(clip.predictions)[:3]
        ((40, 240, 320), ['tight', 'loose', 'lagging'])
    """
    times = range(FRAMES)
    figure = np.stack([_figure(frame) for frame in range(-1, FRAMES)])
    reference = figure[1:]
    distance = np.stack([signed_distance(mask, threads=1) for mask in reference])
    predictions = {
        "tight": distance < -2,
        "loose": distance < 3,
        "lagging": figure[:-1],
        "hole": reference & ~np.stack([_disc(104, _column(frame), 15) for frame in times]),
        "ghost": reference | _disc(50, 285, 21),
        "flicker": np.stack([_figure(frame, head=frame % 2 == 0) for frame in times]),
    }
    return DemoClip(reference, predictions)


def demo_ranking(clip: DemoClip) -> Tabular:
    """The clip's segmentations by `quality`, beside the rank that IoU gives each."""
    means = {
        name: score_sequence(clip.reference, prediction).summary()
        for name, prediction in clip.predictions.items()
    }
    ranked = sorted(means, key=lambda name: -means[name]["quality"])
    by_iou = sorted(means, key=lambda name: -means[name]["iou"])
    columns = {
        "rank": range(1, len(ranked) + 1),
        "method": ranked,
        "quality": [means[name]["quality"] for name in ranked],
        "iou": [means[name]["iou"] for name in ranked],
        "rank by iou": [by_iou.index(name) + 1 for name in ranked],
        "flicker": [means[name]["flicker"] for name in ranked],
        "what is wrong": [FAULTS[name] for name in ranked],
    }
    return Tabular(columns)
