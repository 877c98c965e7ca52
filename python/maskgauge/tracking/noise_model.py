"""What error to expect of a segmenter at a given contrast."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from maskgauge import _core
from maskgauge.display import Printable, Tabular
from maskgauge.extras import import_extra
from maskgauge.files.documents import read_document, write_document
from maskgauge.scoring.score import score as score_pair
from maskgauge.tracking.contrast import LOCAL_MARGIN, Contrast
from maskgauge.tracking.error_curve import LEAST_GROUP, ErrorCurve
from maskgauge.tracking.segmenters import hard_mask
from maskgauge.tracking.trials import ordered_map

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from maskgauge._core import _Mask
    from maskgauge.files.output import StrPath

KIND = "noise model"
# Each score, with the power of a length that it is.
SCORES = {"laplace_mean": 1, "laplace_max": 1, "sobolev": 2}
Over: TypeAlias = Literal["reference", "prediction"]
_BETA_COLUMNS = {"reference": "beta", "prediction": "prediction_beta"}


class OutOfRangeWarning(UserWarning):
    """A model was asked about a contrast beyond those that it saw.

    Examples:
        >>> import warnings
        >>> with warnings.catch_warnings(action="error", category=OutOfRangeWarning):
        ...     pass  # Here such a question raises, and is not answered.
    """


def measure_sample(
    image: ArrayLike, prediction: _Mask, reference: _Mask, contrast: Contrast
) -> dict[str, float]:
    """One row of a model's samples. As in a summary, no error counts for more than the diagonal."""
    scores = score_pair(reference, prediction, ["sobolev", "laplace"], threads=1)
    diagonal = math.hypot(*np.shape(image)[:2])
    return {
        "diagonal": diagonal,
        "beta": contrast(image, reference, threads=1),
        "prediction_beta": contrast(image, prediction, threads=1),
        **{name: min(scores[name], diagonal**power) for name, power in SCORES.items()},
    }


@dataclass(frozen=True, eq=False, repr=False)
class NoiseModel(Printable):
    """A segmenter's error against contrast. `characterize`, `fit` and `load` make one.

    A segmenter's own mask flatters the contrast, so that and the reference each have their own
    curves. Where there is no ground truth, ask with `over="prediction"`.

    Attributes:
        samples: A column for each score, for `beta` over the reference, and for `prediction_beta`.
        curves: The fitted knots, by what beta is over and by score.
        contrast: How beta was measured. Call it to measure in the same way.
        settings: How the model was made.

    Examples:
        >>> import maskgauge as mg
        >>> model = mg.characterize(mg.builtin_shapes(4), noise=[4, 14], repeats=2)
        >>> low, high = model.interval(0.5)
        >>> low < model.expected_error(0.5) < high
        True
    """

    samples: dict[str, NDArray[np.float64]]
    curves: dict[str, dict[str, ErrorCurve]]
    contrast: Contrast = field(default_factory=Contrast)
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_samples(
        cls,
        rows: Iterable[Mapping[str, float]],
        contrast: Contrast,
        settings: dict[str, Any],
        knots: int | None = None,
    ) -> NoiseModel:
        """Fits the curves to rows from `measure_sample`, with about sqrt(rows) / 2 knots."""
        usable = [row for row in rows if not math.isnan(row["beta"])]
        if len(usable) < LEAST_GROUP:
            raise ValueError(
                f"a model needs {LEAST_GROUP} samples whose reference has pixels both inside and "
                f"outside, got {len(usable)}; give more"
            )
        samples = {name: np.array([row[name] for row in usable], float) for name in usable[0]}
        knots = knots or max(3, round(len(usable) ** 0.5 / 2))
        longest = samples["diagonal"].max()
        curves = {}
        for over, column in _BETA_COLUMNS.items():
            known = ~np.isnan(samples[column])
            if known.any():
                curves[over] = {
                    name: ErrorCurve.fit(
                        samples[column][known], samples[name][known], knots, longest**power
                    )
                    for name, power in SCORES.items()
                }
        return cls(samples, curves, contrast, settings)

    @classmethod
    def fit(
        cls,
        triples: Iterable[tuple[ArrayLike, ArrayLike, ArrayLike]],
        *,
        margin: float | None = LOCAL_MARGIN,
        bins: int | None = None,
        range: tuple[float, float] | None = None,
        threads: int | None = None,
    ) -> NoiseModel:
        """Fits a model to real frames.

        Args:
            triples: (image, prediction, reference), taken one by one. A prediction may be a
                probability. Triples whose reference is empty or full are left out.
            margin: How beta is measured, as in `bhattacharyya`.
            bins: Likewise.
            range: Likewise.
            threads: By default, all usable CPUs.

        Returns:
            The model.
        """
        contrast = Contrast(margin=margin, bins=bins, range=range)

        def copied(index: int, triple: Any) -> tuple[int, ArrayLike, _Mask, _Mask]:
            # A reader may fill the same arrays again while a thread still works on these.
            try:
                image, prediction, reference = triple
                masks = map(_core.PackedMask, (hard_mask(prediction, "prediction"), reference))
                return index, _core.as_image_array(image).copy("K"), next(masks), next(masks)
            except (TypeError, ValueError) as error:
                raise type(error)(
                    f"triple {index} (image, prediction, reference): {error}"
                ) from None

        def measure(triple: tuple[int, ArrayLike, _Mask, _Mask]) -> dict[str, float]:
            try:
                return measure_sample(*triple[1:], contrast)
            except ValueError as error:
                raise ValueError(f"triple {triple[0]}: {error}") from None

        rows = ordered_map(measure, (copied(*each) for each in enumerate(triples)), threads)
        return cls.from_samples(rows, contrast, {})

    def expected_error(
        self, beta: ArrayLike, score: str = "laplace_mean", *, over: Over = "reference"
    ) -> Any:
        """The mean error at a contrast. It never falls as `beta` rises.

        Args:
            beta: A contrast, or an array of them.
            score: "laplace_mean", "laplace_max" or "sobolev".
            over: The mask that `beta` was measured over: "reference" or "prediction".

        Returns:
            A number or an array. Beyond the contrasts that the model saw it is the nearest known
            value, with an `OutOfRangeWarning`.
        """
        return self._read(beta, score, over, "mean")[0]

    def interval(
        self, beta: ArrayLike, score: str = "laplace_mean", *, over: Over = "reference"
    ) -> tuple[Any, Any]:
        """The bounds between which nine in ten new errors at this contrast should lie."""
        low, high = self._read(beta, score, over, "low", "high")
        return low, high

    def spread(
        self, beta: ArrayLike, score: str = "laplace_mean", *, over: Over = "reference"
    ) -> Any:
        """The standard deviation of the errors at this contrast."""
        return self._read(beta, score, over, "spread")[0]

    def in_range(self, beta: ArrayLike, *, over: Over = "reference") -> Any:
        """Whether a contrast lies between the least and the greatest that the model saw."""
        least, most = self.curve(over=over).seen
        values = _core.as_array(beta, "beta")
        within = (values >= least) & (values <= most)
        return within if values.ndim else bool(within)

    def curve(self, score: str = "laplace_mean", *, over: Over = "reference") -> ErrorCurve:
        """The knots behind the answers."""
        if score not in SCORES:
            raise ValueError(f"score must be one of {', '.join(SCORES)}, got {score!r}")
        if over not in _BETA_COLUMNS:
            raise ValueError(f'over must be "reference" or "prediction", got {over!r}')
        if over not in self.curves:
            raise ValueError(
                "every prediction that this model saw was empty or full, so it knows nothing of "
                "the contrast over one; check the segmenter"
            )
        return self.curves[over][score]

    def _read(self, beta: ArrayLike, score: str, over: Over, *columns: str) -> list[Any]:
        curve = self.curve(score, over=over)
        values = _core.as_array(beta, "beta").astype(float)
        if ((values < 0) | (values > 1)).any():
            raise ValueError(f"beta must lie from 0 to 1, got {beta!r}")
        beyond = values[~(self.in_range(values, over=over) | np.isnan(values))]
        if beyond.size:
            warnings.warn(
                f"beta {beyond[0]:.4g} is outside the range that the model saw, "
                f"{curve.seen[0]:.4g} to {curve.seen[1]:.4g}, so the nearest known value stands "
                "in; characterize with a wider range of noise",
                OutOfRangeWarning,
                stacklevel=3,
            )
        found = [curve.at(values, getattr(curve, column)) for column in columns]
        return found if values.ndim else list(map(float, found))

    def save(self, path: StrPath) -> None:
        """Writes it as JSON, whole or not at all."""
        curves = {
            over: {name: vars(curve) for name, curve in by_score.items()}
            for over, by_score in self.curves.items()
        }
        body = {"settings": self.settings, "contrast": vars(self.contrast)}
        write_document(path, KIND, {**body, "curves": curves, "samples": self.samples})

    @classmethod
    def load(cls, path: StrPath) -> NoiseModel:
        """Reads what `save` wrote. A damaged or newer file is a ValueError that names it."""

        def build(stored: dict[str, Any]) -> NoiseModel:
            samples = {name: np.array(each, float) for name, each in stored["samples"].items()}
            shapes = {samples[name].shape for name in (*samples, *SCORES, *_BETA_COLUMNS.values())}
            if shapes != {(samples["beta"].size,)}:
                raise ValueError("its samples are not columns of one length")
            curves = {
                over: {name: ErrorCurve(**stored["curves"][over][name]) for name in SCORES}
                for over in _BETA_COLUMNS
                if over == "reference" or over in stored["curves"]
            }
            contrast = {name: stored["contrast"][name] for name in ("margin", "bins", "range")}
            return cls(samples, curves, Contrast(**contrast), dict(stored["settings"]))

        return read_document(path, KIND, build)

    def tabular(self) -> Tabular:
        """The knots, as they are printed."""
        curve = self.curve()
        columns = {"beta": curve.beta, "laplace_mean": curve.mean}
        columns |= {"low": curve.low, "high": curve.high}
        columns |= {name: self.curve(name).mean for name in ("laplace_max", "sobolev")}
        notes = [f"samples: {len(self.samples['beta'])}", "low to high: 90% of laplace_mean"]
        if segmenter := self.settings.get("segmenter"):
            notes.append(f"segmenter: {segmenter}")
        return Tabular(columns, "; ".join(notes))

    def plot(self, score: str = "laplace_mean", *, over: Over = "reference", ax: Any = None) -> Any:
        """Draws the samples, the curve and its interval. Returns the axes."""
        curve = self.curve(score, over=over)
        if ax is None:
            ax = import_extra("matplotlib.pyplot", "plot", "plot()").subplots()[1]
        betas = np.union1d(np.linspace(curve.seen[0], curve.seen[1], 200), curve.beta)
        low, high = curve.at(betas, curve.low), curve.at(betas, curve.high)
        ax.fill_between(betas, low, high, alpha=0.2, linewidth=0, label="90% interval")
        samples = self.samples[_BETA_COLUMNS[over]], self.samples[score]
        ax.plot(*samples, ".", color="0.4", markersize=2, label="samples")
        ax.plot(betas, curve.at(betas, curve.mean), label="expected")
        ax.set_yscale("symlog", linthresh=0.1)
        ax.set(xlabel=f"Bhattacharyya coefficient β over the {over}", ylabel=score, ylim=(0, None))
        ax.legend(loc="upper left")
        return ax
