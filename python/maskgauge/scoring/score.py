"""Scoring an image, a label image or a whole sequence in one call."""

from __future__ import annotations

import itertools
import operator
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

from maskgauge import _core
from maskgauge.scoring.axes import Stack, check_no_channels, paired_frames
from maskgauge.scoring.metrics import Labels, Mask, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Scores, Table
from maskgauge.scoring.soft import Scale

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# A batch is long enough to repay starting the threads, and Ctrl-C is seen between batches.
BATCH_SECONDS = 0.2
MOST_FRAMES_PER_THREAD = 256


def score(
    reference: Mask,
    prediction: Mask,
    metrics: Metrics = None,
    *,
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    stack: Literal["volume"] | None = None,
    threshold: float | None = None,
    white: float | None = None,
    reference_white: float | None = None,
    trimap: ArrayLike | None = None,
    threads: int | None = None,
) -> Scores:
    """Scores one binary image or volume, or a soft mask, against its reference.

    Args:
        reference: The true mask: zero and at most one other value. It may be any array, a
            `Reference`, or a COCO run-length code. An axis of length 1 is no axis.
        prediction: The mask to judge, of the same shape.
        metrics: The families, by name or as objects such as `Perceptual(alpha_t=0)`. A score's
            name stands for its family. The default is overlap and perceptual.
        ignore: Reference values whose pixels are not scored.
        valid: A mask of the pixels to score.
        spacing: The size of a pixel: one number, or one per axis.
        stack: "volume" says that a shape such as (height, width, 3) has no channels. So does a
            spacing with three values.
        threshold: Cuts a soft prediction for the families that score binary masks. The object is
            all from this value up. A value of at most 1 is a share of white.
        white: The prediction's fully opaque level. By default it is 255 for uint8, 65535 for
            uint16, and else 1.
        reference_white: The same for the reference of a soft family.
        trimap: Black, white and one grey. The matte errors count only where it is grey.
        threads: The most threads to use. By default, all cores. The result does not depend on it.

    Returns:
        The scores by name.

    Raises:
        InputError: The masks or the options cannot be used as they are.

    Examples:
        >>> score([[0, 1, 1, 0]], [[0, 1, 0, 0]])["iou"]
        0.5
    """
    gauge = make_gauge(metrics, ignore=ignore, spacing=spacing, threads=threads)
    check_no_channels(reference, gauge, stack)
    if not (threshold is white is reference_white is trimap is None):
        scale = Scale(threshold, white, reference_white).checked(gauge)
        reference, prediction = scale.pair(gauge, reference, prediction, trimap)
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
    stack: Literal["volume"] | None = None,
    threads: int | None = None,
) -> Table:
    """Scores each label of an image or volume as a binary mask of its own.

    Args:
        reference: The true labels, as whole numbers.
        prediction: The labels to judge. Equal values are the same object.
        metrics: The families, as in `score`.
        labels: The values to score. "all" is every non-zero value of either mask.
        ignore: Reference values whose pixels are not scored.
        valid: A mask of the pixels to score.
        spacing: The size of a pixel: one number, or one per axis.
        stack: As in `score`.
        threads: The most threads to use. By default, all cores.

    Returns:
        A row for each label, ascending.

    Examples:
        >>> score_labels([[1, 1, 2, 2]], [[1, 1, 2, 0]])["iou"].tolist()
        [1.0, 0.5]
    """
    gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
    check_no_channels(reference, gauge, stack)
    scorer = _core.Scorer(gauge)
    scorer.record(gauge.measure(reference, prediction, valid, still=True))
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
    stack: Stack = None,
    threshold: float | None = None,
    white: float | None = None,
    reference_white: float | None = None,
    trimap: ArrayLike | Iterable[ArrayLike] | None = None,
    threads: int | None = None,
) -> Table:
    """Scores consecutive frames, with the temporal terms.

    Args:
        references: The true masks, as a (frames, height, width) array or from any iterable.
        predictions: As many masks to judge.
        metrics: The families, as in `score`.
        labels: "all" or a list, as in `score_labels`. By default the masks are binary.
        ignore: Reference values whose pixels are not scored.
        valid: The pixels to score: one (height, width) mask for all frames, or a mask for each.
        spacing: The size of a pixel: one number, or one per axis of a frame.
        stack: For shapes that seem to include channels. "frames" says that a 3D array holds
            frames, and "volume" that each frame is a volume.
        threshold: Where to cut soft predictions, as in `score`.
        white: The predictions' fully opaque level, as in `score`.
        reference_white: The same for the references.
        trimap: One trimap for all frames, or one for each, as in `score`.
        threads: The most threads to use. By default, all cores.

    Returns:
        A row for each frame and object.

    Examples:
        >>> score_sequence([[[1, 0]], [[1, 0]]], [[[1, 0]], [[0, 0]]])["quality"].tolist()
        [1.0, 0.0]
    """
    gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
    scorer = _core.Scorer(gauge)
    scale = Scale(threshold, white, reference_white).checked(gauge)
    frames, stored = paired_frames(references, predictions, valid, gauge, stack, scale, trimap)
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
