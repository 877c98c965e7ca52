from typing import ClassVar

import maskgauge as mg

from . import inputs


class Patterns:
    params = inputs.PATTERNS
    param_names: ClassVar = ["pattern"]

    def setup(self, name: str) -> None:
        self.masks = [inputs.pattern(name, seed) for seed in range(8)]

    def time_edt(self, _: str) -> None:
        for mask in self.masks:
            mg.edt(mask, threads=1)


class Davis:
    params: ClassVar = [[(854, 480), (1920, 1080), (3840, 2160)], ["inside", "outside"]]
    param_names: ClassVar = ["size", "side"]

    def setup(self, size: tuple[int, int], side: str) -> None:
        self.masks = [mask ^ (side == "outside") for mask, _ in inputs.davis_pairs(8, size=size)]

    def time_edt(self, *_: object) -> None:
        for mask in self.masks:
            mg.edt(mask, threads=1)

    def time_signed_distance(self, *_: object) -> None:
        for mask in self.masks:
            mg.signed_distance(mask, threads=1)

    def peakmem_edt(self, *_: object) -> None:
        mg.edt(self.masks[0], threads=1)


class Spine:
    def setup(self) -> None:
        labels, _, self.spacing = inputs.spine_pair()
        self.outside = labels == 0

    def time_edt(self) -> None:
        mg.edt(self.outside, spacing=self.spacing, threads=1)
