"""The shape filter's gain as a function of contrast."""

from __future__ import annotations

from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from maskgauge import _core
from maskgauge.display import Printable, Tabular
from maskgauge.extras import import_extra
from maskgauge.files.documents import read_document, write_document
from maskgauge.tracking.contrast import Contrast

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    from maskgauge.files.output import StrPath

KIND = "gain schedule"
# Mean errors this close, in pixels, are a tie.
TIE = 0.05


def _numbers(values: ArrayLike, name: str) -> tuple[float, ...]:
    array = _core.as_array(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a list of numbers, got shape {array.shape}")
    return tuple(map(float, array))


@dataclass(frozen=True)
class GainSweep:
    """What a calibration measured: the mean Laplace error, `errors[contrast][gain]`."""

    contrasts: Sequence[float]
    gains: Sequence[float]
    errors: Sequence[Sequence[float]]

    def __post_init__(self) -> None:
        errors = tuple(_numbers(row, "errors") for row in self.errors)
        contrasts, gains = _numbers(self.contrasts, "contrasts"), _numbers(self.gains, "gains")
        if not (contrasts and gains) or list(map(len, errors)) != [len(gains)] * len(contrasts):
            raise ValueError("errors must have a row for each contrast, and a column for each gain")
        vars(self).update(contrasts=contrasts, gains=gains, errors=errors)

    def best_gains(self) -> list[float]:
        """The gain with the least error at each contrast.

        A tie goes to the higher gain, which lags less on shapes livelier than those of the sweep.
        """
        errors = np.array(self.errors)
        worse = errors > errors.min(axis=1, keepdims=True) + TIE
        return [float(gain) for gain in np.where(worse, 0, self.gains).max(axis=1)]


@dataclass(frozen=True, repr=False)
class GainSchedule(Printable):
    """A gain for each contrast: straight lines between knots, and level beyond them.

    A schedule suits only the segmenter that it was calibrated for, so there is no default one.

    Args:
        contrasts: The knots' values of beta, rising.
        gains: Their gains, which never rise.
        contrast: How beta was measured, and so how the filter will measure it.
        settings: How it was made. `calibrate_gain` fills this in.
        sweep: The errors that the calibration measured.

    Examples:
        >>> GainSchedule([0.5, 1.0], [1.0, 0.5])(0.75)
        0.75
    """

    contrasts: Sequence[float]
    gains: Sequence[float]
    _: KW_ONLY
    contrast: Contrast = field(default_factory=Contrast)
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    sweep: GainSweep | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            contrasts=_numbers(self.contrasts, "contrasts"), gains=_numbers(self.gains, "gains")
        )
        # The core checks the knots, and the gains that a filter will take from the settings.
        _core.ShapeFilter(
            self.compiled(), self.settings.get("k21", 0), self.settings.get("k22", 0), 0
        )

    def compiled(self) -> _core.GainSchedule:
        """The core's form of it."""
        how = self.contrast
        return _core.GainSchedule(self.contrasts, self.gains, how.margin, how.bins, how.range)

    @overload
    def __call__(self, beta: float) -> float: ...
    @overload
    def __call__(self, beta: Sequence[float] | NDArray[Any]) -> NDArray[np.float64]: ...
    def __call__(self, beta: Any) -> Any:
        """The gain at a contrast, or at each of many. NaN is unknown, and gets the highest gain."""
        values = _core.as_array(beta, "beta")
        if ((values < 0) | (values > 1)).any():
            raise ValueError(f"beta must lie from 0 to 1, got {beta!r}")
        return self.compiled()(values)

    def save(self, path: StrPath) -> None:
        """Writes it as JSON, whole or not at all."""
        write_document(path, KIND, asdict(self))

    @classmethod
    def load(cls, path: StrPath) -> GainSchedule:
        """Reads what `save` wrote. A damaged or newer file is a ValueError that names it."""
        return read_document(
            path,
            KIND,
            lambda stored: cls(
                stored["contrasts"],
                stored["gains"],
                contrast=Contrast(**stored["contrast"]),
                settings=dict(stored["settings"]),
                sweep=None if stored["sweep"] is None else GainSweep(**stored["sweep"]),
            ),
        )

    def tabular(self) -> Tabular:
        """The knots, as they are printed."""
        segmenter = self.settings.get("segmenter")
        caption = f"Calibrated for {segmenter}" if segmenter else ""
        return Tabular({"beta": self.contrasts, "gain": self.gains}, caption)

    def plot(self, ax: Any = None) -> Any:
        """Draws the gain against contrast, with the sweep's best gains. Returns the axes."""
        if ax is None:
            ax = import_extra("matplotlib.pyplot", "plot", "plot()").subplots()[1]
        betas = np.array([max(0, self.contrasts[0] - 0.05), *self.contrasts, 1])
        ax.plot(betas, self(betas), label="schedule")
        if self.sweep is not None:
            ax.plot(self.sweep.contrasts, self.sweep.best_gains(), "o", label="least error")
            ax.legend(loc="lower left")
        ax.set(xlabel="Bhattacharyya coefficient β", ylabel="gain", ylim=(0, 1.05))
        return ax
