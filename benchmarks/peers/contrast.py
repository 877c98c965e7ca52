"""`bhattacharyya`, with its default bins, beside ihist and OpenCV with equal ones."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import ihist
import numpy as np

import maskgauge as mg
from harness import Race, close
from suites import inputs
from suites.contrast import KINDS, davis_frames

cv2.setNumThreads(1)

ours = partial(mg.bhattacharyya, threads=1)


def with_ihist(image: np.ndarray, mask: np.ndarray) -> float:
    """The outside is the whole less the inside, which is quicker than a second mask."""
    bits = 12 if image.dtype == np.uint16 else 8
    inside = ihist.histogram(image, bits=bits, mask=mask, parallel=False)
    outside = ihist.histogram(image, bits=bits, parallel=False) - inside
    return float(np.sqrt(inside / inside.sum() * (outside / outside.sum())).sum())


def equal_bins(image: np.ndarray) -> tuple[int, tuple[float, float]]:
    top = {"uint8": 256, "uint16": 4096, "float32": 1}[image.dtype.name]
    return 16 if image.ndim == 3 else max(top, 256), (0, top)


def with_opencv(image: np.ndarray, mask: np.ndarray, margin: int | None = None) -> float:
    outside = mask ^ 1
    if margin:
        x, y, width, height = cv2.boundingRect(mask)
        crop = np.s_[
            max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin
        ]
        image, mask = image[crop], mask[crop]
        disc = np.hypot(*np.ogrid[-margin : margin + 1, -margin : margin + 1]) <= margin
        outside = cv2.dilate(mask, disc.view("u1")) ^ mask
    channels = [0, 1, 2] if image.ndim == 3 else [0]
    bins, span = equal_bins(image)
    histograms = (
        cv2.calcHist([image], channels, side, [bins] * len(channels), span * len(channels))
        for side in (mask, outside)
    )
    return 1 - cv2.compareHist(*histograms, cv2.HISTCMP_BHATTACHARYYA) ** 2


def race(
    name: str,
    frames: list[tuple[np.ndarray, np.ndarray]],
    at_least: float = 2,
    peers: dict[str, Callable[..., float]] | None = None,
    margin: int | None = None,
    equal: bool = False,
) -> Race:
    image, mask = frames[0]
    if peers is None:
        peers = {"OpenCV": partial(with_opencv, margin=margin)}
        if image.ndim == 2 and image.dtype.kind == "u" and not margin:
            peers["ihist"] = with_ihist
    # The peers' bins are not the default ones, so they are held to our answer for theirs.
    bins, span = equal_bins(image)
    same = ours(image, mask, bins=bins, range=span, margin=margin)
    timed = partial(ours, margin=margin, **({"bins": bins, "range": span} if equal else {}))
    return Race(f"contrast, {name}", frames, timed, peers, at_least, lambda _, x: close(same, x))


def rows() -> Iterator[Race]:
    grey = davis_frames("8-bit")
    yield race("DAVIS, 8-bit", grey, 2, {"ihist": with_ihist})
    yield race("DAVIS, 8-bit", grey, 6, {"OpenCV": with_opencv})
    yield race("DAVIS, 8-bit, margin 10", grey, margin=10)
    for kind in KINDS[1:]:
        yield race(f"DAVIS, {kind}", davis_frames(kind, 12), 2 if kind == "float" else 2.5)
    for kind in ("8-bit", "float", "colour", "float colour"):
        yield race(f"DAVIS, {kind}, the peer's bins", davis_frames(kind, 12), equal=True)
    yield race("8-bit, column-major", [tuple(map(np.asfortranarray, each)) for each in grey])
    yield race("8-bit, one channel of RGB", [(x[..., 1], m) for x, m in davis_frames("colour", 12)])
    for share in (0.01, 0.5):
        speckled = [(x, inputs.flipped(m, share, seed)) for seed, (x, m) in enumerate(grey[::2])]
        yield race(f"8-bit, {share:.0%} speckle", speckled)
    for kind in ("8-bit", "16-bit", "float", "colour"):
        yield race(f"{kind}, 64x64", davis_frames(kind, 24, (64, 64)) * 8)
    for kind in ("8-bit", "colour"):
        yield race(f"{kind}, 8K", davis_frames(kind, 2, (7680, 4320)))
