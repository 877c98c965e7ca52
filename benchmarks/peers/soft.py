"""The soft families beside pysodmetrics, and beside OpenCV and NumPy."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

import maskgauge as mg
from harness import Race, close
from suites import inputs

cv2.setNumThreads(1)

Pair = tuple[np.ndarray, np.ndarray]


def read_pairs(
    references: str, predictions: str, size: tuple[int, int] | None = None
) -> list[Pair]:
    root = inputs.data_folder() / "tasks"

    def read(path: Any) -> np.ndarray:
        image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        return cv2.resize(image, size) if size else image

    paths = sorted((root / references).iterdir())
    return [(read(path), read(root / predictions / path.name)) for path in paths]


def noisy(pairs: list[Pair]) -> list[Pair]:
    """No pixel of the prediction is exactly right, so that nothing can be skipped."""
    random = np.random.default_rng(0)
    return [(x, y ^ random.integers(1, 8, y.shape, np.uint8)) for x, y in pairs]


def with_pysodmetrics(true: np.ndarray, levels: np.ndarray) -> list[float]:
    import py_sod_metrics as kit

    with warnings.catch_warnings(action="ignore"):
        metrics = kit.MAE(), kit.Smeasure(), kit.WeightedFmeasure(), kit.Fmeasure(), kit.Emeasure()
    found: dict[str, Any] = {}
    for metric in metrics:
        metric.step(levels, true)
        found |= metric.get_results()
    curved = [(x["curve"].max(), x["curve"].mean(), x["adp"]) for x in (found["fm"], found["em"])]
    return [found["mae"], found["sm"], found["wfm"], *curved[0], *curved[1]]


def gradient_kernel() -> np.ndarray:
    x = np.arange(-4, 5)
    bell = np.exp(-(x**2) / (2 * 1.4**2))
    kernel = np.outer(bell, x * bell)
    return kernel / np.linalg.norm(kernel)


KERNEL = gradient_kernel()


def gradient(alpha: np.ndarray) -> np.ndarray:
    alpha = cv2.normalize(alpha, None, 1, 0, cv2.NORM_MINMAX)
    parts = (
        cv2.filter2D(alpha, -1, x, borderType=cv2.BORDER_REPLICATE) for x in (KERNEL, KERNEL.T)
    )
    return cv2.magnitude(*parts)


def connectivity_error(true: np.ndarray, alpha: np.ndarray) -> float:
    least, steps = np.minimum(true, alpha), np.zeros(true.shape, np.uint8)
    connected = np.ones(true.shape, bool)
    for step in range(1, 11):
        above = (least >= np.float32(step / 10)).view(np.uint8)
        count, labels, sizes, _ = cv2.connectedComponentsWithStats(above, connectivity=4)
        connected &= labels == (1 + sizes[1:, -1].argmax() if count > 1 else -1)
        steps += connected
    level = steps / np.float32(10)
    one, other = ((x - level) * (x - level >= 0.15) for x in (true, alpha))
    return float(np.abs(one - other).sum())


def with_opencv(trues: list[np.ndarray], alphas: list[np.ndarray]) -> list[list[float]]:
    rows, before = [], None
    for pair in zip(trues, alphas, strict=True):
        true, alpha = (x / np.float32(255) if x.dtype == np.uint8 else x for x in pair)
        difference = alpha - true
        absolute = np.abs(difference).sum()
        change = 0 if before is None else np.sqrt(np.square(difference - before).mean())
        grad = np.square(gradient(true) - gradient(alpha)).sum()
        means = 1e3 * absolute / true.size, 1e3 * np.square(difference).mean(), 100 * change
        rows.append([absolute / 1e3, *means, grad / 1e3, connectivity_error(true, alpha) / 1e3])
        before = difference
    return rows


def ours_in_sequence(family: str, trues: list[np.ndarray], alphas: list[np.ndarray]) -> Any:
    table = mg.score_sequence(trues, alphas, family, threads=1)
    return np.column_stack([table[name] for name in list(table)[2:]])


def only_reading(trues: list[np.ndarray], alphas: list[np.ndarray]) -> None:
    for true, alpha in zip(trues, alphas, strict=True):
        true.max()
        alpha.max()


def as_video(pairs: list[Pair], frames: int) -> list[tuple[Any, ...]]:
    """Each matte moves to the right for an equal share of the frames."""
    moved = [[np.roll(x, 3 * t, 1) for x in pair] for pair in pairs for t in range(frames)]
    return [tuple(map(list, zip(*moved, strict=True)))]


def as_floats(pairs: list[Pair]) -> list[Pair]:
    return [(x / np.float32(255), y / np.float32(255)) for x, y in pairs]


def saliency_rows() -> Iterator[Race]:
    def ours(true: np.ndarray, levels: np.ndarray) -> list[float]:
        return list(mg.score(true, levels, "saliency", threads=1).values())

    folders = "saliency/gt/Dataset_1", "saliency/pred_maps/Method_1/Dataset_1"
    pairs = read_pairs(*folders)[::4]
    for name, each in {
        "real maps": pairs,
        "noise in every pixel": noisy(pairs),
        "float32": [(x, (y + np.float32(0.5) * (y % 255 > 0)) / 255) for x, y in pairs],
        "64x64": read_pairs(*folders, (64, 64)),
    }.items():
        peers = {"pysodmetrics": with_pysodmetrics}
        yield Race(f"saliency, {name}", each, ours, peers, 25, partial(close, tolerance=1e-6))


def matte_rows() -> Iterator[Race]:
    ours, quick = (partial(ours_in_sequence, x) for x in ("matte", "matte_difference"))
    for size, count in (((512, 512), 6), ((1920, 1080), 2)):
        pairs = read_pairs("matting-second/gt", "matting-second/pred", size)
        for kind, each in {
            "": pairs,
            ", float32": as_floats(pairs),
            ", noise in every pixel": noisy(pairs),
        }.items():
            name = f"{size[0]}x{size[1]}{kind}"
            video = as_video(each[:: 6 // count], 1)
            yield Race(f"matte, {count} frames of {name}", video, ours, {"OpenCV": with_opencv}, 25)
            # More than the last cache holds, so that both sides read from memory.
            video = as_video(each, 20 if count == 6 else 3)
            name = f"matte_difference, {len(video[0][0])} frames of {name}"
            yield Race(name, video, quick, {"only reading": only_reading}, 0.5, None)


def sweep_rows() -> Iterator[Race]:
    thresholds = np.arange(1, 20) / 20

    def ours(trues: list[np.ndarray], maps: list[np.ndarray]) -> list[float]:
        tuning = mg.sweep(trues, maps, thresholds, "iou", metrics="overlap", threads=1)
        return [tuning.reports[name].summary()["iou"] for name in tuning.parameters]

    def with_histograms(trues: list[np.ndarray], maps: list[np.ndarray]) -> Any:
        ious = []
        for true, levels in zip(trues, maps, strict=True):
            counts = (cv2.calcHist([levels], [0], x, [256], [0, 256]) for x in (true, None))
            hits, chosen = (np.cumsum(x.ravel()[::-1], dtype=float)[::-1] for x in counts)
            ious.append((hits / (chosen + hits[0] - hits))[np.ceil(thresholds * 255).astype(int)])
        return np.mean(ious, axis=0)

    pairs = read_pairs("matting-second/gt", "matting-second/pred", (1920, 1080))
    video = as_video([((x > 127).view(np.uint8), y) for x, y in pairs], 8)
    yield Race(
        "sweep, 19 thresholds, 48 frames of 1080p", video, ours, {"OpenCV": with_histograms}, 3
    )


def rows() -> Iterator[Race]:
    yield from saliency_rows()
    yield from matte_rows()
    yield from sweep_rows()
