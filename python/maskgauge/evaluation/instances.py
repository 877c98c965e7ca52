"""The methods that match the instances of each case: cells, lesions and panoptic segments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge.errors import EncodingError, OptionError, Remedy
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.pooling import lengths_of, naming_frame, stacked
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.files.encoding.rules import SIDE_NAMES, VOID
from maskgauge.files.formats.panoptic import Category, PanopticFiles
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair
from maskgauge.matching.instances import FULL_CONNECTIVITY, is_scattered
from maskgauge.protocols.instances import figure_kinds, pair_families, thresholds_of
from maskgauge.scoring.aggregation import Columns, Pool

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The one class of a protocol that has no others.
_OBJECTS = 1

_Spacing: TypeAlias = Sequence[float] | None
# What is added to the pairs' categories to give their label, and a matching for each threshold.
_ClassMatchings: TypeAlias = "tuple[int, list[_core._Matching]]"


class _Case(NamedTuple):
    pairs: Columns  # at the first threshold
    totals: NDArray[np.float64]  # each row starts with its threshold's place
    scattered: tuple[bool, ...]  # whether each side holds one value, in several components


class Instances(Method):
    """Each value is an instance, or with `components` each connected component is."""

    by_dice = False
    keys: tuple[str, ...] | None = ("threshold", "label")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._families = pair_families(settings.metrics)
        self._thresholds = thresholds_of(vars(settings))
        self._components = settings.components
        self._scores = [x.name for x in self.matcher(None, 1).columns]
        self.check_options()

    def check_options(self) -> None:
        if self.settings.listed_labels:
            raise OptionError(
                "the two sides number their instances independently, so labels cannot be chosen",
                Remedy("leave out {}", labels=None),
                Remedy("use {} to match the components of some classes", protocol="lesions"),
            )

    def families_of(self, label: int) -> list[dict[str, Any]]:
        return self._families

    def matcher(self, spacing: _Spacing, threads: int, label: int = _OBJECTS) -> _core.Matcher:
        rule = self._thresholds, self.by_dice, self._components, FULL_CONNECTIVITY
        return _core.Matcher(self.families_of(label), *rule, [VOID], spacing, threads)

    def matchings(self, batch: Batch, frame: FramePair) -> Iterator[_ClassMatchings]:
        matcher = self.matcher(frame.spacing, batch.threads)
        yield _OBJECTS, matcher.match(frame.reference, frame.prediction, frame.valid)

    def measure(self, batch: Batch) -> list[_Case]:
        cases = []
        for index, frame in enumerate(batch.frames):
            with naming_frame(batch, index):
                cases.append(self._measure_case(batch, frame))
        return cases

    def _measure_case(self, batch: Batch, frame: FramePair) -> _Case:
        frame = frame._replace(spacing=self.settings.spacing or frame.spacing)
        parts, totals = [], []
        for label, matchings in self.matchings(batch, frame):
            pairs, values, _ = matchings[0]
            own = {"label": pairs.pop("category") + label}
            parts.append(own | pairs | dict(zip(self._scores, values.T, strict=True)))
            for place, (*_, sums) in enumerate(matchings):
                sums[:, 0] += label
                totals.append(np.c_[np.full(len(sums), place), sums])
        rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return _Case(rows, np.concatenate(totals), self.scattered(frame))

    def scattered(self, frame: FramePair) -> tuple[bool, ...]:
        if self._components or self.settings.labels == "all":
            return ()
        return tuple(_has_one_scattered_value(mask) for mask in (frame.reference, frame.prediction))

    def conclude(self, measured: Measured) -> Share:
        cases: list[_Case] = [case for piece in measured.pieces for case in piece]
        is_merged = self.settings.binary or self.settings.threshold is not None
        for side, labels in enumerate((measured.reference_labels, measured.prediction_labels)):
            if len(labels) == 1 and any(x.scattered and x.scattered[side] for x in cases):
                raise EncodingError(
                    f"{measured.clip.name}: the {SIDE_NAMES[side]} is binary, so all of an image's "
                    "separate objects would be one instance",
                    Remedy("use {} to take each for an instance", components=True),
                    *[Remedy("{} if they are one", labels="all")] * (not is_merged),
                )
        owners, _ = stacked([case.pairs["label"] for case in cases])
        rows = {"sequence": owners, "frame": np.array(measured.clip.frames, object)[owners]}
        rows |= {x: np.concatenate([case.pairs[x] for case in cases]) for x in cases[0].pairs}
        rows["counted"] = rows["iou"] > 0
        owners, totals = stacked([case.totals for case in cases])
        pool = {"sequence": owners, "threshold": totals[:, 0].astype(np.int64)}
        pool |= {"label": totals[:, 1].astype(np.int64), "sums": totals[:, 2:]}
        kinds = figure_kinds(vars(self.settings))
        return Share.of(lengths_of(measured), kinds, rows, {"matches": Pool(pool, self.keys)})

    def as_scored(self, clip: PairedClip, frame: FramePair) -> FramePair:
        reference, prediction = (
            mask.relabeled({x: x if x == VOID else _OBJECTS for x in mask.values})
            for mask in (frame.reference, frame.prediction)
        )
        return frame._replace(reference=reference, prediction=prediction)


def _has_one_scattered_value(mask: _core.PackedMask) -> bool:
    if len(mask.values) > 2 or len(values := {*mask.values} - {VOID}) != 1:
        return False
    return is_scattered(mask.relabeled(dict.fromkeys(values, 1)))


class Lesions(Instances):
    """Matches the connected components of each label or region by Dice, as BraTS does."""

    by_dice = True
    keys = None  # Cases are averaged, and not pooled.

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._components = True

    def check_options(self) -> None:
        if 0 in self.settings.listed_labels:
            raise OptionError("the background has no lesions; leave 0 out of the labels")

    def families_of(self, label: int) -> list[dict[str, Any]]:
        """A tolerance for a label is for all of its lesions."""
        return [
            each | {"tolerance": dict(own).get(label, each["tolerance"]), "tolerances": []}
            if (own := each.get("tolerances"))
            else each
            for each in self._families
        ]

    def matchings(self, batch: Batch, frame: FramePair) -> Iterator[_ClassMatchings]:
        for label, reference, prediction in masks_by_label(frame, self.settings):
            matcher = self.matcher(frame.spacing, batch.threads, label)
            yield label, matcher.match(reference, prediction, frame.valid)

    def as_scored(self, clip: PairedClip, frame: FramePair) -> FramePair:
        return frame


def masks_by_label(
    frame: FramePair, settings: Settings
) -> Iterator[tuple[int, _core.PackedMask, _core.PackedMask]]:
    """Each label to score with its two binary masks. The reference keeps its void."""
    held = {*frame.reference.values, *frame.prediction.values} - {VOID}
    for label in settings.listed_labels or sorted(held) or [_OBJECTS]:
        reference = frame.reference.relabeled({label: 1, VOID: VOID})
        yield label, reference, frame.prediction.relabeled({label: 1})


class Panoptic(Instances):
    """Matches the segments that COCO's panoptic JSON lists."""

    def check_options(self) -> None:
        settings = self.settings
        changes = settings.labels, settings.threshold, settings.background
        if settings.binary or settings.ignore or any(each is not None for each in changes):
            raise OptionError(
                "in a panoptic data set, the JSON says what each value means; leave out the "
                "options on labels and values"
            )

    def matchings(self, batch: Batch, frame: FramePair) -> Iterator[_ClassMatchings]:
        matcher = self.matcher(frame.spacing, batch.threads)
        listed, predicted = _segments(batch.clip, frame)
        yield 0, [matcher.match_segments(frame.reference, listed, frame.prediction, predicted)]

    def scattered(self, frame: FramePair) -> tuple[bool, ...]:
        return ()

    def conclude(self, measured: Measured) -> Share:
        share = super().conclude(measured)
        columns = share.pools["matches"].columns
        things = [each.id for each in _categories(measured.clip) if each.isthing]
        columns["thing"] = np.isin(columns["label"], things).astype(np.int64)
        share.pools["matches"] = Pool(columns, ("threshold", "label", "thing"))
        return share

    def names(self, clip: PairedClip) -> dict[int, str]:
        return {each.id: each.name for each in _categories(clip) if each.name}

    def as_scored(self, clip: PairedClip, frame: FramePair) -> FramePair:
        listed, predicted = ({x: y for x, y, _ in each} for each in _segments(clip, frame))
        return frame._replace(
            reference=frame.reference.relabeled(listed | {0: VOID}),
            prediction=frame.prediction.relabeled(predicted),
        )


def _categories(clip: PairedClip) -> Sequence[Category]:
    source = clip.reference.source
    assert isinstance(source, PanopticFiles)
    return source.categories


def _segments(clip: PairedClip, frame: FramePair) -> list[_core._Segments]:
    images = (feed.items[frame.place] for feed in clip.feeds[:2])
    return [() if image is None else image.segments for image in images]
