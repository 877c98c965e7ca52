"""Intervals and tests for a mean of units that are independent: sequences, or blocks of frames.

Scores are skewed, since most sequences go well and a few fail, and Student's t alone then misleads
in two ways. Its intervals promise too much, so they are widened to the studentized bootstrap's. Its
paired test overlooks a method that wins everywhere but by uneven amounts, so the randomization test
may overrule it. See Efron and Tibshirani, "An Introduction to the Bootstrap", 1993.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"

LEVEL = 0.05
RESAMPLES = 4000
# With more units than this Student's t suffices, and the resamples would only cost memory.
MOST_RESAMPLED = 1000
# A resample of few units often repeats one of them, and would have no spread to divide by.
LEAST_SPREAD = 0.1
# A short sequence hides its own drift, and seems to have a short memory when it has a long one.
FEWEST_FRAMES = 100
FEWEST_CORRELATION_TIMES = 32
BLOCKS = 5
# A drift that hides under larger noise moves a sequence's mean further than its blocks' spread
# suggests. By this factor, tests hold their level for any that fades within half of the sequence.
DRIFT_ALLOWANCE = 2.5


class Resampler:
    """Takes arrays with a row per quantity and a column per unit. NaN comes out as NaN."""

    def __init__(self, units: int, seed: int = 0) -> None:
        self._units = units
        draws = RESAMPLES if 1 < units <= MOST_RESAMPLED else 0
        random = np.random.default_rng(seed)
        self._shares = random.multinomial(units, [1 / units] * units, draws).T / units
        self._signs = random.choice([-1 / units, 1 / units], (units, draws))
        self._root = np.sqrt(units - 1) if units > 1 else np.nan

    def margins(self, values: Floats) -> tuple[Floats, Floats]:
        """How far the 95% interval of each row's mean reaches below it and above it."""
        from scipy.special import stdtrit

        spread = values.std(axis=1)
        below = above = stdtrit(self._units - 1, 1 - LEVEL / 2)
        if self._shares.size:
            scaled = _centred(values) / np.where(spread > 0, spread, 1)[:, None]
            means = scaled @ self._shares
            variances = np.maximum(scaled**2 @ self._shares - means**2, LEAST_SPREAD**2)
            pivots = means * self._root / np.sqrt(variances)
            least, most = np.quantile(pivots, [LEVEL / 2, 1 - LEVEL / 2], axis=1)
            below, above = np.maximum(below, most), np.maximum(above, -least)
        return below * spread / self._root, above * spread / self._root

    def p_values(self, differences: Floats, means: Floats) -> Floats:
        """Two-sided, for the hypothesis that two methods are equal. `means` are the estimates.

        Of equal methods, either might as well have had the other's score in any unit.
        """
        from scipy.special import stdtr

        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(means == 0, 0, means * self._root / differences.std(axis=1))
        swapped = (_centred(differences) + means[:, None]) @ self._signs
        as_large = np.count_nonzero(abs(swapped) >= abs(means)[:, None] * (1 - 1e-9), axis=1)
        randomized = (as_large + 1) / (swapped.shape[1] + 1)
        p: Floats = np.minimum(2 * stdtr(self._units - 1, -abs(t)), randomized)
        return p


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    return centred


def holm(p_values: Floats) -> Floats:
    """Adjusts p-values so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def correlation_time(series: Floats) -> float:
    """How many consecutive values are worth one independent one.

    The autocorrelations are summed while their pairs stay positive, after Geyer (1992).
    """
    series = series[np.isfinite(series)]
    if len(series) < 2 or np.ptp(series) < 1e-12:
        return 1
    power = abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    covariance = np.fft.irfft(power)[: len(series) // 2 * 2]
    pairs = (covariance / covariance[0]).reshape(-1, 2).sum(axis=1)
    return max(1, 2 * float(pairs[np.logical_and.accumulate(pairs > 0)].sum()) - 1)


def is_long_enough(frames: int, series: Iterable[Floats]) -> bool:
    """Whether one sequence supports a test: it must be long beside every series' memory."""
    return frames >= FEWEST_FRAMES and all(
        frames >= FEWEST_CORRELATION_TIMES * correlation_time(each) for each in series
    )
