from typing import ClassVar

import numpy as np
from PIL import Image

import maskgauge as mg

from . import inputs

KINDS = ["8-bit", "16-bit", "float", "colour", "float colour"]


def davis_frames(
    kind: str, count: int = 24, size: tuple[int, int] | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Images of one of KINDS with their masks. The deeper kinds get noise in their low bits."""
    root = inputs.data_folder() / "davis2016/DAVIS"
    rng = np.random.default_rng(0)
    frames = []
    for path in inputs.spread_over(sorted(root.glob("JPEGImages/480p/*/*.jpg")), count):
        photo = Image.open(path).convert("RGB" if "colour" in kind else "L")
        image = np.array(photo.resize(size) if size else photo)
        if kind == "16-bit":
            image = image * np.uint16(16) + rng.integers(0, 16, image.shape, np.uint16)
        elif "float" in kind:
            image = (image + rng.random(image.shape, np.float32) * 0.99) / 256
        mask = root / "Annotations/480p" / path.parent.name / f"{path.stem}.png"
        frames.append((image, inputs.read_binary(mask, size)))
    return frames


class Davis:
    params: ClassVar = [KINDS, [None, 10]]
    param_names: ClassVar = ["kind", "margin"]

    def setup(self, kind: str, _: float | None) -> None:
        self.frames = davis_frames(kind, 8)

    def time_bhattacharyya(self, _: str, margin: float | None) -> None:
        for image, mask in self.frames:
            mg.bhattacharyya(image, mask, margin=margin, threads=1)


class Characterize:
    def setup(self) -> None:
        self.shapes = mg.builtin_shapes(8)

    def time_characterize(self) -> None:
        mg.characterize(self.shapes, noise=[8, 28, 45], repeats=1, threads=1)
