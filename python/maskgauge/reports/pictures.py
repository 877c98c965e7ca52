"""One frame's errors as a picture, for the page and for Matplotlib alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge import _core
from maskgauge.files.layout.listing import IMAGES, list_clips
from maskgauge.files.layout.matching import match_clips, match_frames
from maskgauge.files.output import StrPath
from maskgauge.scoring.distance import edt, signed_distance
from maskgauge.scoring.metrics import Mask, Perceptual, Spacing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from maskgauge.analysis.moments import Moment
    from maskgauge.evaluation.report import Report

# From the least weight to the most. Orange and blue stay apart for colour-blind eyes.
MISSED = ("#fdc980", "#c21a00")
ADDED = ("#9fd4ff", "#0a36b8")
FOUND, IGNORED, TRAJECTORY = "#b9d8c0", "#efe9d2", "#111111"
METHOD_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6a3d9a",
    "#666666",
)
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


def pixel_weights(reference: NDArray[np.bool_], spacing: Spacing, family: Perceptual) -> Any:
    """What an error would add to `weighted_error` at each pixel: Eq. 6 outside, Eq. 7 inside."""
    steps = _steps(spacing, reference.ndim)
    steps = steps / steps.min()
    diagonal = float(np.linalg.norm(steps * reference.shape))
    distance = np.minimum(abs(signed_distance(reference, spacing=steps)) + 0.5, diagonal)
    inside, outside = family.alpha_n * distance, family.alpha_p * np.log1p(distance)
    return np.where(reference, inside, outside) / diagonal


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


def _trajectories(reference: Any, prediction: Any, spacing: Spacing) -> list[NDArray[np.float64]]:
    from maskgauge.scoring.laplace import laplace_field

    faces = sum(
        np.count_nonzero(np.diff(x, axis=i)) for x in (reference, prediction) for i in (0, 1)
    )
    field = laplace_field(reference, prediction, spacing=spacing)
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
    """Shades missed and added pixels by their weight.

    The darkest shade is the weight of the object's innermost pixel.
    """
    _core.Gauge(["overlap"], spacing=spacing).measure(reference, prediction, valid)  # Its checks.
    truth, found = _dense(reference), _dense(prediction)
    scored = np.ones_like(truth) if valid is None else _dense(valid)
    if truth.ndim < 2 or not truth.size:
        raise ValueError(f"the masks have the shape {truth.shape}; give an image or a volume")
    steps = _steps(spacing, truth.ndim)
    if not scored.all():
        truth, found = _filled(truth, scored, steps), _filled(found, scored, steps)
    weights = pixel_weights(truth, steps, perceptual or Perceptual())
    shade = weights / ((weights[truth] if truth.any() else weights).max() or 1)

    index = None
    if truth.ndim == 3:
        index = int((shade * (scored & (truth != found))).sum(axis=(1, 2)).argmax())
        truth, found, scored, shade = (each[index] for each in (truth, found, scored, shade))
    pixels = _backdrop(image, truth.shape)
    cover = 1 if image is None else 0.5
    pixels[truth & found] += cover * (_rgb(FOUND) - pixels[truth & found])
    for wrong, (least, most) in ((truth & ~found, MISSED), (found & ~truth, ADDED)):
        colours = _rgb(least) + np.minimum(shade[wrong], 1)[:, None] * (_rgb(most) - _rgb(least))
        pixels[wrong] += max(cover, 0.85) * (colours - pixels[wrong])
    pixels[~scored] += cover * (_rgb(IGNORED) - pixels[~scored])
    lines = _trajectories(truth, found, steps) if trajectories and index is None else []
    box = _box((truth | found) & scored)
    return Picture(pixels.round().astype(np.uint8), lines, box, steps[-2] / steps[-1], index)


class Images:
    """The frames that the masks at `reference` belong to. Some may be absent."""

    def __init__(self, reference: StrPath, images: StrPath, stack: Any = None) -> None:
        masks, offered = list_clips(reference, stack), list_clips(images, stack, IMAGES)
        self._items: dict[tuple[str, str], Any] = {}
        for clip, found in zip(masks.clips, match_clips(masks, offered), strict=True):
            items = match_frames(clip, found, masks.form == offered.form == "file") if found else []
            for frame, item in zip(clip.frames, items, strict=False):
                if item is not None:
                    self._items[clip.name, frame] = found, item
        if not self._items:
            raise ValueError(
                f"{images} has no image for any mask in {reference}; name the images' folders and "
                "files as the masks' are named"
            )
        self._only = masks.clips[0].name if len(masks.clips) == 1 else None

    def get(self, sequence: str, frame: str) -> NDArray[Any] | None:
        # A still is a sequence of its own, whose name starts with its folder's.
        for clip in (sequence, sequence.rpartition("/")[0], self._only):
            if clip is not None and (clip, frame) in self._items:
                found, item = self._items[clip, frame]
                picture: NDArray[Any] = found.source.picture(item)
                return picture
        return None


def images_for(report: Report, images: StrPath | None) -> Images | None:
    if images is not None and not report.reference:
        raise ValueError("images need masks in files; for arrays, use plot.errors")
    return None if images is None else Images(report.reference, images, report.settings["stack"])


def _perceptual(metrics: list[Mapping[str, Any]]) -> Perceptual:
    own = next((each for each in metrics if each["family"] == "perceptual"), None)
    return Perceptual(alpha_p=own["alpha_p"], alpha_n=own["alpha_n"]) if own else Perceptual()


def moment_picture(report: Report, moment: Moment, image: ArrayLike | None) -> Picture:
    """Reads the moment's masks again. Raises ValueError or OSError if they are gone or changed."""
    if not report.reference:
        raise ValueError("these masks were scored in memory; give them to plot.errors")
    masks = report.masks(moment.sequence, moment.frame, moment.label)
    metrics = report.settings["metrics"]
    if "fp" in report.frames:
        now: dict[str, float] = {}
        _core.Gauge(["overlap"]).score(masks.reference, masks.prediction, masks.valid, now)
        if any(now[name] != report[name][moment.row] for name in ("tp", "fp", "fn")):
            raise ValueError("the masks have changed since they were scored")
    return error_picture(
        masks.reference,
        masks.prediction,
        image=image,
        valid=masks.valid,
        spacing=masks.spacing,
        perceptual=_perceptual(metrics),
        trajectories=any(each["family"] == "laplace" for each in metrics),
    )
