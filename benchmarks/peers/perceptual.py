"""The perceptual and overlap scores beside OpenCV, and the cost of calls and threads."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import maskgauge as mg
import recipes
from harness import Race
from suites import inputs

RECIPE = {"OpenCV and NumPy": recipes.weighted_accuracy}


def perceptual(reference: np.ndarray, prediction: np.ndarray) -> float:
    return mg.score(reference, prediction, ["perceptual"], threads=1)["weighted_accuracy"]


def in_sequence(name: str, frames: list[tuple[np.ndarray, np.ndarray]], target: float) -> Race:
    """With the temporal terms, which the recipe lacks. It gives only the paper's accuracy."""
    scorer = mg.Scorer(["perceptual"], threads=1)

    def update(index: int) -> float:
        if index % inputs.STRETCH == 0:
            scorer.end_sequence()
        return scorer.update(*frames[index])["weighted_accuracy"]

    peers = {peer: lambda index, work=work: work(*frames[index]) for peer, work in RECIPE.items()}
    return Race(name, [(index,) for index in range(len(frames))], update, peers, target)


def rows() -> Iterator[Race]:
    scorer = mg.Scorer(threads=1)
    yield Race(
        "Scorer.update, 32x32",
        [inputs.blob_pair((32, 32), seed) for seed in range(2000)],
        lambda *pair: scorer.update(*pair)["weighted_accuracy"],
        RECIPE,
        5,
    )

    pairs = inputs.davis_pairs()
    yield Race("perceptual, DAVIS", pairs, perceptual, RECIPE, 60)
    noisy = [(r, inputs.flipped(c, 0.05, seed)) for seed, (r, c) in enumerate(pairs[::2])]
    yield Race("perceptual, 5% of pixels flipped", noisy, perceptual, RECIPE, 8)
    frames = inputs.davis_stretches()
    yield in_sequence("quality, DAVIS in sequence", frames, 60)
    noisy = [(r, inputs.flipped(c, 0.05, seed)) for seed, (r, c) in enumerate(frames)]
    yield in_sequence("quality, in sequence, 5% of pixels flipped", noisy, 8)
    yield Race(
        "overlap, DAVIS",
        pairs,
        lambda *pair: mg.score(*pair, ["overlap"], threads=1),
        {"cv2.countNonZero": lambda r, c: (cv2.countNonZero(r), cv2.countNonZero(c))},
        0.5,
        agree=lambda s, areas: (s["tp"] + s["fn"], s["tp"] + s["fp"]) == areas,
    )

    def sequence(references: np.ndarray, predictions: np.ndarray, threads: int) -> np.ndarray:
        return mg.score_sequence(references, predictions, threads=threads)["quality"]

    stacks = tuple(map(np.stack, zip(*inputs.davis_pairs(400), strict=True)))
    one_thread = {"one thread": partial(sequence, threads=1)}
    yield Race(
        "400 frames, two threads", [stacks] * 3, partial(sequence, threads=2), one_thread, 1.7
    )
