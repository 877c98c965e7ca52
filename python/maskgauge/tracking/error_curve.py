"""One score's error as a monotone function of contrast, with its spread."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from maskgauge.tracking.fitting import monotone_curve

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

LEVEL = 0.9
LEAST_GROUP = 4  # With fewer, Student's interval would be too wide to say anything.
# Errors span orders of magnitude, so they are handled as logarithms of themselves plus this.
_FLOOR = 0.01


def _effective_size(series: NDArray[np.float64]) -> float:
    """How many independent samples a series is worth: repeats and neighbouring frames err alike."""
    size, centred = len(series), series - series.mean()
    power = abs(np.fft.rfft(centred, 2 * size)) ** 2
    alike = np.fft.irfft(power)[1:size] / (centred @ centred or 1)

    def worth(correlations: NDArray[np.float64]) -> float:
        faded = np.argmax(np.append(alike, 0) <= 0)
        return float(size / (1 + 2 * correlations[:faded].sum()))

    # Taking out the mean lowered every correlation, by the share of the variance that it holds.
    share = 1 / max(worth(alike), 2)
    restored = alike * (1 - share) + share * (1 - np.arange(1, size) / size)
    return max(worth(restored), min(size, LEAST_GROUP))


def _reach(variances: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Half of each group's prediction interval, from its plain variance and effective size."""
    from scipy.special import stdtrit

    sizes = np.maximum(sizes, 2)
    unbiased = variances * sizes / (sizes - 1)
    # A few shapes may agree by chance, and others will not. So a group that varies less than most
    # is believed only halfway.
    trusted = np.maximum(unbiased, (unbiased + np.median(unbiased)) / 2)
    return np.asarray(stdtrit(sizes - 1, (1 + LEVEL) / 2) * np.sqrt(trusted * (1 + 1 / sizes)))


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """At each knot `beta`: the mean error, its standard deviation, and a 90% interval.

    `seen` is the least and the greatest contrast among the samples.
    """

    beta: NDArray[np.float64]
    mean: NDArray[np.float64]
    spread: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    seen: NDArray[np.float64]

    def __post_init__(self) -> None:
        arrays = {name: np.array(values, dtype=float) for name, values in vars(self).items()}
        for name, values in arrays.items():
            length = 2 if name == "seen" else max(1, arrays["beta"].size)
            if values.shape != (length,) or not (np.isfinite(values) & (values >= 0)).all():
                raise ValueError(f"a curve's {name} must be {length} finite numbers from 0 up")
            if name != "spread" and (np.diff(values) < 0).any():
                raise ValueError(f"a curve's {name} must not fall")
        vars(self).update(arrays)

    @classmethod
    def fit(
        cls, beta: NDArray[Any], error: NDArray[Any], groups: int, most: float = np.inf
    ) -> ErrorCurve:
        """Cuts the samples, in order of contrast, into up to `groups` of one size: a knot each.

        The interval is Student's prediction interval for the logarithm of the error. It ends at
        `most`, the largest error that there can be.
        """
        order = np.argsort(beta, kind="stable")
        # Samples of one contrast stay together, since nothing tells them apart.
        parts = max(1, min(groups, len(order) // LEAST_GROUP))
        starts = beta[order[np.arange(parts) * len(order) // parts]]
        rows = []
        for group in np.split(order, np.searchsorted(beta[order], np.unique(starts)[1:])):
            size, errors = len(group), error[np.sort(group)]
            logs = np.log(errors + _FLOOR)
            spread = errors.std(ddof=1) if size > 1 else 0.0
            moments = logs.mean(), logs.var(), _effective_size(logs)
            rows.append((beta[group].mean(), size, errors.mean(), spread, *moments))
        knots, sizes, means, spreads, centres, variances, free = np.array(rows).T
        reach = _reach(variances, free)
        lows, highs = centres - reach, centres + reach
        mean, low, high = (
            monotone_curve(knots, each, weights=sizes)[1] for each in (means, lows, highs)
        )
        low = np.clip(np.exp(low) - _FLOOR, 0, mean)
        high = np.maximum(np.minimum(np.exp(high) - _FLOOR, most), mean)
        return cls(knots, mean, spreads, low, high, beta[order[[0, -1]]])

    def at(self, beta: ArrayLike, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """One of the columns between the knots, geometrically, and level beyond them."""
        between = np.exp(np.interp(np.asarray(beta), self.beta, np.log(values + _FLOOR))) - _FLOOR
        known = np.clip(between, values.min(), values.max())
        return np.where(np.isnan(beta), np.nan, known)
