"""Confusion matrices and panoptic quality, on one thread."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ["RAYON_NUM_THREADS"] = "1"  # For hotcoco, which has no argument for it.

import cv2
import numpy as np
import vernier.semantic
from hotcoco.panoptic import PanopticEval
from hotcoco.semantic import SemanticEval
from PIL import Image

import maskgauge as mg
from harness import Race
from suites import inputs

SIZE = (2048, 1024)
LABEL_IDS = 34
COPIES = 50


def street_scenes() -> list[tuple[np.ndarray, ...]]:
    folder = inputs.data_folder() / "tasks/semantic-cityscapes"
    sides = sorted(folder.glob("gtFine/*/*/*labelIds.png")), sorted(folder.glob("results/*.png"))
    return [
        tuple(np.array(Image.open(path).resize(SIZE, Image.NEAREST)) for path in paths)
        for paths in zip(*sides, strict=True)
    ]


def array_race(name: str, pairs: list[Any], classes: int, dtype: str, at_least: float) -> Race:
    def ours(reference: Any, prediction: Any) -> Any:
        confusion = mg.Confusion(classes, ignore=255, threads=1)
        confusion.update(reference, prediction)
        return confusion.matrix

    def by_hotcoco(reference: Any, prediction: Any) -> Any:
        peer = SemanticEval(classes)
        peer.update(reference, prediction)
        return peer.confusion()[:classes, :classes]

    def by_vernier(*masks: Any) -> Any:
        reference, prediction = (mask.astype("u1", copy=False) for mask in masks)
        truth = vernier.semantic.Dataset.from_arrays({0: reference}, classes, 255)
        found = vernier.semantic.Predictions.from_arrays({0: prediction})
        summary = vernier.semantic.Evaluator().evaluate(truth, found, num_threads=1)
        return summary.confusion_matrix.counts()

    def by_opencv(*masks: Any) -> Any:
        planes = [mask.astype("u1", copy=False) for mask in masks]
        return cv2.calcHist(planes, [0, 1], None, [classes] * 2, [0, classes] * 2)

    peers = {"hotcoco": by_hotcoco, "vernier": by_vernier, "cv2.calcHist": by_opencv}
    arrays = [tuple(mask.astype(dtype) for mask in pair) for pair in pairs]
    title = f"confusion matrix, 2048x1024 {dtype}, {name}"
    return Race(title, arrays, ours, peers, at_least, np.array_equal)


def png_race(scenes: list[Any], scratch: Path) -> Race:
    folders = scratch / "reference", scratch / "prediction"
    for side, folder in enumerate(folders):
        folder.mkdir()
        for index, pair in enumerate(scenes):
            Image.fromarray(pair[side]).save(first := folder / f"{index:03}.png")
            for copy in range(1, COPIES):
                (folder / f"{index + copy * len(scenes):03}.png").write_bytes(first.read_bytes())

    def ours(*paths: Path) -> float:
        return mg.evaluate(*paths, protocol="semantic", threads=1).summary()["miou"]

    def by_vernier(*paths: Path) -> float:
        files = (dict(enumerate(sorted(folder.iterdir()))) for folder in paths)
        peer = vernier.semantic.Evaluator()
        return peer.evaluate_from_pngs(*files, n_classes=LABEL_IDS, num_threads=1).miou

    name = f"mIoU of {COPIES * len(scenes)} pairs of PNG files, 2048x1024"
    return Race(name, [folders], ours, {"vernier": by_vernier}, 3)


def panoptic_race() -> Race:
    folder = inputs.data_folder() / "tasks/panoptic"

    def ours(*paths: Path) -> float:
        return mg.evaluate(*paths, protocol="panoptic", threads=1).summary()["pq"]

    def by_hotcoco(*paths: Path) -> float:
        peer = PanopticEval(*paths, gt_folder=folder / "gt", pred_folder=folder / "pred")
        peer.evaluate()
        return peer.stats[0]

    count = len(json.loads((folder / "gt.json").read_text())["annotations"])
    name = f"panoptic quality of {count} pairs of files, 720p"
    return Race(
        name, [(folder / "gt.json", folder / "pred.json")], ours, {"hotcoco": by_hotcoco}, 2
    )


def rows() -> Iterator[Race]:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    for classes in (19, 150):
        noise = [rng.integers(0, classes, (2, *SIZE[::-1]), "u1") for _ in range(2)]
        for dtype in ("uint8", "int64"):
            yield array_race(f"noise of {classes} classes", noise, classes, dtype, 1.5)
    scenes = street_scenes()
    for dtype in ("uint8", "int64"):
        yield array_race("street scenes", scenes, LABEL_IDS, dtype, 5)
    wide = [tuple(mask.astype("int64") for mask in pair) for pair in scenes]
    confusion = mg.Confusion(LABEL_IDS, threads=1)
    reading = {"NumPy only reading them": lambda *masks: [mask.max() for mask in masks]}
    yield Race(
        "confusion matrix, the same int64 arrays", wide, confusion.update, reading, agree=None
    )
    with TemporaryDirectory() as scratch:
        yield png_race(scenes, Path(scratch))
    yield panoptic_race()
