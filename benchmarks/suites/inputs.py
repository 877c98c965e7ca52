"""The benchmarks' inputs: real masks from MASKGAUGE_DATA, and made-up ones."""

import os
from pathlib import Path

import numpy as np
from PIL import Image


class MissingData(NotImplementedError):
    """asv skips a benchmark whose set-up raises this."""


def data_folder() -> Path:
    if not os.environ.get("MASKGAUGE_DATA"):
        raise MissingData("it needs real data; set MASKGAUGE_DATA")
    return Path(os.environ["MASKGAUGE_DATA"])


def spread_over(paths: list[Path], count: int) -> list[Path]:
    return [paths[index] for index in np.linspace(0, len(paths) - 1, count).astype(int)]


def read_binary(path: Path, size: tuple[int, int] | None = None) -> np.ndarray:
    """0 and 1 in uint8. `size` is (width, height); enlarging keeps the contour smooth."""
    image = Image.fromarray((np.asarray(Image.open(path)) > 0) * np.uint8(255))
    return (np.asarray(image.resize(size, Image.BILINEAR) if size else image) > 127).astype("u1")


def davis_pairs(
    count: int = 100, method: str = "osvos", size: tuple[int, int] | None = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """References and predictions from all over DAVIS 2016."""
    root = data_folder() / "davis2016"
    paths = spread_over(sorted(root.glob("DAVIS/Annotations/480p/*/*.png")), count)
    results = root / "results" / method
    return [
        (read_binary(path, size), read_binary(results / path.parent.name / path.name, size))
        for path in paths
    ]


STRETCH = 8


def davis_stretches(method: str = "osvos") -> list[tuple[np.ndarray, np.ndarray]]:
    """STRETCH consecutive frames from the middle of each sequence of DAVIS 2016."""
    root = data_folder() / "davis2016"
    frames = []
    for folder in sorted(root.glob("DAVIS/Annotations/480p/*")):
        paths = sorted(folder.glob("*.png"))
        for path in paths[len(paths) // 2 :][:STRETCH]:
            result = root / "results" / method / folder.name / path.name
            frames.append((read_binary(path), read_binary(result)))
    return frames


def davis_label_pairs(count: int = 30) -> list[tuple[np.ndarray, np.ndarray]]:
    """Two methods' multi-object results on DAVIS 2017."""
    root = data_folder() / "davis2017"
    return [
        (np.array(Image.open(path)), np.array(Image.open(root / "rvos" / Path(*path.parts[-2:]))))
        for path in spread_over(sorted(root.glob("osvos/*/*.png")), count)
    ]


def vessel_pairs() -> list[tuple[np.ndarray, np.ndarray]]:
    observers = [sorted(data_folder().glob(f"drive/{who}_manual/*.gif")) for who in ("1st", "2nd")]
    return [(read_binary(one), read_binary(other)) for one, other in zip(*observers, strict=True)]


def spine_pair(kind: str = "matched_instance") -> tuple[np.ndarray, np.ndarray, tuple[float, ...]]:
    """The labelled reference and prediction, and the spacing in the arrays' order."""
    import SimpleITK

    folder = data_folder() / "volumes/spine" / kind
    one, other = (SimpleITK.ReadImage(folder / f"{name}.nii.gz") for name in ("ref", "pred"))
    return *map(SimpleITK.GetArrayFromImage, (one, other)), one.GetSpacing()[::-1]


def flipped(mask: np.ndarray, share: float, seed: int = 0) -> np.ndarray:
    return mask ^ (np.random.default_rng(seed).random(mask.shape) < share)


def pattern(name: str, seed: int = 0, shape: tuple[int, ...] = (480, 854)) -> np.ndarray:
    """A mask for `edt`, by the name that PATTERNS gives it."""
    rng = np.random.default_rng(seed)
    if name == "diagonal lines":
        return (np.indices(shape).sum(0) % (37 + 23 * seed) != 0).astype("u1")
    mask = np.ones(shape, np.uint8)
    if name.endswith("% zeros"):
        mask[rng.random(shape) < float(name.split("%")[0]) / 100] = 0
    mask[tuple(rng.integers(shape))] = 0
    return mask


PATTERNS = ["50% zeros", "1% zeros", "0.01% zeros", "one zero", "diagonal lines"]


def blob_pair(shape: tuple[int, ...], seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A lumpy object half as wide as the frame, and a prediction that is a little off."""
    rng = np.random.default_rng(seed)
    axes = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype="f4") for n in shape), indexing="ij", sparse=True
    )

    def blob(ripple: float) -> np.ndarray:
        waves = (
            np.sin(7 * x + seed) / 20 + ripple * np.sin(23 * x + rng.random() * 6) for x in axes
        )
        return (
            sum((x * x + w).astype("f4") for x, w in zip(axes, waves, strict=True)) < 0.25
        ).view("u1")

    return blob(0), blob(0.015)
