import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
from PIL import Image

import maskgauge as mg
from maskgauge.files.formats.png import read_pngs

from . import inputs


def write_small_masks(root: Path, count: int, side: int = 32) -> list[Path]:
    """Two folders of `count` discs each, `side` pixels square."""
    rng = np.random.default_rng(0)
    rows, columns = np.ogrid[:side, :side]
    encoded = []
    for y, x, radius in rng.uniform(6, 20, (251, 3)) * side / 32:
        file = io.BytesIO()
        Image.fromarray(np.hypot(rows - y, columns - x) < radius).convert("L").save(file, "PNG")
        encoded.append(file.getvalue())
    folders = [root / "small_reference", root / "small_prediction"]
    for folder in folders:
        folder.mkdir()
        for index, choice in enumerate(rng.integers(len(encoded), size=count)):
            (folder / f"{index:06}.png").write_bytes(encoded[choice])
    return folders


class ReadPng:
    params: ClassVar = ["stm", "andiff", "osvos", "agame"]
    param_names: ClassVar = ["method"]

    def setup(self, method: str) -> None:
        paths = sorted((inputs.data_folder() / "davis2016" / "results" / method).glob("*/*.png"))
        self.files = [path.read_bytes() for path in inputs.spread_over(paths, 100)]

    def time_read_png(self, _: str) -> None:
        list(read_pngs(self.files))


class Davis:
    params: ClassVar = [1, 2]
    param_names: ClassVar = ["threads"]

    def setup(self, _: int) -> None:
        root = inputs.data_folder() / "davis2016"
        self.paths = root / "DAVIS", root / "results" / "stm"

    def time_evaluate(self, threads: int) -> None:
        mg.evaluate(*self.paths, protocol="davis", threads=threads)

    def peakmem_evaluate(self, threads: int) -> None:
        self.time_evaluate(threads)


class SmallFiles:
    def setup(self) -> None:
        self.scratch = TemporaryDirectory()
        self.folders = write_small_masks(Path(self.scratch.name), 5000)

    def teardown(self) -> None:
        self.scratch.cleanup()

    def time_evaluate(self) -> None:
        mg.evaluate(*self.folders)
