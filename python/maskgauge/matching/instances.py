"""Matching the instances of two masks that number them independently."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from maskgauge import _core
from maskgauge.display import Printable, Tabular
from maskgauge.errors import EncodingError, OptionError, Remedy
from maskgauge.matching.results import Figures, Listing
from maskgauge.matching.totals import as_thresholds, grouped_scores
from maskgauge.scoring.axes import check_no_channels, shape_of
from maskgauge.scoring.metrics import Mask, Metrics, Spacing, make_gauge

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Segments: TypeAlias = Iterable[Mapping[str, Any]]

FULL_CONNECTIVITY = 3


class Matches(Printable):
    """What `match` and `match_segments` found, in one image or, once merged, in many.

    Attributes:
        thresholds: Those that were asked for. `pairs` and `summary` are at the first.

    Examples:
        >>> found = match([1, 1, 1, 0, 2], [0, 7, 7, 0, 0], threshold=[0.5, 0.75])
        >>> found.pairs["prediction"].tolist()
        [7, 0]
        >>> found.by_threshold()["tp"].tolist()
        [1, 0]
    """

    def __init__(
        self,
        thresholds: Sequence[float],
        images: list[list[_core._Matching]],
        family_scores: Sequence[str],
        rule: object,
    ) -> None:
        self.thresholds = tuple(thresholds)
        self._images, self._family_scores, self._rule = images, tuple(family_scores), rule

    @property
    def pairs(self) -> Listing:
        """A row for each match, missed instance and false instance.

        The columns are `image`, `reference` and `prediction` (the labels, with 0 for none),
        `category`, `reference_pixels`, `prediction_pixels`, `iou`, `dice`, and the families'
        scores. An instance without a match is scored against an empty mask.
        """
        import numpy as np

        pairs, values, _ = zip(*(image[0] for image in self._images), strict=True)
        counts = [len(each) for each in values]
        own = {name: np.concatenate([each[name] for each in pairs]) for name in pairs[0]}
        families = dict(zip(self._family_scores, np.concatenate(values).T, strict=True))
        return Listing({"image": np.repeat(np.arange(len(counts)), counts)} | own | families)

    def summary(self) -> Figures:
        """The scores of all images together. Categories are scored apart, and then averaged.

        Returns:
            `tp`, `fp` and `fn`, which count instances; `precision`, `recall`, `f1`, `sq`, `pq` and
            `threat_score`; and the means of `dice` and of the families' scores over the matches.
            With no instance on either side, all but the counts are NaN.
        """
        return Figures(self._scores()[1])

    def per_class(self) -> Listing:
        """Scores each category of `match_segments`.

        Returns:
            The column `label`, and those of `summary`.
        """
        return Listing(self._scores()[0])

    def at(self, threshold: float) -> Matches:
        """Picks one of the thresholds.

        Args:
            threshold: One of `thresholds`.

        Returns:
            The matches at that threshold alone.
        """
        for index, own in enumerate(self.thresholds):
            if math.isclose(own, threshold):
                images = [[image[index]] for image in self._images]
                return Matches([own], images, self._family_scores, self._rule)
        raise OptionError(f"the thresholds are {self.thresholds}, and {threshold} is not one")

    def by_threshold(self) -> Listing:
        """Summarizes every threshold.

        Returns:
            The column `threshold`, and those of `summary`.
        """
        import numpy as np

        rows = [{"threshold": each, **self.at(each).summary()} for each in self.thresholds]
        return Listing({name: np.array([row[name] for row in rows]) for name in rows[0]})

    def merge(self, other: Matches) -> None:
        """Adds more images, so that the scores are those of a data set.

        Args:
            other: What was found with the same metrics, thresholds and rule.
        """
        if not isinstance(other, Matches):
            raise TypeError(f"other must be a Matches, got {type(other).__name__}")
        if (self.thresholds, self._rule) != (other.thresholds, other._rule):
            raise OptionError("the two were matched with different metrics, thresholds or rules")
        self._images += other._images

    def tabular(self) -> Tabular:
        return self.by_threshold().tabular()

    def _scores(self) -> tuple[dict[str, NDArray[Any]], dict[str, float]]:
        import numpy as np

        totals = np.concatenate([image[0][2] for image in self._images])
        return grouped_scores(totals, totals[:, 0], self._family_scores)


def match(
    reference: Mask,
    prediction: Mask,
    metrics: Metrics = None,
    *,
    threshold: float | Iterable[float] = 0.5,
    by: Literal["iou", "dice"] = "iou",
    components: bool = False,
    connectivity: int | None = None,
    ignore: int | Iterable[int] = (),
    valid: Mask | None = None,
    spacing: Spacing = None,
    stack: Literal["volume"] | None = None,
    threads: int | None = None,
) -> Matches:
    """Matches the instances of an image or a volume one to one, whatever their numbers.

    Args:
        reference: A label for each true instance, on a background of 0.
        prediction: The same for the predicted instances.
        metrics: Families to score on each pair, as for `score`. The default is none.
        threshold: The least IoU or Dice of a match, or several to try. At 0, any overlap will do.
        by: With "iou" there are as many matches as can be, as in StarDist and Cellpose. With
            "dice" their sum of Dice is the largest, as in BraTS.
        components: Whether the instances are the masks' `connected_components`.
        connectivity: As for `connected_components`.
        ignore: Pixels are void where the reference holds one of these values. A prediction without
            a match is not false if more than half of it lies on void.
        valid: Pixels are also void where this is false.
        spacing: A pixel's size along each axis, for the families.
        stack: "volume" says that a shape such as (H, W, 3) is a volume, and has no channels.
        threads: The most to use. The default is every core.

    Returns:
        The pairs and their scores.

    Examples:
        >>> found = match([[1, 1, 0, 2, 2]], [[9, 9, 0, 0, 0]])
        >>> [found.summary()[name] for name in ("tp", "fp", "fn", "sq")]
        [1, 0, 1, 1.0]
    """
    if by not in ("iou", "dice"):
        raise OptionError(f"by is {by!r}; give 'iou' or 'dice'")
    if connectivity is not None and not components:
        raise OptionError("connectivity has no effect unless components=True")
    if stack is not None or len(shape_of(reference)) == 3:
        check_no_channels(reference, make_gauge(None, spacing=spacing), stack)
    for mask in () if components else (reference, prediction):
        if getattr(getattr(mask, "dtype", None), "kind", "") == "b" and is_scattered(mask):
            raise EncodingError(
                "a mask is of type bool, so all of its separate objects would be one instance",
                Remedy("use {} to take each for an instance", components=True),
                Remedy("convert it to integers if they are one"),
            )
    thresholds, families = as_thresholds(threshold), _families(metrics)
    rule = (by == "dice", bool(components), _as_connectivity(connectivity))
    ignore = () if ignore is None else ignore
    matcher = _core.Matcher(families, thresholds, *rule, ignore, spacing, threads)
    found = matcher.match(reference, prediction, valid)
    return Matches(thresholds, [found], [x.name for x in matcher.columns], (families, rule))


def match_segments(
    reference: Mask,
    reference_segments: Segments,
    prediction: Mask,
    predicted_segments: Segments,
    metrics: Metrics = None,
    *,
    threads: int | None = None,
) -> Matches:
    """Matches the segments of a panoptic image by COCO's rules, for panoptic quality.

    Args:
        reference: The id of each pixel's segment, with 0 for void.
        reference_segments: COCO's `segments_info`: an `id` and a `category_id` for each segment,
            and `iscrowd` where it applies.
        prediction: The predicted ids, with 0 for none.
        predicted_segments: The same list for the prediction.
        metrics: Families to score on each pair, as for `score`. The default is none.
        threads: The most to use. The default is every core.

    Returns:
        The pairs and their scores.

    Examples:
        >>> sky = [{"id": 5, "category_id": 1}]
        >>> match_segments([5, 5, 5, 5, 0], sky, [0, 5, 5, 5, 5], sky).summary()["pq"]
        0.75
    """
    families = _families(metrics)
    matcher = _core.Matcher(families, [0.5], False, False, FULL_CONNECTIVITY, (), None, threads)
    found = matcher.match_segments(
        reference, _as_tuples(reference_segments), prediction, _as_tuples(predicted_segments)
    )
    return Matches([0.5], [[found]], [x.name for x in matcher.columns], (families, "panoptic"))


def connected_components(mask: Mask, connectivity: int | None = None) -> NDArray[np.int32]:
    """Numbers the connected sets of pixels that hold one non-zero value, as `match` does.

    Args:
        mask: An image or a volume.
        connectivity: Along how many axes neighbours may differ: 1 for faces (4 or 6 neighbours),
            2 for edges too (8 or 18). The default is all (8 or 26).

    Returns:
        Each pixel's component. They count from 1 in the order of their first pixels, as those of
        `skimage.measure.label` do.

    Examples:
        >>> connected_components([[1, 0, 0, 1], [0, 1, 0, 2]]).tolist()
        [[1, 0, 0, 2], [0, 1, 0, 3]]
    """
    import numpy as np

    return _core.connected_components(mask, _as_connectivity(connectivity)).unpack(np.int32)


def is_scattered(mask: Mask) -> bool:
    """Whether a mask has several components."""
    return len(_core.connected_components(mask, FULL_CONNECTIVITY).values) > 1


def _as_connectivity(connectivity: int | None) -> int:
    if connectivity not in (None, 1, 2, FULL_CONNECTIVITY):
        raise OptionError(
            f"connectivity is {connectivity!r}; give along how many axes neighbours may differ: "
            "1 (4 or 6 neighbours), 2 (8 or 18) or 3 (26)"
        )
    return int(connectivity or FULL_CONNECTIVITY)


def _families(metrics: Metrics) -> tuple[dict[str, Any], ...]:
    if metrics is None or (isinstance(metrics, (list, tuple)) and not metrics):
        return ()
    return tuple(make_gauge(metrics).metrics)


def _as_tuples(segments: Segments) -> list[tuple[int, int, bool]]:
    try:
        rows = [(int(x["id"]), int(x["category_id"]), bool(x.get("iscrowd"))) for x in segments]
    except (KeyError, TypeError, IndexError) as error:
        raise TypeError("each segment must be a dict with an id and a category_id") from error
    if any(abs(number) >= 2**53 for row in rows for number in row):
        raise OptionError("a segment's id or category_id is past the limit of 2^53")
    return rows
