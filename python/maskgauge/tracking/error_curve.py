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
    centred = series - series.mean()
    alike = max(0.0, centred[1:] @ centred[:-1] / (centred @ centred or 1))
    return float(max(len(series) * (1 - alike) / (1 + alike), min(len(series), LEAST_GROUP)))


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
        from scipy.special import stdtrit

        order = np.argsort(beta, kind="stable")
        # Samples of one contrast stay together, since nothing tells them apart.
        parts = max(1, min(groups, len(order) // LEAST_GROUP))
        starts = beta[order[np.arange(parts) * len(order) // parts]]
        rows = []
        for group in np.split(order, np.searchsorted(beta[order], np.unique(starts)[1:])):
            size, errors = len(group), error[np.sort(group)]
            logs = np.log(errors + _FLOOR)
            reach = spread = 0.0
            if size > 1:
                spread = errors.std(ddof=1)
                free = _effective_size(logs)
                reach = (
                    stdtrit(free - 1, (1 + LEVEL) / 2) * logs.std(ddof=1) * (1 + 1 / free) ** 0.5
                )
            bounds = logs.mean() - reach, logs.mean() + reach
            rows.append((beta[group].mean(), size, errors.mean(), spread, *bounds))
        knots, sizes, means, spreads, lows, highs = np.array(rows).T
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
