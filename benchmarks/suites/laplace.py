from typing import ClassVar

import numpy as np

import maskgauge as mg

from . import inputs

Pair = tuple[np.ndarray, np.ndarray]

# The second frame has ten times the area of the first.
FRAMES = {"0.8 Mpx": (683, 1214), "4K": (2160, 3840)}
HOLES = {"band": 0, "band with 1% holes": 0.01, "band with 10% holes": 0.1}
HALF_WRONG = ["blob with a limb", "blobs", "winding limb", "speckle", *HOLES]


def disc(radius: float, shape: tuple[int, int] = (480, 854)) -> np.ndarray:
    y, x = np.ogrid[: shape[0], : shape[1]]
    return (y - shape[0] // 2) ** 2 + (x - shape[1] // 2) ** 2 <= radius**2


def ring(width: int) -> Pair:
    return disc(100), disc(100 + width)


def half_wrong(kind: str, shape: tuple[int, int]) -> Pair:
    """Two masks that differ on about half the frame."""
    height, width = shape
    y, x = np.ogrid[:height, :width]
    empty = np.zeros(shape, bool)
    if kind == "speckle":
        return inputs.flipped(empty, 0.5), inputs.flipped(empty, 0.5, seed=1)
    if kind == "blobs":
        return np.sin(x / 31) + np.sin(y / 23) > 0, np.sin(x / 19) + np.sin(y / 37) > 0
    if kind == "winding limb":
        turns = np.where(y // 8 % 2 == 0, x >= width - 4, x < 4)
        return (y < 4) & (x < 4), (y % 8 < 4) | turns
    if kind == "blob with a limb":
        blob = (abs(y - height / 2) < 0.47 * height) & (abs(x - width / 2) < 0.27 * width)
        return disc(height / 20, shape), blob | ((abs(y - height // 2) <= 1) & (x > width // 2))
    near, far = empty | (x < width // 4), empty | (x < 3 * width // 4)
    return near, near | far & ~inputs.flipped(empty, HOLES[kind])


def score(reference: np.ndarray, prediction: np.ndarray) -> float:
    return mg.score(reference, prediction, ["laplace"], threads=1)["laplace_mean"]


class Rings:
    params: ClassVar = [4, 20, 60]
    param_names: ClassVar = ["width"]

    def setup(self, width: int) -> None:
        self.pair = ring(width)

    def time_score(self, _: int) -> None:
        score(*self.pair)

    def time_field_and_trajectories(self, _: int) -> None:
        mg.laplace_field(*self.pair).trajectories()


class RealMasks:
    params: ClassVar = ["DAVIS", "vessels"]
    param_names: ClassVar = ["masks"]

    def setup(self, masks: str) -> None:
        self.pairs = inputs.davis_pairs(40) if masks == "DAVIS" else inputs.vessel_pairs()

    def time_score(self, _: str) -> None:
        for pair in self.pairs:
            score(*pair)


class HalfWrong:
    params: ClassVar = [HALF_WRONG, list(FRAMES)]
    param_names: ClassVar = ["kind", "frame"]
    timeout = 180

    def setup(self, kind: str, frame: str) -> None:
        self.pair = half_wrong(kind, FRAMES[frame])

    def time_score(self, *_: str) -> None:
        score(*self.pair)

    def peakmem_score(self, *_: str) -> None:
        score(*self.pair)
