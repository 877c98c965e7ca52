"""`edt` beside OpenCV, edt, DIPlib and SciPy."""

import statistics
from collections.abc import Iterator
from functools import partial

import cv2
import diplib
import edt
import numpy as np
from scipy import ndimage

import maskgauge as mg
from harness import Outcome, Race, close
from suites import inputs

cv2.setNumThreads(1)
diplib.SetNumberOfThreads(1)

ours = partial(mg.edt, threads=1)
PEERS = {
    "OpenCV": lambda mask: cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE),
    "edt": partial(edt.edt, parallel=1),
    "DIPlib": lambda mask: np.asarray(
        diplib.EuclideanDistanceTransform(mask.view(bool), "object", "separable")
    ),
    "SciPy": ndimage.distance_transform_edt,
}


def race(name: str, masks: list[np.ndarray], at_least: float | None = None) -> Race:
    agree = partial(close, tolerance=1e-3)  # Some peers round more than we do.
    return Race(f"edt, {name}", [(mask,) for mask in masks], ours, PEERS, at_least, agree)


def rows() -> Iterator[Race | Outcome]:
    for name in inputs.PATTERNS:
        yield race(name, [inputs.pattern(name, seed) for seed in range(12)], 6)
    for share in (30, 2, 0.03):
        masks = [inputs.pattern(f"{share}% zeros", seed, (900, 1500)) for seed in range(4)]
        yield race(f"900x1500, {share}% zeros", masks, 8)
    vessels = [mask for mask, _ in inputs.vessel_pairs()]
    yield race("vessels, inside", vessels, 6)
    yield race("vessels, outside", [1 - mask for mask in vessels], 6)

    spine, _, spacing = inputs.spine_pair()
    for side, mask in {"inside": spine > 0, "outside": spine == 0}.items():
        peers = {"edt": partial(edt.edt, anisotropy=spacing, parallel=1)}
        yield Race(f"edt, spine, {side}", [(mask,)], partial(ours, spacing=spacing), peers, 8)

    ratios = []
    for name, size, count in [
        ("480p", None, 40),
        ("1080p", (1920, 1080), 12),
        ("4K", (3840, 2160), 6),
    ]:
        masks = [mask for mask, _ in inputs.davis_pairs(count, size=size)]
        for side, each in {"inside": masks, "outside": [1 - mask for mask in masks]}.items():
            outcome = race(f"DAVIS {name}, {side}", each).run(2)
            ratios.append(outcome.ratio)
            yield outcome
    yield Outcome("edt, DAVIS, geometric mean", "", "", statistics.geometric_mean(ratios), 12)
