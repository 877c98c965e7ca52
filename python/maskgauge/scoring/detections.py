"""COCO's mask AP for a validation loop, an image at a time."""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from maskgauge import _core
from maskgauge.errors import InputError
from maskgauge.scoring.results import Scores

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from maskgauge.scoring.aggregation import Columns

BOUNDARY = "boundary_"


def detection_figures(instances: Columns, threads: int = 1) -> tuple[dict[str, float], Columns]:
    """The overall figures of a scorer's columns, and those of each category."""
    overall: dict[str, float] = {}
    classes: Columns = {}
    for prefix in ("", BOUNDARY) if BOUNDARY + "matched" in instances else ("",):
        figures, rows = _core.detection_figures(instances, bool(prefix), threads)
        names = [prefix + name for name in _core.DETECTION_FIGURES]
        overall |= zip(names, figures, strict=True)
        counts = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3)
        classes |= zip(("label", "references", "detections"), counts.T, strict=True)
        classes |= zip(names, np.reshape([x[3] for x in rows], (-1, len(names))).T, strict=True)
    return overall, classes


def _masks(masks: Any, name: str) -> list[Any]:
    if isinstance(masks, (list, tuple)):
        return list(masks)
    stack = masks if isinstance(masks, Mapping) else _core.as_array(masks, name)
    if isinstance(stack, np.ndarray):
        stack = stack[:, 0] if stack.ndim == 4 and stack.shape[1] == 1 else stack
        if stack.ndim == 3 or not stack.size:
            return list(stack)
    raise InputError(f"{name} must hold a mask for each instance: (N, H, W), or a list of masks")


def _values(given: Any, count: int, name: str, default: Any) -> list[Any]:
    if given is None:
        return [default] * count
    values = _core.as_array(given, name)
    if values.shape != (count,):
        raise InputError(f"{name} has the shape {values.shape}, but there are {count} masks")
    if type(default) is int and (values != values.astype(np.int64)).any():
        raise InputError(f"{name} must be whole numbers")
    return list(values.astype(type(default)).tolist())


class DetectionScorer:
    """The figures of COCO's kit for masks, with no files in between.

    It keeps 80 bytes for each instance, and no pixels. Scorers can be pickled and merged, so each
    process may score its own images.

    Args:
        boundary: Whether to give Boundary AP too, or the rim's width as a share of the diagonal.

    Examples:
        >>> import numpy as np
        >>> masks = np.zeros((2, 8, 8), bool)
        >>> masks[0, :4], masks[1, 4:] = True, True
        >>> scorer = DetectionScorer()
        >>> scorer.update(masks[:1], masks, confidences=[0.6, 0.9])
        >>> scorer.summary()["ap"]
        0.5
    """

    def __init__(self, *, boundary: bool | float = False) -> None:
        self._width = None if boundary is False else 0.02 if boundary is True else float(boundary)
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        """Forgets all images.

        Examples:
            >>> scorer = DetectionScorer()
            >>> scorer.update([[[1]]], [[[1]]], [0.9])
            >>> scorer.reset()
            >>> scorer.summary()["ap"]
            -1.0
        """
        self._core = _core.DetectionScorer(False, self._width)

    def update(
        self,
        references: Any,
        predictions: Any,
        confidences: ArrayLike,
        *,
        reference_categories: ArrayLike | None = None,
        prediction_categories: ArrayLike | None = None,
        crowds: ArrayLike | None = None,
        areas: ArrayLike | None = None,
        image: int | None = None,
    ) -> None:
        """Adds one image. If it raises, nothing is added.

        Args:
            references: A binary mask for each object: an (N, H, W) array or tensor, or a list of
                arrays or COCO RLE dicts. They may overlap, and there may be none.
            predictions: The same for the detections.
            confidences: One for each detection.
            reference_categories: A whole number for each object. Without them all are of one kind.
            prediction_categories: The same for each detection.
            crowds: Whether each object is a crowd, which excuses the detections on it.
            areas: The area that makes each object small, medium or large. By default its pixels.
            image: The image's id, which orders equal confidences as the kit does, whichever
                process sees the image. An id that comes twice is refused.

        Examples:
            >>> scorer = DetectionScorer()
            >>> scorer.update([[[1, 1]]], [[[1, 1]]], [0.9], image=7,
            ...               reference_categories=[3], prediction_categories=[4])
            >>> scorer.summary()["ap"]
            0.0
        """
        truths, found = _masks(references, "references"), _masks(predictions, "predictions")
        one_sided = (reference_categories is None) != (prediction_categories is None)
        if one_sided and (truths if reference_categories is None else found):
            raise InputError("give the categories of both sides, or of neither")
        count = len(truths)
        truth_rows = zip(
            _values(reference_categories, count, "reference_categories", 1),
            [1.0] * count,
            _values(areas, count, "areas", math.nan),
            _values(crowds, count, "crowds", False),
            strict=True,
        )
        categories = _values(prediction_categories, len(found), "prediction_categories", 1)
        scores = _values(confidences, len(found), "confidences", 1.0)
        rows = [(x, y, math.nan, False) for x, y in zip(categories, scores, strict=True)]
        number = None if image is None else operator.index(image)
        with self._lock:
            try:
                self._core.update(truths, list(truth_rows), found, rows, number)
            except ValueError as error:
                raise InputError(str(error)) from None

    def merge(self, other: DetectionScorer) -> Self:
        """Adds the images of another scorer with the same settings.

        Args:
            other: It stays as it is.

        Returns:
            This scorer.

        Examples:
            >>> first, second = DetectionScorer(), DetectionScorer()
            >>> first.update([[[1]]], [[[1]]], [0.9], image=1)
            >>> second.update([[[1]]], [], [], image=2)
            >>> first.merge(second).summary()["ar100"]
            0.5
        """
        if other is self:
            raise InputError("a scorer cannot merge with itself")
        copy = DetectionScorer()
        copy.__setstate__(other.__getstate__())
        with self._lock:
            try:
                self._core.merge(copy._core)
            except ValueError as error:
                raise InputError(str(error)) from None
        return self

    def summary(self) -> Scores:
        """The kit's twelve figures, and with `boundary` the same as `boundary_ap` and so on.

        Returns:
            `ap`, `ap50`, `ap75`, `ap_small`, `ap_medium`, `ap_large`, `ar1`, `ar10`, `ar100`,
            `ar_small`, `ar_medium` and `ar_large`. One that no object counts for is -1.

        Examples:
            >>> scorer = DetectionScorer()
            >>> scorer.update([[[1, 1, 1, 1]]], [[[1, 1, 0, 0]]], [0.9])
            >>> round(scorer.summary()["ap50"], 6), scorer.summary()["ap_large"]
            (1.0, -1.0)
        """
        scores = Scores(detection_figures(self.__getstate__()[1])[0])
        scores.metrics = ()
        return scores

    def classes(self) -> Columns:
        """Each category's figures.

        Returns:
            The columns `label`, `references`, `detections` and those of `summary`.

        Examples:
            >>> scorer = DetectionScorer()
            >>> scorer.update([[[1]]], [], [], reference_categories=[5])
            >>> scorer.classes()["label"].tolist(), scorer.classes()["ap"].tolist()
            ([5], [0.0])
        """
        return detection_figures(self.__getstate__()[1])[1]

    def __getstate__(self) -> tuple[float | None, Columns, set[int]]:
        with self._lock:
            return self._width, self._core.columns(), self._core.images()

    def __setstate__(self, state: tuple[float | None, Columns, set[int]]) -> None:
        self._width, self._lock = state[0], threading.Lock()
        self.reset()
        self._core.restore(*state[1:])
