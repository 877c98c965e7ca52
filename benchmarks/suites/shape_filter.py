from typing import ClassVar

import numpy as np
from PIL import Image

import maskgauge as mg

from . import inputs

SCHEDULE = mg.GainSchedule([0.76, 0.9, 0.98], [1, 0.7, 0.3])
# A DAVIS sequence, the noise, and whether the segmenter gives probabilities.
SIMULATED = {
    "clean": ("camel", 8, False),
    "small object": ("kite-surf", 8, False),
    "noisy, specks all over": ("camel", 45, False),
    "noisy probabilities": ("camel", 45, True),
}
CASES = [*SIMULATED, "colour frames, OSVOS masks"]
COUNT = 20


def real_frames(
    sequence: str, method: str, size: tuple[int, int], count: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """A method's masks and their colour frames, there and back."""
    root = inputs.data_folder() / "davis2016"
    pairs = [
        (
            inputs.read_binary(root / "results" / method / sequence / f"{path.stem}.png", size),
            np.array(Image.open(path).resize(size)),
        )
        for path in sorted(root.glob(f"DAVIS/JPEGImages/480p/{sequence}/*.jpg"))[:count]
    ]
    return pairs + pairs[::-1]


def frames(case: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """Measurements and images of 854x480, there and back, so that they can be played in a loop."""
    root = inputs.data_folder() / "davis2016"
    if case not in SIMULATED:
        return real_frames("blackswan", "osvos", (854, 480), COUNT)
    sequence, noise, soft = SIMULATED[case]
    paths = sorted(root.glob(f"DAVIS/Annotations/480p/{sequence}/*.png"))[:COUNT]
    truths = [inputs.read_binary(path) for path in paths + paths[::-1]]
    images = [mg.noisy_image(truth, noise, seed=seed) for seed, truth in enumerate(truths)]
    segmenter = mg.BayesianSegmenter()
    return [((segmenter.probability if soft else segmenter)(image), image) for image in images]


class Update:
    params: ClassVar = CASES
    param_names: ClassVar = ["case"]

    def setup(self, case: str) -> None:
        self.frames = frames(case)
        self.tracker = mg.ShapeFilter(SCHEDULE)

    def time_update(self, _: str) -> None:
        for measured, image in self.frames:
            self.tracker.update(measured, image)
