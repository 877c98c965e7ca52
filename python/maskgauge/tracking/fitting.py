"""Monotone curves through scattered samples."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def monotone_curve(
    x: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None, increasing: bool = True
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least-squares monotone fit of y on x, as knots for `numpy.interp`: one per distinct x."""
    from scipy.optimize import isotonic_regression

    knots, knot_of = np.unique(np.asarray(x, dtype=float), return_inverse=True)
    weight = np.ones(len(knot_of)) if weights is None else np.asarray(weights, dtype=float)
    totals = np.bincount(knot_of, weight)
    means = np.bincount(knot_of, weight * np.asarray(y, dtype=float)) / totals
    return knots, isotonic_regression(means, weights=totals, increasing=increasing).x
