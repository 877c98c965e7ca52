from typing import ClassVar

import numpy as np

import maskgauge as mg

from . import inputs

SCHEDULE = mg.GainSchedule([0.76, 0.9, 0.98], [1, 0.7, 0.3])
# A DAVIS sequence, the noise, and whether the segmenter gives probabilities.
CASES = {
    "clean": ("camel", 8, False),
    "small object": ("kite-surf", 8, False),
    "noisy, specks all over": ("camel", 45, False),
    "noisy probabilities": ("camel", 45, True),
}


def frames(case: str, count: int = 20) -> list[tuple[np.ndarray, np.ndarray]]:
    """Measurements and images of 854x480, there and back, so that they can be played in a loop."""
    sequence, noise, soft = CASES[case]
    folder = inputs.data_folder() / "davis2016/DAVIS/Annotations/480p" / sequence
    masks = [inputs.read_binary(path) for path in sorted(folder.glob("*.png"))[:count]]
    segmenter = mg.BayesianSegmenter()
    images = [mg.noisy_image(mask, noise, seed=n) for n, mask in enumerate(masks + masks[::-1])]
    return [((segmenter.probability if soft else segmenter)(image), image) for image in images]


class Update:
    params: ClassVar = list(CASES)
    param_names: ClassVar = ["case"]

    def setup(self, case: str) -> None:
        self.frames = frames(case)
        self.tracker = mg.ShapeFilter(SCHEDULE)

    def time_update(self, _: str) -> None:
        for measured, image in self.frames:
            self.tracker.update(measured, image)
