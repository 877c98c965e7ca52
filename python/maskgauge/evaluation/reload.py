"""Reading a report's masks again, to show them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from maskgauge._core import PackedMask
from maskgauge.evaluation.measure import Candidate, Loader, Stretch, read_region
from maskgauge.evaluation.plan import make_plan
from maskgauge.evaluation.settings import Settings
from maskgauge.files.encoding.colours import Value
from maskgauge.files.encoding.values import VOID, Reading

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class FrameMasks(NamedTuple):
    """One object in one frame. `score(reference, prediction, valid=..., spacing=...)` scores it."""

    reference: NDArray[np.bool_]
    prediction: NDArray[np.bool_]
    valid: NDArray[np.bool_] | None
    spacing: Sequence[float] | None


class Reloader:
    def __init__(
        self, reference: str, prediction: str, settings: dict[str, Any], readings: dict[str, Any]
    ) -> None:
        self._settings = Settings(**settings)
        self._readings = readings
        self._frames = {
            (unit.cases[index] if unit.cases else unit.name, frame): (unit, index)
            for unit in make_plan(reference, [prediction], self._settings).units
            for index, frame in enumerate(unit.frames)
        }

    def masks(self, sequence: str, frame: str, label: int) -> FrameMasks:
        unit, index = self._frames.get((sequence, frame), (None, 0))
        if unit is None or unit.name not in self._readings:
            raise ValueError(f"the files hold no scored frame {frame} of {sequence}")
        meanings = ({Value(*x[:3]): x[3] for x in side} for side in self._readings[unit.name])
        candidate = Candidate(unit.predictions[0], self._settings.rules(), Reading(*meanings))
        erase_void = self._settings.description.void == "erased"
        loader = Loader(Stretch(unit.reference, [candidate]), erase_void)
        loaded = next(loader.load(index, loader.reference(unit.reference.items[index])))
        reference = loaded.reference_mask
        valid = ~_pixels(reference, VOID) if VOID in reference.values else None
        if region := read_region(unit.region, reference.shape):
            valid = _pixels(region, 1) & (True if valid is None else valid)
        spacing = self._settings.spacing or loaded.spacing
        return FrameMasks(
            _pixels(reference, label), _pixels(loaded.prediction, label), valid, spacing
        )


def _pixels(mask: PackedMask, label: int) -> NDArray[np.bool_]:
    return mask.relabeled({label: 1}).unpack().astype(bool)
