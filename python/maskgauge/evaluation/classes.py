"""The methods of semantic segmentation: each case adds its cells to one confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from maskgauge import _core
from maskgauge.errors import EncodingError, OptionError, ReadError, Remedy
from maskgauge.evaluation.families import Families
from maskgauge.evaluation.method import Batch, Measured, Method
from maskgauge.evaluation.pooling import lengths_of, naming_frame, stacked
from maskgauge.evaluation.settings import Settings
from maskgauge.evaluation.share import Share
from maskgauge.files.encoding.rules import VOID
from maskgauge.files.formats.stored import Stored
from maskgauge.files.paired import PairedClip
from maskgauge.files.reader import FramePair
from maskgauge.files.sources import Files
from maskgauge.matching.confusion import unknown_class
from maskgauge.scoring.aggregation import Columns, Pool, ScoreKind, add_up

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LAST_TRAIN_ID = 18
_ROAD = 7  # The first label id that is scored.


class _Piece(NamedTuple):
    cells: list[NDArray[np.int64]]  # of each frame
    instances: list[NDArray[np.float64] | None]
    families: Any


class Classes(Method):
    """Any families are scored as well, on each class of each case."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.region_names():
            raise OptionError(
                "a pixel has one class in a confusion matrix, so classes cannot be regions",
                Remedy("leave out {}", protocol=None),
            )
        self._families = Families(settings) if settings.metrics else None

    def check(self, cells: NDArray[np.int64]) -> None:
        if classes := self.settings.listed_labels:
            try:
                _core.Confusion(classes, [VOID, *self.settings.ignore], 1).add(cells)
            except _core.UnknownClass as error:
                raise unknown_class(error, "labels") from None

    def instances(self, batch: Batch, frame: FramePair) -> NDArray[np.float64] | None:
        return None

    def as_scored(self, clip: PairedClip, frame: FramePair) -> FramePair:
        """To the families, a predicted void is no object."""
        if self._families is None or VOID not in (values := frame.prediction.values):
            return frame
        kept = {value: value for value in values if value != VOID}
        return frame._replace(prediction=frame.prediction.relabeled(kept))

    def measure(self, batch: Batch) -> _Piece:
        scored = batch._replace(frames=[self.as_scored(batch.clip, x) for x in batch.frames])
        piece = _Piece([], [], self._families and self._families.measure(scored))
        for index, frame in enumerate(batch.frames):
            with naming_frame(batch, index):
                cells = _core.confusion_cells(
                    frame.reference, frame.prediction, frame.valid, [VOID]
                )
                self.check(cells)
                piece.cells.append(cells)
                piece.instances.append(self.instances(batch, frame))
        return piece

    def conclude(self, measured: Measured) -> Share:
        owners, cells = stacked([each for piece in measured.pieces for each in piece.cells])
        columns = {"sequence": owners, "reference": cells[:, 0], "prediction": cells[:, 1]}
        columns["pixels"] = cells[:, 2]
        if self._families is None:
            rows = _class_rows(columns, measured.clip.frames, self.settings.ignore)
            share = Share.of(lengths_of(measured), {}, rows)
        else:
            pieces = [piece.families for piece in measured.pieces]
            share = self._families.conclude(measured._replace(pieces=pieces))
        share.pools["confusion"] = Pool(columns, ("reference", "prediction"))
        share.kinds |= dict.fromkeys(self.settings.description.figure_names, ScoreKind(True))
        return share

    def summarize(self, shares: Sequence[Share]) -> dict[str, Any]:
        if not any(share.pools["confusion"].size for share in shares):
            raise EncodingError("every pixel of the reference is void, so nothing is scored")
        return super().summarize(shares)


def _class_rows(cells: Columns, frames: Sequence[str], ignore: Sequence[int]) -> Columns:
    """Each case's counts for each of its classes, which are for the CSV and enter no figure."""
    right = cells["pixels"] * (cells["reference"] == cells["prediction"])
    wrong, none = cells["pixels"] - right, 0 * right
    both_sides = {
        "sequence": np.tile(cells["sequence"], 2),
        "label": np.r_[cells["reference"], cells["prediction"]],
        "tp": np.r_[right, none],
        "fp": np.r_[none, wrong],
        "fn": np.r_[wrong, none],
    }
    is_class = ~np.isin(both_sides["label"], [VOID, *ignore])
    rows = add_up({x: y[is_class] for x, y in both_sides.items()}, ("sequence", "label"))
    named = {"sequence": rows["sequence"], "frame": np.array(frames, object)[rows["sequence"]]}
    return named | rows | {"iou": rows["tp"] / (rows["tp"] + rows["fp"] + rows["fn"])}


def _instances_beside(name: str) -> str:
    return "instanceIds".join(name.rsplit("labelIds", 1))


class Cityscapes(Classes):
    """Also reads the instanceIds file beside each reference, for iIoU."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if settings.labels is not None or settings.binary or settings.threshold is not None:
            raise OptionError(
                "the protocol cityscapes has its own classes",
                Remedy("for others, use {}", protocol="semantic"),
            )

    def check(self, cells: NDArray[np.int64]) -> None:
        try:
            _core.cityscapes_confusion().add(cells)
        except _core.UnknownClass as error:
            side, value = error.args[0].split()[0], error.args[1]
            raise _not_label_ids(f"the {side} holds {value}") from None

    def other_files(self, clip: PairedClip) -> list[str]:
        source, items = clip.reference
        return list(map(_instances_beside, source.files_of(items)))

    def instances(self, batch: Batch, frame: FramePair) -> NDArray[np.float64] | None:
        source, items = batch.clip.reference
        name = _instances_beside(item := str(items[frame.place]))
        if name == item or not isinstance(source, Files) or not source.has(name):
            return None
        ids = source.read(name)
        if not isinstance(ids, Stored) or ids.mask.shape != frame.reference.shape:
            raise ReadError(f"{source.describe(name)} must hold whole numbers, in the same size")
        return _core.cityscapes_instances(ids.mask, frame.prediction)

    def conclude(self, measured: Measured) -> Share:
        share = super().conclude(measured)
        found = [each for piece in measured.pieces for each in piece.instances]
        # A row of the label 0 counts the cases that have no instanceIds.
        owners, rows = stacked([np.array([[0.0, 1, 0, 0]]) if x is None else x for x in found])
        columns = {"sequence": owners, "label": rows[:, 0].astype(np.int64), "sums": rows[:, 1:]}
        share.pools["instances"] = Pool(columns, ("label",))
        return share

    def summarize(self, shares: Sequence[Share]) -> dict[str, Any]:
        fields = super().summarize(shares)
        cells = fields["pools"]["confusion"].total()
        predicted = cells["prediction"]
        # The first train ids are label ids that are never scored, and so never predicted.
        if predicted.min() < _ROAD and 0 < predicted.max() <= _LAST_TRAIN_ID:
            scored = _core.cityscapes_confusion().classes
            if np.isin(cells["reference"], [x for x in scored if x > _LAST_TRAIN_ID]).any():
                raise _not_label_ids(f"no predicted value is above {_LAST_TRAIN_ID}")
        return fields

    def names(self, clip: PairedClip) -> dict[int, str]:
        classes = _core.cityscapes_scores(_core.cityscapes_confusion(), None)[1]
        return {label: name for label, name, *_ in classes}


def _not_label_ids(evidence: str) -> EncodingError:
    return EncodingError(
        f"{evidence}, as among train ids, but the protocol takes label ids, from 0 to 33",
        Remedy("convert them"),
        Remedy("give train ids on both sides, and use {}", protocol="semantic"),
    )
