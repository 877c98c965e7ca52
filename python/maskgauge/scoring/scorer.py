"""Scoring a stream of frames in constant memory."""

from __future__ import annotations

from collections.abc import Iterable
from copy import deepcopy
from typing import TYPE_CHECKING, Literal, Self

from maskgauge import _core
from maskgauge.errors import InputError, Remedy
from maskgauge.scoring.axes import (
    ONE_CHANNEL,
    ends_in_channels,
    is_3d,
    paired_frames,
    says_volume,
    shape_of,
)
from maskgauge.scoring.metrics import Labels, Mask, Metrics, Spacing, make_gauge
from maskgauge.scoring.results import Scores, Summary, Table
from maskgauge.scoring.soft import NO_SCALE, Scale

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class _Stream:
    def __init__(
        self, gauge: _core.Gauge, stack: Literal["volume"] | None, scale: Scale = NO_SCALE
    ) -> None:
        self._gauge = gauge
        self._scale = scale.checked(gauge)
        self._metrics = gauge.metrics
        self._volumes = says_volume(gauge, stack)
        self._scorer = _core.Scorer(gauge)

    def __copy__(self) -> Self:
        return deepcopy(self)  # A shallow copy would add its frames to this scorer too.

    def _check_one_frame(self, reference: Mask) -> None:
        if not self._volumes and is_3d(shape := shape_of(reference)):
            raise InputError(
                f"reference has the shape {shape}, but update() takes one image",
                ONE_CHANNEL
                if ends_in_channels(shape)
                else Remedy("give a batch to update_batch()"),
                Remedy("make the scorer with {} if it is a volume", stack="volume"),
            )

    def update_batch(
        self,
        references: ArrayLike | Iterable[Mask],
        predictions: ArrayLike | Iterable[Mask],
        *,
        valid: Mask | Iterable[Mask] | None = None,
        trimap: ArrayLike | Iterable[ArrayLike] | None = None,
    ) -> Table:
        """Scores unrelated images or volumes, such as a validation batch, on all threads.

        Each is a sequence of its own, so there are no temporal terms, and any open sequence ends.
        A batch that is refused leaves the scorer as it was.

        Args:
            references: The true masks: (B, H, W), (B, D, H, W) or a list. A channel axis of
                length 1 may follow B.
            predictions: As many masks to judge.
            valid: The pixels to score: one (H, W) mask for all, or a mask for each.
            trimap: For the matte errors: one trimap for all, or one for each.

        Returns:
            A row for each image and object. `frame` is the image's place in the batch.

        Examples:
            >>> scorer = Scorer()
            >>> scorer.update_batch([[[1, 1]], [[1, 1]]], [[[1, 1]], [[1, 0]]])["iou"].tolist()
            [1.0, 0.5]
            >>> scorer.summary()["iou"]
            0.75
        """
        import numpy as np

        stack: Literal["volume"] | None = "volume" if self._volumes else None
        frames, stored = paired_frames(
            references, predictions, valid, self._gauge, stack, self._scale, trimap
        )
        batches: list[_core.Measurements] = []
        for part in [list(frames)] if stored else ([frame] for frame in frames):
            try:
                batches.append(self._gauge.measure_all([(r, c, v, False) for r, c, v in part]))
            except _core.FrameError as refused:
                raise refused.error.within(f"image {len(batches) + refused.index}") from None
        self._scorer.end_sequence()
        for first, batch in enumerate(batches):
            self._scorer.record_all(batch, np.arange(first, first + len(batch)), True)
        curves = [row for batch in batches for row in batch.curves]
        return Table(self._scorer, self._gauge, len(curves), of_cases=True, curves=curves)

    def end_sequence(self) -> None:
        """Closes the current objects: the next frame starts a new sequence.

        Examples:
            >>> scorer = Scorer()
            >>> for prediction in ([[1, 1]], [[1, 0]]):
            ...     _ = scorer.update([[1, 1]], prediction)
            ...     scorer.end_sequence()
            >>> scorer.summary().objects
            2
        """
        self._scorer.end_sequence()

    def summary(self) -> Summary:
        """Sums up all that was seen so far. The scorer can go on afterwards.

        Returns:
            The means over frames, then over objects.

        Examples:
            >>> scorer = Scorer()
            >>> _ = scorer.update([[1, 1]], [[1, 0]])
            >>> scorer.summary()["iou"]
            0.5
        """
        return Summary(self._scorer.summary(), self._gauge)

    def reset(self) -> None:
        """Forgets every frame.

        Examples:
            >>> scorer = Scorer()
            >>> _ = scorer.update([[1, 1]], [[1, 0]])
            >>> scorer.reset()
            >>> scorer.summary().frames
            0
        """
        self._scorer.reset()

    def merge(self, other: _Stream) -> None:
        """Adds the sequences that another scorer has seen, as whole ones.

        Args:
            other: A scorer with the same settings, such as one from another process.

        Examples:
            >>> one, other = Scorer(), Scorer()
            >>> _ = one.update([[1, 1]], [[1, 1]]), other.update([[1, 1]], [[1, 0]])
            >>> one.merge(other)
            >>> one.summary()["iou"]
            0.75
        """
        if not isinstance(other, _Stream):
            raise TypeError(f"other must be a {type(self).__name__}, got {type(other).__name__}")
        if other._scale != self._scale:
            raise InputError(
                "other differs in its threshold or whites",
                Remedy("merge only scorers that have the same settings"),
            )
        self._scorer.merge(other._scorer)


class Scorer(_Stream):
    """Scores binary or soft masks frame by frame, in constant memory. It can be pickled.

    Args:
        metrics: The families, as in `score`.
        ignore: Reference values whose pixels are not scored.
        spacing: The size of a pixel: one number, or one per axis.
        stack: "volume" says that each frame is a volume. So does a spacing with three values.
            Otherwise `update` refuses a 3D array, which might be a batch.
        threshold: Where to cut soft predictions, as in `score`.
        white: The predictions' fully opaque level, as in `score`.
        reference_white: The same for the references.
        threads: The most threads to use. By default, all cores.

    Examples:
        >>> scorer = Scorer(["perceptual"])
        >>> scorer.update([[0, 1]], [[0, 1]])["zeta"]
        0.5
        >>> scorer.summary()["quality"]
        1.0
    """

    def __init__(
        self,
        metrics: Metrics = None,
        *,
        ignore: int | Iterable[int] = (),
        spacing: Spacing = None,
        stack: Literal["volume"] | None = None,
        threshold: float | None = None,
        white: float | None = None,
        reference_white: float | None = None,
        threads: int | None = None,
    ) -> None:
        gauge = make_gauge(metrics, ignore=ignore, spacing=spacing, threads=threads)
        super().__init__(gauge, stack, Scale(threshold, white, reference_white))

    def update(
        self,
        reference: Mask,
        prediction: Mask,
        *,
        valid: Mask | None = None,
        frame: int | None = None,
        trimap: ArrayLike | None = None,
    ) -> Scores:
        """Scores the next frame. A frame that is refused leaves the scorer as it was.

        Args:
            reference: The true mask.
            prediction: The mask to judge.
            valid: A mask of the pixels to score.
            frame: The frame's number, by default one past the last. A gap restarts the temporal
                terms.
            trimap: Limits the matte errors to its grey pixels.

        Returns:
            The frame's scores by name.

        Examples:
            >>> Scorer().update([[1, 1]], [[1, 0]])["iou"]
            0.5
        """
        self._check_one_frame(reference)
        if trimap is not None or self._scale != NO_SCALE:
            reference, prediction = self._scale.pair(self._gauge, reference, prediction, trimap)
        scores = Scores()
        self._scorer.update(reference, prediction, valid, frame, scores)
        scores.metrics = self._metrics
        return scores


class LabelScorer(_Stream):
    """A `Scorer` for label images. A label is the same object in every frame of a sequence.

    Args:
        metrics: The families, as in `score`.
        labels: The values to score. "all" is every non-zero value of either mask.
        ignore: Reference values whose pixels are not scored.
        spacing: The size of a pixel: one number, or one per axis.
        stack: As in `Scorer`.
        threads: The most threads to use. By default, all cores.

    Examples:
        >>> scorer = LabelScorer(["overlap"])
        >>> _ = scorer.update([[1, 1, 2, 2]], [[1, 1, 2, 0]])
        >>> scorer.summary()["iou"]
        0.75
    """

    def __init__(
        self,
        metrics: Metrics = None,
        *,
        labels: Labels = "all",
        ignore: int | Iterable[int] = (),
        spacing: Spacing = None,
        stack: Literal["volume"] | None = None,
        threads: int | None = None,
    ) -> None:
        gauge = make_gauge(metrics, labels=labels, ignore=ignore, spacing=spacing, threads=threads)
        super().__init__(gauge, stack)

    def update(
        self,
        reference: Mask,
        prediction: Mask,
        *,
        valid: Mask | None = None,
        frame: int | None = None,
    ) -> Table:
        """Scores the next frame. A frame that is refused leaves the scorer as it was.

        Args:
            reference: The true labels.
            prediction: The labels to judge.
            valid: A mask of the pixels to score.
            frame: The frame's number, as in `Scorer.update`.

        Returns:
            A row for each object.

        Examples:
            >>> LabelScorer().update([[1, 1, 2, 2]], [[1, 1, 2, 0]])["iou"].tolist()
            [1.0, 0.5]
        """
        self._check_one_frame(reference)
        self._scorer.push(reference, prediction, valid, frame)
        return Table(self._scorer, self._gauge, length=1)
