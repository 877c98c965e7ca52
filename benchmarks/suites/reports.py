import os
from typing import ClassVar

import numpy as np

import maskgauge as mg

from . import inputs


class Sweep:
    def setup(self) -> None:
        self.references, predictions = zip(*inputs.davis_pairs(40), strict=True)
        self.soft = [0.5 - mg.signed_distance(mask) / 16 for mask in predictions]

    def time_sweep(self) -> None:
        mg.sweep(self.references, self.soft, threads=1)


class LongResult:
    """100,000 frames, in one sequence or in many."""

    params: ClassVar = [1, 1000]
    param_names: ClassVar = ["sequences"]

    def setup(self, sequences: int) -> None:
        rng = np.random.default_rng(0)
        references = np.ones((100_000 // sequences, 4, 4), bool)
        self.methods = {
            method: {
                str(name): mg.score_sequence(references, rng.random(references.shape) < found)
                for name in range(sequences)
            }
            for method, found in (("a", 0.9), ("b", 0.8))
        }

    def time_compare(self, _: int) -> None:
        mg.compare(self.methods)

    def time_page(self, _: int) -> None:
        mg.write_html(self.methods["a"], os.devnull)

    def peakmem_page(self, sequences: int) -> None:
        self.time_page(sequences)
