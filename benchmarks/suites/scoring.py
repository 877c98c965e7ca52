from typing import ClassVar

import numpy as np

import maskgauge as mg

from . import inputs

FAMILIES = ["overlap", "perceptual", "sobolev", "boundary", "boundary_iou", "surface"]


class Families:
    params: ClassVar = [*FAMILIES, "all"]
    param_names: ClassVar = ["family"]

    def setup(self, family: str) -> None:
        self.metrics = FAMILIES if family == "all" else [family]
        self.pairs = inputs.davis_pairs(40)
        self.label_pairs = inputs.davis_label_pairs(10)

    def time_score(self, _: str) -> None:
        for pair in self.pairs:
            mg.score(*pair, self.metrics, threads=1)

    def time_score_labels(self, _: str) -> None:
        for pair in self.label_pairs:
            mg.score_labels(*pair, self.metrics, threads=1)


class Spine:
    def setup(self) -> None:
        self.reference, self.prediction, self.spacing = inputs.spine_pair()

    def time_surface_by_label(self) -> None:
        mg.score_labels(self.reference, self.prediction, "surface", spacing=self.spacing, threads=1)


class Sequence:
    params: ClassVar = [1, 2]
    param_names: ClassVar = ["threads"]

    def setup(self, _: int) -> None:
        self.stacks = [np.stack(masks) for masks in zip(*inputs.davis_pairs(), strict=True)]

    def time_score_sequence(self, threads: int) -> None:
        mg.score_sequence(*self.stacks, threads=threads)


class Stream:
    params: ClassVar = [1_000, 100_000]
    param_names: ClassVar = ["frames"]

    def setup(self, _: int) -> None:
        self.pair = inputs.blob_pair((32, 32))

    def time_update(self, frames: int) -> None:
        scorer = mg.Scorer(threads=1)
        for _ in range(frames):
            scorer.update(*self.pair)

    def peakmem_update(self, frames: int) -> None:
        self.time_update(frames)
