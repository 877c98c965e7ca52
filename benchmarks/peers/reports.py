"""What preparing each reference once gains, in a sweep and in a comparison."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import maskgauge as mg
import recipes
from harness import Race
from suites import inputs

THRESHOLDS = [step / 20 for step in range(1, 20)]


def swept(references, predictions, metrics=None, by="weighted_accuracy") -> list[float]:
    result = mg.sweep(references, predictions, THRESHOLDS, by, metrics=metrics, threads=1)
    return [result.reports[name].overall[by] for name in result.parameters]


def one_by_one(references, predictions, metrics=None, by="weighted_accuracy") -> list[float]:
    """The same sweep without Reference. It is spared the intervals and tests."""
    cuts = ((soft >= int(np.ceil(255 * each)) for soft in predictions) for each in THRESHOLDS)
    return [mg.score_sequence(references, x, metrics, threads=1).summary()[by] for x in cuts]


def with_opencv(references, predictions) -> np.ndarray:
    """As a careful user would: each reference's weights are made once."""
    means = np.zeros(len(THRESHOLDS))
    for reference, soft in zip(references, predictions, strict=True):
        missed = 2.5 * recipes.distance(reference)
        weights, whole = missed + 3 * np.log1p(recipes.distance(1 - reference)), missed.sum()
        for index, threshold in enumerate(THRESHOLDS):
            wrong = (soft >= int(np.ceil(255 * threshold))) != reference.view(bool)
            means[index] += max(0, 1 - weights[wrong].sum() / whole)
    return means / len(references)


def rows() -> Iterator[Race]:
    pairs = inputs.davis_pairs(100)
    references = [reference for reference, _ in pairs]
    soft = [cv2.GaussianBlur(prediction * np.uint8(255), (0, 0), 3) for _, prediction in pairs]
    clip = [(references, soft)]
    name = f"sweep of {len(THRESHOLDS)} thresholds, {len(pairs)} DAVIS frames"
    yield Race(name, clip, swept, {"OpenCV and NumPy": with_opencv})
    yield Race(f"{name}: Reference", clip, swept, {"without Reference": one_by_one})
    yield Race(
        f"{name}, boundary and surface: Reference",
        clip,
        partial(swept, metrics=["boundary", "surface"], by="hd95"),
        {"without Reference": partial(one_by_one, metrics=["boundary", "surface"], by="hd95")},
    )

    def each_threshold(*paths: Path) -> list[float]:
        reports = (mg.evaluate(*paths, threshold=each, threads=1) for each in THRESHOLDS)
        return [report.overall["weighted_accuracy"] for report in reports]

    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "reference"), Path(folder, "soft")
        for path, frames in zip(paths, ([255 * x for x in references], soft), strict=True):
            path.mkdir()
            for index, frame in enumerate(frames):
                Image.fromarray(frame).save(path / f"{index:05}.png")
        yield Race(f"{name}, from PNG files", [paths], swept, {"evaluate each": each_threshold})

    davis = inputs.data_folder() / "davis2016"
    methods = {path.name: path for path in sorted((davis / "results").iterdir())}
    options = {"protocol": "davis", "threads": 1}

    def compared(reference: Path) -> list[float]:
        reports = mg.compare(methods, reference=reference, **options).reports
        return [reports[name].overall["quality"] for name in methods]

    def each_method(reference: Path) -> list[float]:
        return [mg.evaluate(reference, x, **options).overall["quality"] for x in methods.values()]

    yield Race(
        f"compare, {len(methods)} methods on DAVIS 2016",
        [(davis / "DAVIS/Annotations/480p",)],
        compared,
        {"evaluate each": each_method},
    )
