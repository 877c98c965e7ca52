"""Whether volumes lie on one grid of right angles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import isqrt

from maskgauge.files.formats.stored import Geometry

# Headers hold single-precision or printed numbers, so files of one grid differ a little.
SPACING_TOLERANCE = 1e-3  # relative
ORIGIN_TOLERANCE = 0.05  # in smallest spacings
ORIENTATION_TOLERANCE = 1e-3  # in direction cosines
SHEAR_TOLERANCE = 1e-2  # the cosine of the angle between two axes
SHEARED = "its axes are not at right angles; resample it on a grid that has them"


def is_sheared(geometry: Geometry) -> bool:
    rank = isqrt(len(geometry.orientation))
    axes = [geometry.orientation[axis::rank] for axis in range(rank)]
    cosines = (sum(x * y for x, y in zip(*pair, strict=True)) for pair in combinations(axes, 2))
    return not all(abs(cosine) <= SHEAR_TOLERANCE for cosine in cosines)


def difference(reference: Geometry, prediction: Geometry) -> str:
    """How two volumes' grids differ by more than rounding; empty if they do not."""
    tolerances = (
        [SPACING_TOLERANCE * step for step in reference.spacing],
        [ORIGIN_TOLERANCE * min(reference.spacing)] * 3,
        [ORIENTATION_TOLERANCE] * 9,
    )
    return "; ".join(
        f"{name} {_text(second)} against {_text(first)}"
        for name, first, second, allowed in zip(
            Geometry._fields, reference, prediction, tolerances, strict=True
        )
        if any(abs(x - y) > most for x, y, most in zip(first, second, allowed, strict=False))
    )


def _text(numbers: Sequence[float]) -> str:
    return "(" + ", ".join(f"{number + 0:.6g}" for number in numbers) + ")"
