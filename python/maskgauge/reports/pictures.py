"""One object's errors in one frame: their weights, and a picture of them for Matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge import _core
from maskgauge._core import PackedMask
from maskgauge.errors import InputError
from maskgauge.files.encoding.rules import VOID
from maskgauge.reports.colours import ADDED, FOUND, IGNORED, MISSED
from maskgauge.reports.difference import as_errors, shares_of_pair
from maskgauge.scoring.distance import edt
from maskgauge.scoring.error_weights import error_weights
from maskgauge.scoring.metrics import Mask, Perceptual, Spacing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from maskgauge.analysis.moments import Moment
    from maskgauge.evaluation.report import Report
    from maskgauge.files.reader import FramePair

CHANGED = "the masks have changed since they were scored"
DARKEST_WEIGHT = 4  # A pixel of weight 1 costs in `quality` what it costs in the IoU.
_MARGIN = 16  # around an object that is cut out to be weighed
MOST_TRAJECTORIES = 250


class Picture(NamedTuple):
    pixels: NDArray[np.uint8]
    """(height, width, 3)"""
    trajectories: list[NDArray[np.float64]]
    """Polylines of (row, column)."""
    box: tuple[int, int, int, int]
    """The left, top, right and bottom of a view that holds both masks."""
    aspect: float
    """A pixel's height over its width."""
    slice_index: int | None
    """Of a volume, the slice shown: the one whose errors weigh most."""


def _rgb(colour: str) -> NDArray[np.float32]:
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)


def _dense(mask: Any) -> NDArray[np.bool_]:
    packed = isinstance(mask, (dict, _core.Reference, _core.PackedMask))
    return _core.as_array(_core.PackedMask(mask).unpack() if packed else mask, "mask").astype(bool)


def _filled(mask: NDArray[np.bool_], valid: NDArray[np.bool_], spacing: Spacing) -> Any:
    """Ignored pixels take the class of the nearest scored one, as they do for the scores."""
    inside, outside = (edt(~(side & valid), spacing=spacing) for side in (mask, ~mask))
    return inside < outside


def _steps(spacing: Spacing, axes: int) -> Any:
    return np.broadcast_to(np.array(1 if spacing is None else spacing, float), axes)


def _backdrop(image: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """The frame in pale grey, to leave colour to the masks."""
    if image is None:
        return np.full((*shape, 3), 255, np.float32)
    pixels = np.asarray(image)
    if pixels.shape[:2] != shape or pixels.ndim > 3:
        raise ValueError(f"the image has the shape {pixels.shape}, but the masks have {shape}")
    grey = np.nan_to_num(np.atleast_3d(pixels)[..., :3].mean(axis=2, dtype=np.float32))
    dark, bright = np.percentile(grey, [0.5, 99.5])
    grey = np.clip((grey - dark) / (bright - dark or 1), 0, 1)
    return np.repeat(70 + 175 * grey[..., None], 3, axis=2).astype(np.float32)


def _box(shown: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    """Around the masks, with a margin, and in the frame's proportions."""
    size = np.array(shown.shape)
    if not shown.any():
        return 0, 0, shown.shape[1], shown.shape[0]
    ends = np.array([np.flatnonzero(shown.any(axis=axis))[[0, -1]] for axis in (1, 0)])
    share = np.clip(((np.ptp(ends, axis=1) * 1.2 + 16) / size).max(), 0, 1)
    extent = np.ceil(share * size).astype(int)
    start = np.clip((ends.sum(axis=1) + 1 - extent) // 2, 0, size - extent)
    (top, left), (bottom, right) = start.tolist(), (start + extent).tolist()
    return left, top, right, bottom


class ObjectMasks(NamedTuple):
    """The object has the label 1. The reference may hold VOID too."""

    reference: PackedMask
    prediction: PackedMask
    valid: PackedMask | None
    spacing: Spacing

    def dense(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
        """Both masks, and the pixels that are scored."""
        truth, void = (_dense(self.reference.relabeled({x: 1})) for x in (1, VOID))
        return truth, _dense(self.prediction), ~void & (self.valid is None or _dense(self.valid))


def object_masks(pair: FramePair, label: int) -> ObjectMasks:
    if label == 0:  # The background, as a class of its own.
        labels = pair.reference.unpack()
        masks = np.where(labels == VOID, VOID, labels == 0), pair.prediction.unpack() == 0
        return ObjectMasks(PackedMask(masks[0]), PackedMask(masks[1]), pair.valid, pair.spacing)
    truth = pair.reference.relabeled({label: 1, VOID: VOID})
    return ObjectMasks(truth, pair.prediction.relabeled({label: 1}), pair.valid, pair.spacing)


def worst_shades(masks: ObjectMasks, family: Perceptual) -> tuple[int, NDArray[np.float32]]:
    """The slice whose errors weigh most (0 for an image), and their weights there, from 0 to 1."""
    shape = masks.reference.shape
    shades = np.zeros(shape[-2:], np.float32)
    objects = masks.reference.relabeled({1: 1}), masks.prediction
    if not (boxes := [box for mask in objects if (box := _core.bounds_of(mask))]):
        return 0, shades
    begin = np.maximum(np.min(boxes, axis=0)[0] - _MARGIN, 0).tolist()
    end = np.minimum(np.max(boxes, axis=0)[1] + _MARGIN, shape).tolist()
    weights = error_weights(
        _core.crop(masks.reference, begin, end),
        _core.crop(masks.prediction, begin, end),
        reach=family.reach,
        ignore=[VOID],
        valid=masks.valid and _core.crop(masks.valid, begin, end),
        spacing=masks.spacing,
        threads=1,
    )
    slices = np.minimum(weights, DARKEST_WEIGHT, out=weights).reshape(-1, *weights.shape[-2:])
    index = int(slices.sum(axis=(1, 2)).argmax())
    shades[begin[-2] : end[-2], begin[-1] : end[-1]] = slices[index] / DARKEST_WEIGHT
    return index + (begin[0] if len(shape) == 3 else 0), shades


def trajectories_of(masks: ObjectMasks) -> list[NDArray[np.float64]]:
    """Those of the Laplace distance, as polylines of (row, column)."""
    from maskgauge.scoring.laplace import laplace_field

    *sides, scored = masks.dense()
    if not scored.all():
        sides = [_filled(side, scored, masks.spacing) for side in sides]
    faces = sum(np.count_nonzero(np.diff(side, axis=i)) for side in sides for i in (0, 1))
    field = laplace_field(sides[0], sides[1], spacing=masks.spacing)
    return field.trajectories(every=max(3, 1 + int(faces) // MOST_TRAJECTORIES))


def error_picture(
    reference: Mask,
    prediction: Mask,
    *,
    image: ArrayLike | None = None,
    valid: Mask | None = None,
    spacing: Spacing = None,
    perceptual: Perceptual | None = None,
    trajectories: bool = False,
) -> Picture:
    """Shades missed and added pixels by their weight in `quality`."""
    _core.Gauge(["overlap"], spacing=spacing).measure(reference, prediction, valid)  # Its checks.
    truth, found = _dense(reference), _dense(prediction)
    scored = np.ones_like(truth) if valid is None else _dense(valid)
    if truth.ndim < 2 or not truth.size:
        raise ValueError(f"the masks have the shape {truth.shape}; give an image or a volume")
    steps = _steps(spacing, truth.ndim)
    masks = ObjectMasks(PackedMask(truth), PackedMask(found), PackedMask(scored), spacing)
    worst, shade = worst_shades(masks, perceptual or Perceptual())
    index = worst if truth.ndim == 3 else None
    if index is not None:
        truth, found, scored = truth[index], found[index], scored[index]
    pixels = _painted(truth, found, scored, shade, image)
    lines = trajectories_of(masks) if trajectories and index is None else []
    return Picture(pixels, lines, _box((truth | found) & scored), steps[-2] / steps[-1], index)


def difference_picture(
    truth: NDArray[np.float32], claim: NDArray[np.float32], image: ArrayLike | None = None
) -> Picture:
    """Shades two soft masks, given as shares of white, by their signed difference."""
    missed_or_found, added_or_found, shade = as_errors(truth, claim)
    pixels = _painted(missed_or_found, added_or_found, np.ones(truth.shape, bool), shade, image)
    return Picture(pixels, [], _box(missed_or_found | added_or_found), 1, None)


def _painted(
    truth: NDArray[np.bool_],
    found: NDArray[np.bool_],
    scored: NDArray[np.bool_],
    shade: NDArray[np.float32],
    image: ArrayLike | None,
) -> NDArray[np.uint8]:
    truth, found = truth & scored, found & scored
    pixels = _backdrop(image, truth.shape)
    cover = 1 if image is None else 0.5
    pixels[truth & found] += cover * (_rgb(FOUND) - pixels[truth & found])
    for wrong, (least, most) in ((truth & ~found, MISSED), (found & ~truth, ADDED)):
        colours = _rgb(least) + shade[wrong][:, None] * (_rgb(most) - _rgb(least))
        pixels[wrong] += max(cover, 0.85) * (colours - pixels[wrong])
    pixels[~scored] += cover * (_rgb(IGNORED) - pixels[~scored])
    return pixels.round().astype(np.uint8)


def perceptual_of(metrics: list[Mapping[str, Any]]) -> Perceptual:
    own = next((each for each in metrics if "reach" in each), None)
    return Perceptual(reach=own["reach"]) if own else Perceptual()


def moment_picture(report: Report, moment: Moment, image: ArrayLike | None) -> Picture:
    """Reads the moment's masks again. Raises ValueError or OSError if they are gone or changed."""
    if not report.reference:
        raise ValueError("these masks were scored in memory; give them to plot.errors")
    metrics = report.settings["metrics"]
    if metrics and _core.Gauge(metrics).soft:
        [(_, pair)] = report._reloader.pairs(moment.sequence, [moment.frame])
        return difference_picture(*shares_of_pair(pair), image)
    masks = report.masks(moment.sequence, moment.frame, moment.label)
    if "fp" in report.frames:
        now: dict[str, float] = {}
        _core.Gauge(["overlap"]).score(masks.reference, masks.prediction, masks.valid, now)
        if any(now[name] != report[name][moment.row] for name in ("tp", "fp", "fn")):
            raise InputError(CHANGED)
    return error_picture(
        masks.reference,
        masks.prediction,
        image=image,
        valid=masks.valid,
        spacing=masks.spacing,
        perceptual=perceptual_of(metrics),
        trajectories=any(each["family"] == "laplace" for each in metrics),
    )
