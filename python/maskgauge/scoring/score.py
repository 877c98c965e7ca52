"""Scoring an image, a label image or a whole sequence in one call."""

from __future__ import annotations

import itertools
import operator
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from maskgauge import _core
from maskgauge.scoring.metrics import Labels, Mask, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Scores, Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# A batch is long enough to repay starting the threads, and Ctrl-C is seen between batches.
BATCH_SECONDS = 0.2
MOST_FRAMES_PER_THREAD = 256
MOST_CHANNELS = 4


def score(
    reference: Mask,
    prediction: Mask,
    metrics: Metrics = None,
    *,
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    threads: int | None = None,
) -> Scores:
    """Scores one binary image or volume against its reference.

    `metrics` lists families, by name or as objects such as `Perceptual(alpha_t=0)`; the default is
    overlap and perceptual. Pixels are left out where the reference holds a value in `ignore`, and
    where `valid` is false. `spacing` is a pixel's size along each axis.

    >>> score([[0, 1, 1, 0]], [[0, 1, 0, 0]])["iou"]
    0.5
    """
    gauge = make_gauge(metrics, ignore=ignore, spacing=spacing, threads=threads)
    scores = Scores()
    gauge.score(reference, prediction, valid, scores)
    scores.metrics = gauge.metrics
    return scores


def score_labels(
    reference: Mask,
    prediction: Mask,
    metrics: Metrics = None,
    *,
    labels: Labels = "all",
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    threads: int | None = None,
) -> Table:
    """Scores each label of an image or volume: a row per label, ascending.

    "all" is every non-zero value of either mask. The other arguments are those of `score`.

    >>> score_labels([[1, 1, 2, 2]], [[1, 1, 2, 0]])["iou"].tolist()
    [1.0, 0.5]
    """
    gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
    scorer = _core.Scorer(gauge)
    scorer.record(gauge.measure(reference, prediction, valid))
    return Table(scorer, gauge)


def score_sequence(
    references: ArrayLike | Iterable[Mask],
    predictions: ArrayLike | Iterable[Mask],
    metrics: Metrics = None,
    *,
    labels: Labels = None,
    ignore: int | Iterable[int] = (),
    valid: Mask | Iterable[Mask] | None = None,
    spacing: Spacing = None,
    threads: int | None = None,
) -> Table:
    """Scores consecutive frames, with the temporal terms: a row per frame and object.

    Frames come as a (T, H, W) array or from any iterable. The masks are binary unless `labels` is
    "all" or a list. `valid` is one (H, W) mask for all frames, or a mask per frame. The other
    arguments are those of `score`.

    >>> score_sequence([[[1, 0]], [[1, 0]]], [[[1, 0]], [[0, 0]]])["quality"].tolist()
    [1.0, 0.0]
    """
    gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
    scorer = _core.Scorer(gauge)
    sources = {
        "references": frames_of(references, "references"),
        "predictions": frames_of(predictions, "predictions"),
    }
    frames: Iterator[Any]
    if _is_one_image(valid):
        frames = ((*pair, valid) for pair in in_step(sources))
    else:
        sources["valid"] = frames_of(valid, "valid")
        frames = in_step(sources)

    from numpy import ndarray

    # An iterator may hand out one buffer again and again, so its frames cannot wait for others.
    stored = all(isinstance(each, (list, tuple, ndarray)) for each in sources.values())
    if stored:
        _push_in_batches(scorer, frames, operator.index(threads or _core.default_threads()))
    else:
        for frame in frames:
            scorer.push_all([frame])
    return Table(scorer, gauge)


def _push_in_batches(scorer: _core.Scorer, frames: Iterator[Any], threads: int) -> None:
    each = 1
    while batch := list(itertools.islice(frames, each * threads)):
        start = time.perf_counter()
        scorer.push_all(batch)
        fitting = each * BATCH_SECONDS / (time.perf_counter() - start + 1e-9)
        each = max(1, min(int(fitting), 16 * each, MOST_FRAMES_PER_THREAD))


def is_array(value: object) -> bool:
    protocols = ("__array__", "__array_interface__", "__dlpack__")
    return isinstance(value, memoryview) or any(hasattr(value, name) for name in protocols)


def _is_one_image(valid: Any) -> bool:
    if isinstance(valid, Sequence) and len(valid) and not isinstance(valid, memoryview):
        from numpy import ndim

        return ndim(valid[0]) == 1
    if is_array(valid):
        return _core.as_array(valid, "valid").ndim == 2
    return isinstance(valid, Mapping) or not isinstance(valid, Iterable)


def frames_of(source: Any, name: str) -> Iterable[Any]:
    from numpy import dtype

    if is_array(source) and getattr(source, "dtype", None) != dtype(object):
        # An array that lives in a file, as in HDF5 or Zarr, is read a frame at a time.
        frames = source if hasattr(source, "chunks") else _core.as_array(source, name)
        if frames.ndim not in (3, 4):
            raise ValueError(
                f"{name} has the shape {frames.shape}; give (frames, height, width), "
                "or use score() for a single image"
            )
        if frames.ndim == 4 and min(frames.shape[1], frames.shape[3]) <= MOST_CHANNELS:
            raise ValueError(
                f"{name} has the shape {frames.shape}, which seems to include channels; give "
                "(frames, height, width), or if each frame is a volume, a list of them"
            )
        return frames
    if isinstance(source, (str, Mapping)) or not isinstance(source, Iterable):
        raise TypeError(
            f"{name} must be a (frames, height, width) array or an iterable of masks, "
            f"got {type(source).__name__}; for files, use evaluate()"
        )
    return source


def in_step(sources: dict[str, Iterable[Any]]) -> Iterator[tuple[Any, ...]]:
    ended = object()
    for index, frame in enumerate(itertools.zip_longest(*sources.values(), fillvalue=ended)):
        for name, mask in zip(sources, frame, strict=True):
            if mask is ended:
                raise ValueError(
                    f"{name} ends after {index} frames, before the others; "
                    f"give {' and '.join(sources)} the same length"
                )
        yield frame
